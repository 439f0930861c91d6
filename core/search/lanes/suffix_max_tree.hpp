#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "remat/graph.hpp"

namespace remat::search::lanes {

/// This array takes additions to any suffix, and tells its largest value, in logarithmic time.
class SuffixMaxTree {
 public:
  explicit SuffixMaxTree(const std::vector<Bytes>& values)
      : leaves_(std::bit_ceil(values.size() + 1)), top_(2 * leaves_, kAbsent), added_(2 * leaves_) {
    std::ranges::copy(values, top_.begin() + static_cast<std::ptrdiff_t>(leaves_));
    for (std::size_t node = leaves_ - 1; node > 0; --node) refresh(node);
  }

  [[nodiscard]] Bytes max() const { return top_[1]; }

  void add_after(std::int32_t index, Bytes amount) {
    for (std::size_t node = leaves_ + index; node > 1 && amount != 0; node /= 2) {
      if (node % 2 == 0) {
        top_[node + 1] += amount;
        added_[node + 1] += amount;
      }
      refresh(node / 2);
    }
  }

  void remove(std::int32_t index) {
    top_[leaves_ + index] = kAbsent;
    for (std::size_t node = (leaves_ + index) / 2; node > 0; node /= 2) refresh(node);
  }

 private:
  static constexpr Bytes kAbsent = -(Bytes{1} << 61);

  void refresh(std::size_t node) { top_[node] = std::max(top_[2 * node], top_[2 * node + 1]) + added_[node]; }

  std::size_t leaves_;
  /// The largest value below each node, counting what was added to it and below it.
  std::vector<Bytes> top_;
  std::vector<Bytes> added_;
};

}  // namespace remat::search::lanes
