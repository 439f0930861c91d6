#include "partition/segments.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "graph/sort.hpp"
#include "partition/orders.hpp"

namespace remat::stages {
namespace {

/// This limits the pairs of evenly spread cuts times the operators.
constexpr double kPoolWork = 3e7;
constexpr std::int64_t kFewestCuts = 40;
constexpr std::int64_t kMostCuts = 300;

/// Adds the cuts that have these numbers of the order's operators before them. The numbers must not fall.
void add_cuts_at(const Order& order, const std::vector<std::int32_t>& ends, std::vector<Ideal>& cuts) {
  Ideal cut(static_cast<Op>(order.size()));
  for (const std::int32_t end : ends) {
    while (cut.size() < end) cut.add(order[cut.size()]);
    cuts.push_back(cut);
  }
}

/// Adds the narrowest cut from each of about `count` stretches of an order, equal in time and length
/// together.
void add_narrow_cuts(const Graph& graph, const Order& order, std::int64_t count, std::vector<Ideal>& cuts) {
  double total_time = 1;
  for (const OpIndex op : order) total_time += static_cast<double>(graph.time_cost(op));
  const std::vector<Bytes> widths = cut_widths(graph, order);
  std::vector<Bytes> narrowest(count, kMaxValue + 1);
  std::vector<std::int32_t> ends(count);
  double share = 0;
  for (std::int32_t position = 0; position < graph.size(); ++position) {
    const OpIndex op = order[position];
    share += (static_cast<double>(graph.time_cost(op)) / total_time + 1.0 / graph.size()) / 2;
    const auto stretch = std::min(static_cast<std::int64_t>(share * static_cast<double>(count)), count - 1);
    if (widths[position] >= narrowest[stretch]) continue;
    narrowest[stretch] = widths[position];
    ends[stretch] = position + 1;
  }
  add_cuts_at(order, ends, cuts);
}

/// Adds the cuts that divide the weights into about `count` equal shares, and those on both sides of any
/// operator that brings more than a share. Weights need not lie where the time is spent.
void add_weight_cuts(const Graph& graph, const Order& order, std::int64_t count, std::vector<Ideal>& cuts) {
  std::vector<Bytes> unread = graph.traits().weights;
  const Bytes share = (std::reduce(unread.begin(), unread.end()) / count) + 1;
  Ideal cut(graph.size());
  Bytes gathered = 0;
  for (const OpIndex op : order) {
    Bytes brought = 0;
    for (const std::int32_t weight : graph.weights(op)) brought += std::exchange(unread[weight], 0);
    if (gathered > 0 && gathered + brought > share) {
      cuts.push_back(cut);
      gathered = 0;
    }
    gathered += brought;
    cut.add(op);
  }
}

/// Returns the cuts around each stage, from the empty one on, or an even selection if there are more than
/// `most`.
std::vector<Ideal> cuts_of(const Order& by_stage, const Assignment& stage_of, std::int64_t most) {
  const std::int64_t stride = stage_of[by_stage.back()] / most + 1;
  Ideal cut(static_cast<Op>(by_stage.size()));
  std::vector<Ideal> cuts;
  for (const Op op : by_stage) {
    if (stage_of[op] >= stride * std::ssize(cuts)) cuts.push_back(cut);
    cut.add(op);
  }
  cuts.push_back(cut);
  return cuts;
}

}  // namespace

Order ops_between(const Order& order, const Ideal& from, const Ideal& to) {
  Order ops;
  std::ranges::copy_if(order, std::back_inserter(ops), [&](Op op) { return to.has(op) && !from.has(op); });
  return ops;
}

bool all_stages_fit(const PartitionProblem& problem, const Order& order, const Assignment& stage_of) {
  StageMeter meter(problem);
  return std::ranges::all_of(split_by_stage(order, stage_of), [&](const Order& ops) {
    return meter.measure(ops).peak <= problem.stage_budget;
  });
}

CutPool make_pool(const PartitionProblem& problem, const Order& order, const Assignment& stage_of,
                  const Filling& filling) {
  const Graph& graph = problem.graph;
  const std::int64_t count =
      std::clamp(static_cast<std::int64_t>(std::sqrt(kPoolWork / graph.size())), kFewestCuts, kMostCuts);
  const Order by_stage = grouped_by_stage(order, stage_of);
  CutPool pool{cuts_of(by_stage, stage_of, kMostCuts), problem.stages == 1};
  if (pool.complete) return pool;
  std::vector<Ideal> all = all_ideals(graph.size(), [&](OpIndex op) { return graph.inputs(op); }, count);
  if (!all.empty()) return {std::move(all), true};
  pool.known_bottleneck = filling.bottleneck;
  add_cuts_at(order, filling.cuts, pool.cuts);
  add_narrow_cuts(graph, order, count, pool.cuts);
  add_narrow_cuts(graph, by_stage, count, pool.cuts);
  if (!graph.traits().weights.empty()) add_weight_cuts(graph, order, count, pool.cuts);
  pool.cuts = sorted_distinct(std::move(pool.cuts));
  return pool;
}

std::vector<Segment> make_segments(const PartitionProblem& problem, const Order& order, const CutPool& pool) {
  const std::vector<Ideal>& cuts = pool.cuts;
  std::vector<Time> time_before(cuts.size());
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    for (const OpIndex op : order) time_before[cut] += cuts[cut].has(op) ? problem.graph.time_cost(op) : 0;
  }
  // A stage that receives too much still does when it ends later, and one that sends too much still does when
  // it starts earlier. Views can break that rule, so a pool that gives proofs measures every pair.
  std::vector<const Ideal*> too_late(cuts.size());
  StageMeter meter(problem);
  std::vector<Segment> segments;
  for (std::int32_t to = 1; to < std::ssize(cuts); ++to) {
    const Ideal* too_early = nullptr;
    for (std::int32_t from = to - 1; from >= 0; --from) {
      if (static_cast<double>(time_before[to] - time_before[from]) > pool.known_bottleneck ||
          (too_early != nullptr && cuts[from].within(*too_early)) ||
          (too_late[from] != nullptr && too_late[from]->within(cuts[to])) || !cuts[from].within(cuts[to])) {
        continue;
      }
      const StageUsage usage = meter.measure(ops_between(order, cuts[from], cuts[to]));
      if (usage.least_peak <= problem.stage_budget) segments.push_back({from, to, usage});
      if (pool.complete) continue;
      if (usage.at_start > problem.stage_budget) too_late[from] = &cuts[to];
      if (usage.at_end > problem.stage_budget) too_early = &cuts[from];
    }
  }
  return segments;
}

}  // namespace remat::stages
