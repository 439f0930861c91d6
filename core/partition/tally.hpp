#pragma once

#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// Returns the problem with its budget capped. Throws std::invalid_argument as remat::partition does.
[[nodiscard]] PartitionProblem checked(PartitionProblem problem);

/// Works out a partition's stages and totals from the graph alone. Every figure that a user sees comes from
/// here. `runs` must have each stage's operators, or with a stage budget its plan, which is replayed. Throws
/// std::invalid_argument if they break a rule.
[[nodiscard]] Partition tally(const PartitionProblem& problem, const std::vector<Order>& runs);

}  // namespace remat::stages
