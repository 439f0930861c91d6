#pragma once

#include "search/chain/prices.hpp"

namespace remat::search {

/// Plans that are best at a price come in jumps. Changing price part of the way along fills the gaps.
struct PriceSchedule {
  Prices early;
  Prices late;
  std::int32_t switch_at = 0;
};

/// Holds a plan for the first `length` layers of a chain.
struct GreedyPlan {
  ChainPlan plan;
  std::int32_t length = 0;
  /// This much memory is left for the other layers.
  Bytes room = 0;
  /// Each byte saved this much time in the last picks, if they are segments.
  double last_yield = 0;
};

/// Takes each layer's best option at the price of memory (a Lagrange multiplier), or a segment where that is
/// better, until `length` layers are planned or memory runs out. `length` must leave a layer over.
[[nodiscard]] GreedyPlan plan_greedily(Chain chain, std::int32_t length, Bytes memory,
                                       const PriceSchedule& schedule);

}  // namespace remat::search
