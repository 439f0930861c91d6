#pragma once

#include <span>

#include "remat/allocate.hpp"

namespace remat::allocation {

/// Lays out buffers by a strategy that hands out whole blocks, kPool or kSlots, and puts the blocks end to
/// end. The caller must have passed the buffers and options through `check_input`.
[[nodiscard]] Layout lay_out_blocks(std::span<const Buffer> buffers, const AllocateOptions& options);

}  // namespace remat::allocation
