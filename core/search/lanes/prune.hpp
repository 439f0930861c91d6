#pragma once

#include "job/work.hpp"
#include "remat/plan.hpp"

namespace remat::search::lanes {

/// Removes the recomputations that a plan can do without, in the same time and within the budget. The plan
/// must be valid. Each try replays the plan, and spends a step of work for each of its runs.
[[nodiscard]] Plan prune(const Problem& problem, Plan plan, WorkLimit work);

}  // namespace remat::search::lanes
