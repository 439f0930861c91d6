#pragma once

#include <cstdint>

#include "job/job.hpp"
#include "search/structure/layers.hpp"
#include "search/techniques.hpp"

namespace remat::search {

struct ChainSettings {
  Bytes budget = 0;
  /// If nothing fits the budget, the planner seeks the least peak below this.
  Bytes known_peak = 0;
  std::size_t max_runs = 0;
  /// A layer has at least this many forward operators.
  Step grain = kUsualGrain;
  bool reorders_blocks = false;
  /// The planner may do this much work beyond what is linear in the graph.
  std::int64_t work = 0;
  /// This much more is used only if it lets dynamic programming solve the whole of a chain of unlike layers.
  std::int64_t deep_work = 0;
  Techniques techniques;
};

struct ChainOutcome {
  /// The order is in the timeline's steps. At worst it is the timeline's own.
  Order order;
  /// This is true if a plan for the budget had too many runs.
  bool met_run_cap = false;
};

/// Plans every reversal of the timeline that is over the budget as a chain of layers.
[[nodiscard]] ChainOutcome plan_as_chains(const Timeline& line, const ChainSettings& settings,
                                          Stop stop = {});

}  // namespace remat::search
