#pragma once

#include <vector>

#include "search/structure/timeline.hpp"

namespace remat::search {

/// A reversal is a forward pass, in which values pile up until `turn`, and the backward pass that uses them.
struct Reversal {
  Step begin = 0;
  Step turn = 0;
  Step end = 0;
};

/// Divides the steps from `begin` to `end` at the deep valleys of their memory. A rise that stays within
/// `floor` is no reversal of its own.
[[nodiscard]] std::vector<Reversal> find_reversals(const Timeline& line, Step begin, Step end, Bytes floor);

}  // namespace remat::search
