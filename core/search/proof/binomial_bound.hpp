#pragma once

#include "search/instance.hpp"

namespace remat::search {

/// Returns a time that no plan within `room` is below, if the instance reverses a chain: the least number of
/// steps for so many snapshots (Griewank and Walther, 2000), at the chain's least size and time.
[[nodiscard]] Time binomial_bound(const Instance& instance, Bytes room);

}  // namespace remat::search
