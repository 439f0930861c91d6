#include "partition/model.hpp"

#include <algorithm>
#include <numeric>

#include "graph/sort.hpp"
#include "partition/transfers.hpp"

namespace remat::stages {
namespace {

/// All times and transfers together stay below this, which leaves room for sums of a few such totals.
constexpr double kMostCost = 0x1p59;

/// Returns each result's transfer time, in the Graph's units.
std::vector<double> transfer_times(const PartitionProblem& problem, double total_time) {
  std::vector<double> times(problem.graph.result_count());
  for (ResultIndex result = 0; result < std::ssize(times); ++result) {
    // A transfer that takes longer than the whole graph is never chosen, however much longer.
    times[result] = std::min(transfer_time(problem, sent_size(problem.graph, result)), total_time + 1);
  }
  return times;
}

/// Returns 1 if that rounds nothing away, and otherwise the largest power of two that cannot overflow.
double choose_scale(const std::vector<double>& transfers, double total_time) {
  const double total = std::accumulate(transfers.begin(), transfers.end(), total_time + 1);
  const bool whole = std::ranges::all_of(
      transfers, [](double time) { return time == static_cast<double>(static_cast<Cost>(time)); });
  double scale = whole ? 1 : kMostCost;
  while (total * scale > kMostCost) scale /= 2;
  return scale;
}

}  // namespace

Model::Model(const PartitionProblem& problem) {
  const Graph& graph = problem.graph;
  choose_roles(problem);
  double graph_time = 0;
  for (OpIndex op = 0; op < graph.size(); ++op) graph_time += static_cast<double>(graph.time_cost(op));
  const std::vector<double> transfers = transfer_times(problem, graph_time);
  scale = choose_scale(transfers, graph_time);

  const auto kept = [&](OpIndex op) { return roles_[op] == Role::kKept; };
  constexpr Result kLeftOut = -1;
  std::vector<Op> reduced(graph.size());
  std::vector<Result> reduced_result(graph.result_count(), kLeftOut);
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (!kept(op)) continue;
    reduced[op] = count();
    for (const OpIndex input : graph.inputs(op)) {
      if (kept(input)) inputs.push(reduced[input]);
    }
    for (const ResultIndex input : graph.reads(op)) {
      if (reduced_result[input] != kLeftOut) reads.push(reduced_result[input]);
    }
    output_transfer.push_back(0);
    for (const ResultIndex result : graph.results(op)) {
      const auto cost = static_cast<Cost>(transfers[result] * scale);
      output_transfer.back() += cost;
      if (cost == 0 || std::ranges::none_of(graph.result_readers(result), kept)) continue;
      makes.push(reduced_result[result] = static_cast<Result>(transfer.size()));
      producer.push_back(reduced[op]);
      transfer.push_back(cost);
    }
    for (Adjacency* lists : {&inputs, &reads, &makes}) lists->end_row();
    time.push_back(static_cast<Cost>(static_cast<double>(graph.time_cost(op)) * scale));
    total_time += time.back();
  }
  readers = inputs.reversed();
  result_readers = reads.reversed(makes.edge_count());
}

void Model::choose_roles(const PartitionProblem& problem) {
  const Graph& graph = problem.graph;
  roles_.assign(graph.size(), Role::kKept);
  const auto kept = [&](OpIndex op) { return roles_[op] == Role::kKept; };
  const auto is_free = [&](ResultIndex result) {
    return !problem.bandwidth || sent_size(graph, result) == 0;
  };
  for (OpIndex op = graph.size() - 1; op >= 0; --op) {
    if (graph.time_cost(op) > 0 || std::ranges::any_of(graph.readers(op), kept)) continue;
    if (graph.inputs(op).size() <= 1 || std::ranges::all_of(graph.reads(op), is_free)) {
      roles_[op] = Role::kFollowsInputs;
    }
  }
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (!kept(op) || graph.time_cost(op) > 0 || std::ranges::any_of(graph.inputs(op), kept)) continue;
    if (std::ranges::all_of(graph.results(op), is_free) ||
        std::ranges::count_if(graph.readers(op), kept) <= 1)
      roles_[op] = Role::kFollowsReaders;
  }
}

Assignment Model::expand(const Graph& graph, const Assignment& stage_of) const {
  const std::vector<std::int32_t> used = sorted_distinct(stage_of);
  const auto last = static_cast<std::int32_t>(std::max<std::size_t>(used.size(), 1) - 1);

  Assignment expanded(graph.size(), last);
  Op next = count();
  for (OpIndex op = graph.size() - 1; op >= 0; --op) {
    if (roles_[op] == Role::kKept) {
      expanded[op] =
          static_cast<std::int32_t>(std::ranges::lower_bound(used, stage_of[--next]) - used.begin());
    } else if (roles_[op] == Role::kFollowsReaders) {
      for (const OpIndex reader : graph.readers(op)) expanded[op] = std::min(expanded[op], expanded[reader]);
    }
  }
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (roles_[op] != Role::kFollowsInputs) continue;
    expanded[op] = 0;
    for (const OpIndex input : graph.inputs(op)) expanded[op] = std::max(expanded[op], expanded[input]);
  }
  return expanded;
}

}  // namespace remat::stages
