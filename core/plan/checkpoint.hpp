#pragma once

#include <cstdint>
#include <optional>

#include "remat/plan.hpp"

namespace remat {

struct Checkpointing {
  Plan plan;
  /// Says how many blocks run again.
  std::int32_t blocks = 0;
};

/// Computes what torch.utils.checkpoint on every block does, whatever the budget: file order, with each
/// block's forward pass run again as far as its backward pass needs it. A block is a scope up to its first
/// number, as in `layers.3`. There is no result if no block has two passes with anything to recompute.
[[nodiscard]] std::optional<Checkpointing> checkpoint_blocks(const Problem& problem);

}  // namespace remat
