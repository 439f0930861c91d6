#pragma once

#include <span>
#include <string>

namespace remat::search {

/// These switches control the search. Each is on unless SearchOptions::skip names it, which is how
/// docs/benchmarks.md measures its worth. Turning one off may cost quality, but never makes a result wrong.
struct Techniques {
  /// Looks for an order with a low peak among those that recompute nothing.
  bool order = true;
  /// Plans each forward and backward pass as a chain of layers. The next three are its planners.
  bool chain = true;
  /// Solves as many of the last layers as the work allows by dynamic programming.
  bool chain_dp = true;
  /// Plans the layers of a long chain that dynamic programming cannot afford, at a price for memory.
  bool chain_prices = true;
  /// Places the checkpoints of a long chain as Revolve does, where few of them fit.
  bool chain_binomial = true;
  /// Makes the outputs of a wide graph in groups, and recomputes what the groups share.
  bool tiling = true;
  /// Chooses what to recompute by minimum cuts, both as a phase and for the restarts of annealing.
  bool min_cut = true;
  /// Proves lower bounds on time and memory, which also tell the other phases when to stop.
  bool bounds = true;
  /// Searches a small graph exhaustively.
  bool exact = true;
  /// Searches for the least peak while no plan fits the budget.
  bool least_peak = true;
  /// Anneals a long plan window by window.
  bool windows = true;
  /// Anneals the whole plan.
  bool anneal = true;
  /// Schedules the plan on several lanes.
  bool lanes = true;
};

/// Returns all techniques but those named. Throws std::invalid_argument for an unknown name.
[[nodiscard]] Techniques techniques_without(std::span<const std::string> names);

}  // namespace remat::search
