#pragma once

#include <optional>
#include <vector>

#include "allocate/packing.hpp"
#include "graph/random.hpp"
#include "job/work.hpp"

namespace remat::allocation {

struct PackingResult {
  /// This is the layout, if one was found.
  std::optional<std::vector<Bytes>> offsets;
  /// The search has proved that no layout fits the capacity.
  bool impossible = false;
};

/// Returns whether the packing is small enough for `search_exactly`, whose time and memory for one descent
/// grow with the square of its size.
[[nodiscard]] bool suits_exact_search(const Packing& packing);

/// Seeks a layout within the capacity by depth-first search over the items that can rest in a valley, with
/// backjumping and restarts. Given enough work, it finds one or proves that there is none. The caller must
/// check `suits_exact_search` first.
[[nodiscard]] PackingResult search_exactly(const Packing& packing, Bytes capacity, Random& random,
                                           WorkLimit& work);

}  // namespace remat::allocation
