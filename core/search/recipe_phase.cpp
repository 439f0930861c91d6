#include "search/recipe_phase.hpp"

namespace remat::search {
namespace {

/// Short rounds give a first plan early, and let the phase end as soon as it has little left to gain.
constexpr std::size_t kRecipesInRound = 2;

}  // namespace

std::vector<Message> RecipePhase::next_round(const Findings& findings) {
  std::vector<Message> tasks;
  if (findings.settled() || !goes_on(findings, tried_)) return tasks;
  const bool for_time = request_.goal == Goal::kLeastTime && findings.best();
  for (; next_ < end_ && tasks.size() < kRecipesInRound; ++next_, ++tried_) {
    tasks.push_back(pack(next_, findings.plain().order, for_time ? findings.best()->score.time : kMaxValue,
                         findings.room_bound(), findings.leanest().score.peak));
  }
  return tasks;
}

Message RecipePhase::run(const Message& task, Stop stop) const {
  Task own;
  unpack(task, own.recipe, own.plain, own.best_time, own.least_room, own.enough_room);
  const Outcome outcome = stop.requested() ? Outcome{} : follow(own, stop);
  return pack(outcome.order, outcome.met_run_cap);
}

void RecipePhase::absorb(const std::vector<Message>& results, Findings& findings) {
  for (const Message& result : results) {
    Outcome outcome;
    unpack(result, outcome.order, outcome.met_run_cap);
    if (outcome.met_run_cap) findings.note_run_cap();
    if (!outcome.order.empty()) findings.offer(std::move(outcome.order));
  }
}

bool RecipePhase::affords(const Findings& findings, std::int64_t tried, std::int64_t recipe_work,
                          std::int64_t normal_work) const {
  if (!request_.problem.recompute || findings.useful_work(Effort::kQuick, normal_work) <= 0) return false;
  if (next_ == 0) return true;
  if (effort_ == Effort::kNormal && !findings.is_competitive()) return false;
  return (tried + std::int64_t{kRecipesInRound}) * recipe_work <= findings.useful_work(effort_, normal_work);
}

}  // namespace remat::search
