#pragma once

#include <optional>
#include <vector>

#include "allocate/packing.hpp"
#include "job/work.hpp"

namespace remat::allocation {

/// Places the items from the largest to the smallest, each at the lowest offset that is free throughout its
/// span. Returns nothing if the work runs out, since the time can grow with the number of items alive at
/// once.
[[nodiscard]] std::optional<std::vector<Bytes>> first_fit(const Packing& packing, WorkLimit& work);

}  // namespace remat::allocation
