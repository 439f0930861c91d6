#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "remat/plan.hpp"

namespace remat {

/// Sets how much work a search may do. Work is counted in steps, not seconds, so results are reproducible.
enum class Effort : std::uint8_t { kQuick, kNormal, kThorough };

/// With the problem, these decide a search's result entirely.
struct SearchOptions {
  Effort effort = Effort::kNormal;
  std::uint64_t seed = 1;

  // The rest is for the searches of remat/solve.hpp.

  /// Ends the search once the plan is within this many percent of its bound: 100 (time - bound) / time, or
  /// for min_memory the same of the peak.
  double gap = 0;
  /// The search improves this plan. It must be valid but for the budget; if it fits, the result is no worse.
  std::optional<Plan> start;
  /// These phases of the search are switched off. They have the names that Solution::phase gives.
  std::vector<std::string> skip;
};

/// Records what one phase has contributed to one search. A call such as `sweep` makes many searches.
struct PhaseReport {
  /// This is the search's budget. A search for the least peak has none.
  std::optional<Bytes> budget;
  bool recompute = true;
  std::string phase;
  /// The phase ran this many tasks, and the whole process used this much CPU time meanwhile.
  std::int64_t tasks = 0;
  double seconds = 0;
  /// These score the phase's best plan within the budget, which need not be the best of the search.
  std::optional<Time> time;
  std::optional<Bytes> peak;
  /// The phase proved these lower bounds. Each is set only if it was the highest so far.
  std::optional<Time> time_bound;
  std::optional<Bytes> memory_bound;
};

/// Says how a search is run. Only `stop` and `time_limit` can change its result.
struct RunControl {
  /// The search uses this many threads, or one for each core if it is 0.
  int threads = 0;
  /// Set it from any thread, or a signal handler, to end early with the best result so far.
  const std::atomic<bool>* stop = nullptr;
  /// The search calls this on the calling thread with the share of the work done, from 0 to 1.
  std::function<void(double)> on_progress;
  /// Acts as `stop` after this many seconds.
  std::optional<double> time_limit;
  /// If set, the searches of remat/solve.hpp append a report for each phase that ran.
  std::vector<PhaseReport>* reports = nullptr;
};

}  // namespace remat
