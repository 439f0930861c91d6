#pragma once

#include "graph/random.hpp"

namespace remat::search {

/// Holds the settings of an annealing run that suit some graphs and budgets and not others.
struct Cooling {
  /// The temperature falls from `hot` to `cold`. Both are shares of an operator's mean time.
  double hot = 0.3;
  double cold = 0.005;
  /// At first, going over the budget by a mean result's size costs this share of an operator's mean time.
  double price = 0.02;
  /// A walk for the least peak first aims this many mean result sizes below the best peak.
  double margin = 2;
  /// At most this many parts of the order get a price of their own.
  std::int32_t zones = 64;
};

/// Draws settings for a plan of `ops` operators, whose recomputation adds the share `extra` to the time.
[[nodiscard]] Cooling draw_cooling(std::int32_t ops, double extra, Random& random);

/// Draws settings that keep a good plan's structure: cold, and with memory dear from the start. At the
/// `natural_price`, holding the peak of the plan without recomputation costs as much as running it.
[[nodiscard]] Cooling draw_gentle_cooling(double natural_price, Random& random);

/// Draws settings near the given ones.
[[nodiscard]] Cooling vary_cooling(const Cooling& cooling, Random& random);

}  // namespace remat::search
