#pragma once

#include <vector>

#include "allocate/packing.hpp"
#include "graph/random.hpp"
#include "job/work.hpp"

namespace remat::allocation {

/// Lowers a valid layout by weighted min-conflicts search, until it is within `target` or the work runs out.
/// Each item above a falling capacity moves to the offset where it evicts the least weight, and so do the
/// items that it evicts. The result is valid, but may be a little higher than the start if nothing was
/// gained.
[[nodiscard]] std::vector<Bytes> min_conflicts(const Packing& packing, Bytes target,
                                               std::vector<Bytes> offsets, Random& random, WorkLimit& work);

}  // namespace remat::allocation
