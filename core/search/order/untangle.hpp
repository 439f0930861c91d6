#pragma once

#include "search/instance.hpp"

namespace remat::search {

struct UntangleSettings {
  /// The peak may rise to this, if it is lower now.
  Bytes allowed_peak = 0;
  /// It minimises the sum of each step's memory to this power, which must be a power of two. A power of 1
  /// favours a low mean, and 32 a low peak.
  std::int32_t power = 4;
  /// Steps that need much memory themselves count more: what is held across them will be recomputed.
  bool favours_large_steps = false;
  Pins pins;
  std::int64_t work = 0;
  std::uint64_t seed = 0;
  /// For variety, this many long branches are moved at the end even though memory gets somewhat worse.
  std::int32_t kicks = 0;
};

/// Reorders the runs to use less memory, above all at the higher steps, by moving whole branches past one
/// another. Moves of a few runs cannot part two long branches that are interleaved.
[[nodiscard]] Order untangle(const Instance& instance, const Order& order, const UntangleSettings& settings);

}  // namespace remat::search
