#pragma once

#include <vector>

#include "allocate/packing.hpp"
#include "graph/random.hpp"
#include "job/work.hpp"

namespace remat::allocation {

/// Lowers a valid layout by ruin and recreate, until it is within `target` or the work runs out. It takes out
/// what lies under the highest items, with everything that rests on that, and lays each such piece again in
/// layers. A long trace is too high in only a few places, so this costs far less than starting afresh.
void repair(const Packing& packing, Bytes target, std::vector<Bytes>& offsets, Random& random,
            WorkLimit& work);

}  // namespace remat::allocation
