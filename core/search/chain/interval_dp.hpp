#pragma once

#include <optional>
#include <vector>

#include "search/chain/chain.hpp"

namespace remat::search {

/// Finds a chain's cheapest plans for every amount of memory up to a limit, by dynamic programming over
/// its intervals, as in Rotor (Beaumont et al., 2019) and Rockmate (Zhao et al., 2023). It keeps one plan in
/// each narrow band of memory, and on a long chain tries only the likely splits.
class IntervalDp {
 public:
  /// Bounds the depth of recursion, and keeps the indices of points within 16 bits.
  static constexpr std::int32_t kLongest = 1024;

  struct Point {
    Bytes need = 0;
    double cost = 0;
    /// The first pick is the option with this index or, if it is negative, a segment of minus this length.
    std::int16_t first = 0;
    /// These index the points that plan the rest of the interval and the segment.
    std::int16_t rest = 0;
    std::int16_t segment = 0;
  };
  /// A front lists points by rising need and falling cost.
  using Front = std::vector<Point>;

  /// Solves as many of the chain's last layers as the work allows, and at least one.
  IntervalDp(Chain chain, Bytes limit, std::int64_t work);

  /// Returns the first layer that was solved.
  [[nodiscard]] std::int32_t begin() const { return count_ - static_cast<std::int32_t>(fronts_.size()); }
  /// Returns the plans for all the solved layers, or none if nothing fits the limit.
  [[nodiscard]] const Front& front() const { return front(begin(), count_); }
  /// Returns the cheapest point that fits, or null.
  [[nodiscard]] const Point* best_within(Bytes memory) const;
  /// Appends the plan for a point of front().
  void append(const Point& point, ChainPlan& plan) const;

 private:
  class Bands;
  struct Pass {
    Bytes peak = 0;
    double cost = 0;
  };

  [[nodiscard]] const Front& front(std::int32_t begin, std::int32_t end) const {
    return fronts_[count_ - 1 - begin][end - begin - 1];
  }
  void add_options(std::int32_t begin, std::int32_t end, Bands& bands) const;
  void measure_passes(std::int32_t begin);
  void choose_splits(std::int32_t begin, std::int32_t end, bool all, std::vector<std::int32_t>& splits) const;
  void add_segment(std::int32_t begin, std::int32_t split, std::int32_t end, Bands& bands) const;
  void append(std::int32_t begin, std::int32_t end, const Point& point, std::vector<Pick>& picks) const;

  Chain chain_;
  std::int32_t count_;
  Bytes limit_;
  /// Fronts are indexed by the interval's first layer, from the last one down, and then by its length.
  std::vector<std::vector<Front>> fronts_;
  /// Holds what it takes to pass over one, two and more layers, from the start of the intervals being solved.
  std::vector<Pass> passes_;
};

}  // namespace remat::search
