#pragma once

#include "remat/plan.hpp"

namespace remat {

/// Calls `start(run)` and `finish(run)` in the order in which they happen. Runs that finish at a moment do
/// so before others start at it. Of the replay, it needs only `start` and `finish_order`.
template <typename Start, typename Finish>
void for_each_event(const Graph& graph, const Plan& plan, const Replay& replay, Start start, Finish finish) {
  RunIndex started = 0;
  for (const RunIndex run : replay.finish_order) {
    while (started <= run) start(started++);
    const Time end = replay.start[run] + graph.time_cost(plan.ops[run]);
    while (started < replay.size() && replay.start[started] < end) start(started++);
    finish(run);
  }
}

}  // namespace remat
