#include "partition/partition_job.hpp"

#include <algorithm>
#include <limits>

#include "partition/stage_graph.hpp"
#include "partition/tally.hpp"

namespace remat::stages {
namespace {

/// Returns the operator that needs the most memory alone, if that is over the stage budget.
std::optional<OpIndex> find_too_large(const PartitionProblem& problem) {
  if (!problem.stage_budget) return std::nullopt;
  const std::vector<Bytes> alone = memory_alone(problem);
  const auto largest = std::ranges::max_element(alone);
  if (largest == alone.end() || *largest <= *problem.stage_budget) return std::nullopt;
  return static_cast<OpIndex>(largest - alone.begin());
}

}  // namespace

PartitionJob::PartitionJob(const PartitionProblem& problem, const SearchOptions& options)
    : problem_(checked(problem)),
      too_large_(find_too_large(problem_)),
      model_(problem_),
      splitting_(model_, std::clamp(model_.count(), 1, problem_.stages), options),
      budgeting_(problem_, options) {}

std::vector<Message> PartitionJob::next_round() {
  if (too_large_) return {};
  std::vector<Message> tasks = splitting_.next_round();
  if (tasks.empty() && has_budget()) {
    if (!in_budget_search_) budgeting_.start_from(unbudgeted());
    in_budget_search_ = true;
    tasks = budgeting_.next_round();
  }
  for (Message& task : tasks) task = pack(in_budget_search_, task);
  return tasks;
}

Message PartitionJob::run(const Message& task, Stop stop) const {
  bool for_budget = false;
  Message inner;
  unpack(task, for_budget, inner);
  return for_budget ? budgeting_.run(inner, stop) : splitting_.run(inner, stop);
}

void PartitionJob::absorb(const std::vector<Message>& results) {
  in_budget_search_ ? budgeting_.absorb(results) : splitting_.absorb(results);
}

double PartitionJob::progress() const {
  return has_budget() ? (splitting_.progress() + 2 * budgeting_.progress()) / 3 : splitting_.progress();
}

Assignment PartitionJob::unbudgeted() const {
  return model_.expand(problem_.graph, splitting_.best().stage_of);
}

Partition PartitionJob::result() const {
  if (too_large_) return {.status = Status::kInfeasible, .too_large = too_large_};
  const bool none_fits = budgeting_.bound() == std::numeric_limits<double>::infinity();
  Partition result{.status = none_fits ? Status::kInfeasible : Status::kUnknown};
  if (!has_budget()) result = tally(problem_, split_by_stage(by_index(problem_.graph.size()), unbudgeted()));
  if (!budgeting_.plans().empty()) result = tally(problem_, budgeting_.plans());

  const auto in_time = [&](Cost cost) { return static_cast<double>(cost) / model_.scale; };
  for (const auto& [stages, bottleneck] : splitting_.curve())
    result.curve.push_back({stages, in_time(bottleneck)});
  result.lower_bound = std::max(in_time(splitting_.bound()), none_fits ? 0 : budgeting_.bound());
  // Costs in the search and in the tally are rounded differently.
  const double rounding = model_.scale == 1 ? 0 : 1e-12;
  const bool at_bound = !has_budget() && splitting_.best().bottleneck <= splitting_.bound();
  if (result.found() && (at_bound || result.bottleneck <= result.lower_bound * (1 + rounding))) {
    result.status = Status::kOptimal;
    result.lower_bound = result.bottleneck;
  }
  return result;
}

}  // namespace remat::stages

namespace remat {

Partition partition(const PartitionProblem& problem, const SearchOptions& options, const RunControl& control,
                    const PartitionListener& on_partition) {
  stages::PartitionJob job(problem, options);
  int reported = 0;
  run_job(job, control, [&] {
    if (!on_partition || job.revision() == reported) return;
    reported = job.revision();
    if (const Partition best = job.result(); best.found()) on_partition(best);
  });
  return job.result();
}

}  // namespace remat
