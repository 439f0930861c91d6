#pragma once

#include "remat/plan.hpp"

// An event is the start or the finish of a run.
namespace remat {

/// Calls `start(run)` and `finish(run)` in the order in which they happen. Runs that finish at a moment do
/// so before others start at it. Of the replay, it needs only `start`, `finish` and `finish_order`.
template <typename Start, typename Finish>
void for_each_event(const Replay& replay, Start start, Finish finish) {
  RunIndex started = 0;
  for (const RunIndex run : replay.finish_order) {
    while (started <= run) start(started++);
    while (started < replay.size() && replay.start[started] < replay.finish[run]) start(started++);
    finish(run);
  }
}

/// Gives an event's position in the order of for_each_event, from 0.
using EventIndex = std::int32_t;

/// Lays a replay out along its events, for a caller that draws memory or asks what is alive at a moment.
struct Events {
  /// Each run starts and finishes at these events.
  std::vector<EventIndex> start;
  std::vector<EventIndex> finish;
  /// For each run, this is the first run to start after it has finished, or else the number of runs.
  std::vector<RunIndex> next_run;
  /// Each copy counts against the budget from this event.
  std::vector<EventIndex> counted;
  /// This much memory is in use at each event, with results that nobody reads.
  std::vector<Bytes> memory;
  /// This much is in use from each event until the next.
  std::vector<Bytes> level;
};

[[nodiscard]] Events events_of(const Lifetimes& lives);

}  // namespace remat
