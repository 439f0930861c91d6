#pragma once

#include <algorithm>
#include <vector>

#include "remat/plan.hpp"
#include "search/evaluate.hpp"

namespace remat::search::lanes {

struct Run {
  Op op = 0;
  /// A fresh run forgoes working in place, and so need not wait for the other readers of that storage.
  bool fresh = false;
};

/// Runs in the order in which they finish. A parallel plan is searched for as such an order.
using FinishOrder = std::vector<Run>;

/// Holds a run with the memory that it would see on one lane.
struct MeasuredRun : Run {
  bool in_place = false;
  /// A run is needless if no later one reads any of its results.
  bool needless = true;
  /// The memory in use before it starts.
  Bytes before = 0;
  RunMemory memory;
  /// These are the bytes that views of its operator's earlier results still hold, which `memory` leaves out.
  /// The dispatcher cannot count them, so an order fits only if there are none.
  Bytes stale = 0;

  /// Returns what it holds for itself while in progress.
  [[nodiscard]] Bytes load() const { return memory.during - before; }
  [[nodiscard]] Bytes excess(Bytes budget) const {
    return std::max<Bytes>(0, memory.peak() - budget) + stale;
  }
};

/// Holds the problem's instance with relaxed views, which is exact as long as each view shows its base's
/// latest copy. Orders leave out the instance's last operator, whose inputs are live at their end.
struct Dataflow : Instance {
  explicit Dataflow(const Problem& source);

  /// Measures one run. `kept` is the memory in use after it, and `is_live` tells which values make that up.
  template <typename IsLive>
  [[nodiscard]] MeasuredRun measure(Run run, Bytes kept, const IsLive& is_live) const {
    MeasuredRun measured{run};
    const auto kill = [&](Value value) {
      for (const Value view : views[value]) measured.stale += is_live(view) ? size[value] : 0;
      measured.needless = measured.needless && !is_live(value);
      return is_live(value);
    };
    const Value target = run.fresh ? kNone : overwrites[run.op];
    measured.memory =
        step_back(*this, run.op, target, kept, kill, [&](Value value) { return !is_live(value); });
    measured.in_place = target != kNone && !is_live(target);
    measured.before = kept;
    return measured;
  }

  /// Carries liveness from after a run to before it.
  template <typename SetLive>
  void pass(Op op, const SetLive& set_live) const {
    for (const Value value : results(op)) set_live(value, false);
    for (const Value value : reads[op]) set_live(value, true);
  }

  /// Measures a whole order, and leaves out its needless runs.
  [[nodiscard]] std::vector<MeasuredRun> measure(const FinishOrder& order) const;
  /// Returns the finish order of a plan, which must be valid.
  [[nodiscard]] FinishOrder finish_order(const Plan& plan) const;
  /// Tells whether another operator also reads the value that this one may overwrite.
  [[nodiscard]] bool shares_target(Op op) const {
    return overwrites[op] != kNone && users[overwrites[op]].size() > 1;
  }

  Problem problem;
  /// Maps each of the graph's operators to the instance's, or to kNone.
  std::vector<Op> op_of;
  // For each value: its base if it is a view, its views, and whether it is kept to the end.
  Adjacency bases;
  Adjacency views;
  std::vector<std::uint8_t> live_at_end;
  Bytes kept_at_end;
};

}  // namespace remat::search::lanes
