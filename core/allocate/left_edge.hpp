#pragma once

#include <vector>

#include "allocate/packing.hpp"

namespace remat::allocation {

/// Lays out a packing by the left-edge algorithm, which puts on the lowest part of the skyline the earliest
/// item that fits there, and the longest of those. `backwards` reverses time.
///
/// It takes O(n log n) time however many items are alive at once, so every packing gets a layout from it.
/// It wastes nothing if the sizes are equal or the lifetimes nest, as they nearly do in a training step.
[[nodiscard]] std::vector<Bytes> left_edge(const Packing& packing, bool backwards);

}  // namespace remat::allocation
