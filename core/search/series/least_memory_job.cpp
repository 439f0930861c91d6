#include "search/series/least_memory_job.hpp"

#include <algorithm>
#include <array>

#include "search/merge.hpp"

namespace remat::search {
namespace {

/// Each probe for the knee adds this part of the least budget to it.
constexpr std::array<Bytes, 3> kProbeParts{100, 2'000, 40'000};
/// A knee saves at least this part of the time.
constexpr Time kLeastSavingPart = 20;
/// A closer probe takes its place if it loses no more than this part of that saving.
constexpr Time kLostSavingPart = 3;
/// These are shares of a search's usual work. The least peak is the answer, and a probe need only be roughly
/// right.
constexpr double kPeakWork = 1.5;
constexpr double kProbeWork = 0.15;
/// Making the plan fast gets the usual work on a graph of this size, and more or less in proportion.
constexpr double kOpsForUsualWork = 2'000;

Problem on_one_lane(Problem problem) {
  problem.budget = kMaxValue;
  problem.lanes = 1;
  return problem;
}

SearchOptions on_one_lane(SearchOptions options) {
  if (options.start) options.start->starts.clear();
  return options;
}

}  // namespace

LeastMemoryJob::LeastMemoryJob(const Problem& problem, const SearchOptions& options)
    : Series(on_one_lane(problem), on_one_lane(options), problem.recompute ? kTime + 1 : kPlainPeak) {}

std::optional<Query> LeastMemoryJob::next_query() {
  if (++stage_ > kPlainPeak && !problem().recompute) return std::nullopt;
  if (stage_ > kTime) return next_probe();
  if (stage_ == kTime) {
    Query query = usual_query(std::clamp(problem().graph.size() / kOpsForUsualWork, 0.3, 3.0));
    query.budget = solution().peak;
    return query;
  }
  Query query = usual_query(stage_ == kPeak || !problem().recompute ? kPeakWork : 1);
  query.goal = Goal::kLeastPeak;
  query.recompute = stage_ == kPeak;
  return query;
}

std::optional<Query> LeastMemoryJob::next_probe() {
  const Solution& least = solution();
  const std::size_t probes = stage_ - kTime - 1;
  if (probes == 0) fast_enough_ = least.time - least.time / kLeastSavingPart - 1;
  if (probes == 0 ? found_.without_recompute.time > fast_enough_ : probe_.time > fast_enough_)
    return std::nullopt;
  if (probes > 0) knee_ = probe_;
  if (probes == 1)
    fast_enough_ = std::min(fast_enough_, knee_.time + (least.time - knee_.time) / kLostSavingPart);
  if (probes == kProbeParts.size()) return std::nullopt;
  Query query = usual_query(kProbeWork);
  query.budget = least.peak + least.peak / kProbeParts.at(probes);
  query.wanted_time = fast_enough_;
  return query.budget > least.peak ? std::optional(query) : std::nullopt;
}

std::vector<const Solution*> LeastMemoryJob::known(const Query& query) const {
  // A bound on plans that recompute nothing does not hold for the others.
  if (query.goal == Goal::kLeastPeak) return {};
  return {&solution(), &knee_};
}

void LeastMemoryJob::take(const Query& query, const Solution& solution) {
  ++revision_;
  Solution& plain = found_.without_recompute;
  if (!query.recompute) plain = solution;
  if (!problem().recompute) return;
  Solution& least = found_.with_recompute ? *found_.with_recompute : found_.with_recompute.emplace();
  if (has_least_peak()) {
    probe_ = solution;
    if (solution.time <= fast_enough_ && solution.peak > least.peak)
      least.knee = {solution.peak, solution.time, solution.plan};
    return;
  }
  // While the plan is made fast, a peak that is lower by a trifle does not make up for more time.
  lowest_peak_ = std::min(lowest_peak_, solution.peak);
  const bool is_as_lean = stage_ == kTime && solution.peak <= query.economy.tolerated(lowest_peak_);
  merge_plan(is_as_lean ? Goal::kLeastTime : Goal::kLeastPeak, least, solution);
  // The final peak is within every budget searched, so each bound on time holds for it.
  least.lower_bound = std::max(least.lower_bound, solution.lower_bound);
  // A bound on plans that may recompute holds for all, but not the other way round.
  if (query.recompute) merge_bound(least.memory_bound, solution.memory_bound);
  merge_bound(plain.memory_bound, least.memory_bound);
  restate_status(Goal::kLeastPeak, plain);
  restate_status(Goal::kLeastPeak, least);
}

}  // namespace remat::search
