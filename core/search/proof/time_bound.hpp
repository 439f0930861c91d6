#pragma once

#include "job/work.hpp"
#include "search/instance.hpp"

namespace remat::search {

/// Returns a time that no plan within `room` is below. On several lanes it bounds the sum of the runs' times.
/// `plain` is any order without recomputation; a leaner one only saves work.
[[nodiscard]] Time recomputation_bound(const Instance& instance, Bytes room, const Order& plain,
                                       WorkLimit& work);

}  // namespace remat::search
