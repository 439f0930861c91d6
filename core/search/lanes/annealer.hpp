#pragma once

#include "job/job.hpp"
#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {

struct AnnealSettings {
  Limits limits;
  std::uint64_t seed = 0;
  /// The temperature at the beginning, in mean operator times.
  double temperature = 0;
  /// This is the work to do, as IncrementalSchedule::steps_taken counts it.
  std::int64_t work = 0;
  /// The search is over on reaching this makespan.
  Time target = 0;
  /// If set, the search instead looks for a lower peak at just that makespan.
  bool lower_peak = false;
  /// If set, going over the budget for a while is cheap. That opens paths, but the search may never get back.
  bool lenient = false;
  /// No run is added to an order that would then be longer than this.
  std::int32_t most_runs = 0;
};

/// An order and the budget to dispatch it under. With more, its runs could overlap more and raise the peak.
struct Annealed {
  FinishOrder order;
  Bytes budget = 0;
};

/// Simulated annealing, which moves, adds and removes runs. Gives the best order seen that fits, or else the
/// given one.
[[nodiscard]] Annealed anneal(const Dataflow& flow, const FinishOrder& order, const AnnealSettings& settings,
                              Stop stop);

}  // namespace remat::search::lanes
