#pragma once

#include "partition/model.hpp"

namespace remat::stages {

/// Returns a bottleneck that no split into at most `stages` is below. More `work` can only raise it.
[[nodiscard]] Cost bottleneck_bound(const Model& model, std::int32_t stages, std::int64_t work);

}  // namespace remat::stages
