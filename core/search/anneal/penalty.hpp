#pragma once

#include <vector>

#include "search/anneal/schedule.hpp"

namespace remat::search {

/// Tracks the peaks of a Schedule's zones, and what it costs that some are above a target.
///
/// A zone is a few neighbouring segments. Each has its own price for a byte of excess, so the search feels
/// each of many peaks and not just the highest.
class Penalty {
 public:
  struct Terms {
    double target = 0;
    /// A zone over the target is charged for this many bytes more than its excess, so that a small excess is
    /// not nearly free.
    double fixed_charge = 0;
    /// A zone that fits with less than this to spare may not go over the target at any price. It probably
    /// holds the step that sets the least budget, which fits only while hundreds of tiny values are all kept
    /// out of its way. A walk that lets them in does not find its way back.
    double least_spare = 0;
  };

  /// There is a zone for each price.
  Penalty(const Schedule& schedule, std::vector<double> prices, const Terms& terms);

  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] const std::vector<double>& prices() const { return prices_; }
  [[nodiscard]] double peak() const;
  /// Returns the segments in which memory goes over the target.
  [[nodiscard]] std::vector<std::int32_t> segments_over() const;
  /// Returns whether the peak is above the limit, in constant time while the same zone stays above it.
  [[nodiscard]] bool exceeds(double limit);

  /// Returns how much the schedule's uncommitted edits would add to the penalty.
  [[nodiscard]] double assess(Schedule& schedule);
  /// Returns whether the edits last assessed would overfill a zone that Terms::least_spare protects.
  [[nodiscard]] bool overfills_zone() const;
  /// Takes on the edits last assessed.
  void commit();

  void set_target(double target);
  /// Multiplies prices by one factor where the target is missed and another elsewhere, within limits.
  void adjust_prices(double missed, double met, double lowest, double highest);
  /// Starts afresh from the schedule, as after Schedule::rebalance.
  void measure(const Schedule& schedule);

 private:
  struct SegmentChange {
    std::int32_t segment;
    Shape shape;
  };
  struct ZoneChange {
    std::int32_t zone;
    Shape shape;
    double top;
    /// The memory of the zones after this one moves by so much, up to the next change.
    double shift;
  };

  void sum_up();
  [[nodiscard]] double charge(double top) const { return top > target_ ? top - target_ + fixed_charge_ : 0; }
  [[nodiscard]] bool is_full(double top) const { return top <= target_ && top > target_ - least_spare_; }
  [[nodiscard]] double assess_shift(std::int32_t begin, std::int32_t end, double shift) const;

  std::vector<double> prices_;
  double target_;
  double fixed_charge_;
  double least_spare_;
  std::int32_t segments_per_zone_;
  std::vector<Shape> segments_;
  std::vector<Shape> zones_;
  std::vector<double> tops_;
  double total_ = 0;
  std::size_t witness_ = 0;
  std::vector<SegmentChange> segment_changes_;
  std::vector<ZoneChange> zone_changes_;
  double assessed_ = 0;
};

}  // namespace remat::search
