#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace remat::allocation {

/// This segment tree finds the next small value of an array in logarithmic time. Over items sorted by their
/// beginnings, with their ends as values, it finds those that lie inside a span or that meet it.
class MinTree {
 public:
  static constexpr std::int32_t kAbsent = std::numeric_limits<std::int32_t>::max();

  /// Every value starts as kAbsent.
  explicit MinTree(std::int32_t count)
      : leaves_(std::bit_ceil(static_cast<std::uint32_t>(count) + 1)),
        least_(std::size_t{2} * leaves_, kAbsent) {}

  void set(std::int32_t index, std::int32_t value) {
    std::uint32_t node = leaves_ + index;
    least_[node] = value;
    while ((node /= 2) > 0) least_[node] = std::min(least_[2 * node], least_[2 * node + 1]);
  }

  /// Returns the first index from `from` on whose value is at most `limit`, or kAbsent. `from` may be as high
  /// as the count.
  [[nodiscard]] std::int32_t find(std::int32_t from, std::int32_t limit) const {
    std::uint32_t node = leaves_ + from;
    for (; least_[node] > limit; ++node) {
      node >>= std::countr_one(node);
      if (node == 0) return kAbsent;
    }
    while (node < leaves_) node = least_[2 * node] > limit ? 2 * node + 1 : 2 * node;
    return static_cast<std::int32_t>(node - leaves_);
  }

 private:
  std::uint32_t leaves_;
  std::vector<std::int32_t> least_;
};

}  // namespace remat::allocation
