#include "search/lanes/prune.hpp"

#include <utility>

#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {
namespace {

/// Returns the plan less these runs, which must ascend. The others keep their starts.
Plan without(const Plan& plan, std::span<const RunIndex> runs) {
  Plan rest;
  for (RunIndex run = 0; std::cmp_less(run, plan.ops.size()); ++run) {
    if (std::ranges::binary_search(runs, run)) continue;
    rest.ops.push_back(plan.ops[run]);
    rest.starts.push_back(plan.starts[run]);
  }
  return rest;
}

/// Tries the recomputations from the last to the first, since a chain's last run keeps the rest of it needed.
/// Ever more are tried at once while that succeeds, so that a plan with many to spare takes few tries.
/// Returns whether any was removed.
bool remove_recomputations(const Problem& problem, Plan& plan, WorkLimit& work) {
  const Replay whole = replay(problem, plan);
  plan.starts = whole.start;
  std::vector<RunIndex> repeats;
  for (RunIndex run = 0; run < whole.size(); ++run) {
    if (whole.repeat[run] != 0) repeats.push_back(run);
  }
  for (std::size_t count = 1; !repeats.empty() && !work.exhausted(); work.spend(std::ssize(plan.ops))) {
    count = std::min(count, repeats.size());
    Plan rest = without(plan, std::span(repeats).last(count));
    // A faster plan is not taken, since a search on more lanes might miss it and so end up slower.
    if (const Replay checked = replay(problem, rest); !checked.violation && checked.time == whole.time) {
      plan = std::move(rest);
      repeats.resize(repeats.size() - count);
      count *= 2;
    } else if (count > 1) {
      count /= 2;
    } else {
      repeats.pop_back();
    }
  }
  return std::ssize(plan.ops) < whole.size();
}

}  // namespace

Plan prune(const Problem& problem, Plan plan, WorkLimit work) {
  while (remove_recomputations(problem, plan, work)) plan = left_justify(problem, plan);
  return plan;
}

}  // namespace remat::search::lanes
