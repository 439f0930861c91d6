#pragma once

#include "job/work.hpp"
#include "search/structure/timeline.hpp"

namespace remat::search {

struct MinCutSettings {
  Bytes budget = 0;
  /// A value that waits for less than this share of its reversal is cheap to hold.
  double horizon_share = 0.02;
  /// The planner gives up on a plan with more runs or more time than this.
  std::size_t max_runs = 0;
  Time max_time = kMaxValue;
};

/// Follows the timeline from its end, and wherever memory runs out, recomputes the set of values that is
/// cheapest at some price for memory. Each reversal gets the price that suits it. The order goes over the
/// budget where no price helps, and is empty if the planner gave up.
[[nodiscard]] Order plan_by_min_cuts(const Timeline& line, const MinCutSettings& settings, WorkLimit& work);

}  // namespace remat::search
