#pragma once

#include <span>
#include <vector>

#include "remat/allocate.hpp"

namespace remat::allocation {

/// A device's buffers share one arena, and are laid out without regard to other devices.
struct Device {
  std::int32_t number = 0;
  std::vector<BufferIndex> members;
  /// This is the most bytes that are alive at once.
  Bytes peak = 0;
};

/// Throws std::invalid_argument, naming the first value that cannot be laid out.
void check_input(std::span<const Buffer> buffers, const AllocateOptions& options);

/// Returns the devices in ascending order. There is one even if there are no buffers.
[[nodiscard]] std::vector<Device> group_by_device(std::span<const Buffer> buffers);

/// Returns the arena that the offsets make. Its proved bound is only the peak, which a caller that knows
/// better may raise.
[[nodiscard]] Arena measure_arena(std::span<const Buffer> buffers, const Device& device,
                                  std::span<const Bytes> offsets);

}  // namespace remat::allocation
