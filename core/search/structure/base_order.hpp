#pragma once

#include "search/structure/timeline.hpp"

namespace remat::search {

/// Says how to make a timeline to recompute along. The leanest order is often a poor one: what counts is how
/// much each pass holds besides the values that cross the turn, as only those are cheap to drop.
struct BaseOrder {
  /// A timeline follows the graph's longest paths, its spine, the file, or the first runs of a given order.
  enum class Source : std::uint8_t { kLongestPaths, kSpine, kFile, kGiven };
  /// Says which pass is sorted so that saved values are used last in, first out. Sorting the backward pass
  /// takes apart branches that were built one after another. The forward pass is sorted where a running sum
  /// of a shared weight's gradients fixes the other's order.
  enum class Sorted : std::uint8_t { kNeither, kBackward, kForward };

  Source source = Source::kGiven;
  Sorted sorted = Sorted::kNeither;
  /// These are UntangleSettings for each pass that is not sorted. With no work, the passes are left as they
  /// are.
  std::int32_t power = 1;
  std::int64_t work = 0;
  std::uint64_t seed = 0;
};

[[nodiscard]] Timeline make_timeline(const Instance& instance, const BaseOrder& base, const Order& given,
                                     Bytes budget);

}  // namespace remat::search
