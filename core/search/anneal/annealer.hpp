#pragma once

#include "job/job.hpp"
#include "search/anneal/cooling.hpp"
#include "search/findings.hpp"

namespace remat::search {

/// A walk is one run of simulated annealing, from hot to cold, after FastSA (Imanishi et al., 2023). It may
/// be made in several slices.
struct WalkSettings {
  Goal goal = Goal::kLeastTime;
  /// For the least time this is the most memory allowed. For the least peak it is a peak that is low enough.
  Bytes budget = 0;
  /// No order may take longer than this.
  Time time_limit = kMaxValue;
  /// A walk for the least time needs no faster order than this.
  Time time_bound = 0;
  Cooling cooling;
  /// Tells whether the walk belongs to a search that saves work, and so should stay close to its start.
  bool hurries = false;
  /// The walk moves this many long branches at random before it starts.
  std::int32_t kicks = 0;
  std::int32_t max_runs = 0;
  Pins pins;
  std::int64_t work = 0;
  std::int32_t slices = 1;
  std::uint64_t seed = 0;
};

/// Holds a walk's state between its slices.
struct Walk {
  Order order;
  /// This is the best order met so far. It is empty if none was within the budget.
  Order best;
  std::int32_t slices_done = 0;
  /// The walk has been over the budget for this share of its work without a break.
  double share_over = 0;
  /// No zone's price goes below the base price. `prices` has one entry for each zone.
  double base_price = 0;
  std::vector<double> prices;

  [[nodiscard]] Message to_message() const {
    return pack(best, order, slices_done, share_over, base_price, prices);
  }
  static Walk from_message(const Message& message) {
    Walk walk;
    unpack(message, walk.best, walk.order, walk.slices_done, walk.share_over, walk.base_price, walk.prices);
    return walk;
  }
};

/// Makes the walk's next slice. Its order may be over the budget, but has no needless runs.
[[nodiscard]] Walk anneal(const Instance& instance, const WalkSettings& settings, Walk walk, Stop stop);

}  // namespace remat::search
