#include "search/merge.hpp"

#include <algorithm>

#include "graph/sort.hpp"

namespace remat {
namespace search {
namespace {

/// On several lanes, more runs may take no more time, and a lower peak is no reason for them.
bool is_preferred(Goal goal, const Solution& one, const Solution& other) {
  const bool is_parallel = !one.plan.starts.empty() || !other.plan.starts.empty();
  if (is_parallel && one.time == other.time && one.plan.ops.size() != other.plan.ops.size())
    return one.plan.ops.size() < other.plan.ops.size();
  return is_better(goal, {one.time, one.peak}, {other.time, other.peak});
}

}  // namespace

void merge_bound(MemoryBound& own, const MemoryBound& other) {
  if (other.bytes > own.bytes || (other.bytes == own.bytes && other.op && !own.op)) own = other;
}

void merge_plan(Goal goal, Solution& own, const Solution& other) {
  if (!other.has_plan()) return;
  if (own.has_plan() && !is_preferred(goal, other, own)) return;
  own.status = Status::kFeasible;
  own.plan = other.plan;
  own.time = other.time;
  own.peak = other.peak;
  own.phase = other.phase;
  own.working_budget.reset();
  own.run_cap.reset();
}

void restate_status(Goal goal, Solution& solution) {
  if (!solution.has_plan()) return;
  const bool proved = goal == Goal::kLeastTime ? solution.time <= solution.lower_bound
                                               : solution.peak <= solution.memory_bound.bytes;
  solution.status = proved ? Status::kOptimal : Status::kFeasible;
}

}  // namespace search

namespace {

void learn(SweepPoint& point, const SweepPoint& other) {
  Solution& own = point.solution;
  const Solution& known = other.solution;
  search::merge_bound(own.memory_bound, known.memory_bound);
  // What cannot be done with more memory cannot be done with less.
  const bool has_more = other.budget >= point.budget;
  if (has_more) own.lower_bound = std::max(own.lower_bound, known.lower_bound);
  if (known.peak <= point.budget) search::merge_plan(search::Goal::kLeastTime, own, known);
  search::restate_status(search::Goal::kLeastTime, own);
  if (own.has_plan()) return;

  if (own.memory_bound.bytes > point.budget || (has_more && known.status == Status::kInfeasible)) {
    own.status = Status::kInfeasible;
  }
  const std::optional<Bytes> works = known.has_plan() ? known.peak : known.working_budget;
  if (works) own.working_budget = std::min(*works, own.working_budget.value_or(*works));
}

}  // namespace

std::vector<SweepPoint> merge_points(std::vector<SweepPoint> points) {
  const auto ascending = sorted_indices(
      points.size(), [&](std::int32_t a, std::int32_t b) { return points[a].budget < points[b].budget; });
  std::vector<SweepPoint> curve;
  for (const std::int32_t index : ascending) {
    if (!curve.empty() && curve.back().budget == points[index].budget) continue;
    SweepPoint& point = curve.emplace_back(points[index]);
    for (const std::int32_t other : ascending) learn(point, points[other]);
  }
  return curve;
}

}  // namespace remat
