#pragma once

#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {

/// Gives a makespan that no plan within the limits beats, in any order and with any recomputation.
[[nodiscard]] Time makespan_bound(const Dataflow& flow, Limits limits);

/// Returns the least time in which the lanes can do this much work.
[[nodiscard]] inline Time shared_out(Time work, std::int64_t lanes) {
  return (work + lanes - 1) / lanes;
}

}  // namespace remat::search::lanes
