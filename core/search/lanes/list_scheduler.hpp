#pragma once

#include <limits>

#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {

/// Says which of the ready runs a free lane takes.
struct PriorityRule {
  /// At 0 it takes the last in the given order, and at 1 the one with the longest path before it.
  double urgency = 0;
  /// Says how far a run may be taken from before the last one not yet placed. Runs from far away keep lanes
  /// busy, but hold memory that nearer ones could use.
  std::int32_t window = std::numeric_limits<std::int32_t>::max();
};

/// Graham's list scheduling, backwards in time. A run is taken out of turn only if the rest still fit one
/// after another, so an order that fits on one lane gives one that does. It takes near-linear time.
[[nodiscard]] FinishOrder list_schedule(const Dataflow& flow, Limits limits, FinishOrder order,
                                        PriorityRule rule);

}  // namespace remat::search::lanes
