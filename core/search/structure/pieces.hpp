#pragma once

#include <cstdint>
#include <vector>

#include "search/instance.hpp"

namespace remat::search {

/// Pieces are the parts that remain connected without the edges of tiny results, widely read results and
/// operators that gather many results. Parts that read each other are one piece.
struct Pieces {
  /// Holds each operator's piece. A piece comes after those that it reads.
  std::vector<std::int32_t> of;
  std::int32_t count = 0;
};

[[nodiscard]] Pieces find_pieces(const Instance& instance);

}  // namespace remat::search
