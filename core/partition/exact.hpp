#pragma once

#include <optional>
#include <vector>

#include "job/job.hpp"
#include "partition/model.hpp"

namespace remat::stages {

struct ExactAnswer {
  /// This is the best of all splits into at most the stages asked for, with the fewest stages that achieve
  /// it.
  Split split;
  /// These are the least bottlenecks for 1, 2 and so on up to `most_stages`.
  std::vector<Cost> bottlenecks;
};

/// Finds the best split by dynamic programming over every pair of cuts. Returns nothing if that would take
/// more than `work` steps. `stages` must not exceed `most_stages`.
[[nodiscard]] std::optional<ExactAnswer> solve_exactly(const Model& model, std::int32_t stages,
                                                       std::int32_t most_stages, std::int64_t work,
                                                       Stop stop);

}  // namespace remat::stages
