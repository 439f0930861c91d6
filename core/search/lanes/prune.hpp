#pragma once

#include "job/job.hpp"
#include "remat/plan.hpp"

namespace remat::search::lanes {

/// Removes the recomputations that a valid plan can do without, in the same time and within the budget.
/// `work` is in runs looked at, and each try looks at them all.
[[nodiscard]] Plan prune(const Problem& problem, Plan plan, std::int64_t work, Stop stop);

}  // namespace remat::search::lanes
