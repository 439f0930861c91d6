#include "search/series/advice_job.hpp"

#include <stdexcept>

#include "search/merge.hpp"

namespace remat::search {

AdviceJob::AdviceJob(const Problem& problem, const Solution& unsolved, const SearchOptions& options)
    : LeastMemoryJob(problem, as_least_peak_phase(options)),
      budget_(problem.budget),
      advice_{.solution = unsolved} {
  if (unsolved.has_plan()) throw std::invalid_argument("advice is for a solution that has no plan");
  const auto add_trial = [&](MemoryRule rule, bool recompute) {
    trials_.push_back({.effort = Effort::kQuick,
                       .rule = rule,
                       .recompute = recompute,
                       .any_plan = true,
                       .budget = budget_});
  };
  if (!problem.recompute) add_trial(problem.rule, true);
  if (problem.rule != MemoryRule::kOverlap) add_trial(MemoryRule::kOverlap, problem.recompute);
}

std::optional<Query> AdviceJob::next_query() {
  if (!has_working_budget_) {
    if (const std::optional<Query> query = LeastMemoryJob::next_query()) return query;
    has_working_budget_ = true;
  }
  if (trials_.empty()) return std::nullopt;
  const Query trial = trials_.back();
  trials_.pop_back();
  return trial;
}

std::vector<const Solution*> AdviceJob::known(const Query& query) const {
  return has_working_budget_ ? std::vector<const Solution*>{} : LeastMemoryJob::known(query);
}

void AdviceJob::take(const Query& query, const Solution& solution) {
  if (has_working_budget_) {
    ++revision_;
    (query.rule == problem().rule ? advice_.fits_by_recomputing : advice_.fits_by_overlap) =
        solution.has_plan();
    return;
  }
  LeastMemoryJob::take(query, solution);
  const Solution& least = found().best();
  Solution& unsolved = advice_.solution;
  merge_bound(unsolved.memory_bound, least.memory_bound);
  if (unsolved.memory_bound.bytes > budget_) unsolved.status = Status::kInfeasible;
  unsolved.working_budget = least.peak;
  unsolved.knee = least.knee;
  advice_.plan = least.plan;
}

}  // namespace remat::search
