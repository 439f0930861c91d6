#pragma once

#include <optional>

#include "graph/random.hpp"
#include "search/lanes/dataflow.hpp"

namespace remat::search::lanes {

struct Limits {
  std::int32_t lanes = 1;
  Bytes budget = 0;
};

/// Places the runs of a finish order from the last to the first, each as late as it can be: the serial
/// generation scheme of project scheduling, run backwards. Its clock counts back from the end of the plan.
///
/// Just before and after a run finishes, memory is what that run would see on one lane, plus the loads of the
/// others in progress. Placing a run therefore never upsets those placed before.
class Dispatcher {
 public:
  Dispatcher(const Dataflow& flow, Limits limits)
      : flow_(flow), limits_(limits), waits_(flow.value_count()) {}

  /// Forgets every run, without setting the clock back to 0.
  void restart(Bytes budget);
  /// Restarts with the other's runs in progress, each with the time that it has left there.
  void resume(const Dispatcher& other);

  [[nodiscard]] Time now() const { return now_; }
  /// When all the runs in progress will have reached their starts.
  [[nodiscard]] Time horizon() const { return horizon_; }
  /// Returns the least budget that would have placed the runs alike.
  [[nodiscard]] Bytes peak() const { return peak_; }
  [[nodiscard]] std::int32_t running() const { return static_cast<std::int32_t>(running_.size()); }
  /// A hash of the runs in progress and the time that each has left.
  [[nodiscard]] std::uint64_t fingerprint() const {
    return weighted_ends_ - weights_ * static_cast<std::uint64_t>(now_);
  }

  /// When the runs placed so far let this operator finish, memory and lanes aside.
  [[nodiscard]] Time release_time(Op op) const {
    Time moment = now_;
    for (const Value value : flow_.results(op)) moment = std::max(moment, waits_[value].read);
    for (const Value value : flow_.reads[op]) {
      moment = std::max({moment, waits_[value].overwritten, waits_[value].replaced - flow_.time[op]});
    }
    return moment;
  }
  [[nodiscard]] bool lane_free() const { return running() < limits_.lanes; }
  [[nodiscard]] bool fits(const MeasuredRun& run) const { return memory_with(run) <= limits_.budget; }
  /// Returns the next moment at which a lane or memory comes free. The caller must see that a run is in
  /// progress.
  [[nodiscard]] Time next_event() const { return tied_growth_ > 0 ? now_ + 1 : running_.front().end; }

  /// Moves the clock on to this moment, if it is later, and retires the runs that have reached their starts.
  void advance(Time moment);
  /// Places a run to finish now. The caller must have waited for its release time, a lane and room.
  void place(const MeasuredRun& run);
  /// Waits for the run's turn and places it. If it does not fit even alone, it runs alone.
  void dispatch(const MeasuredRun& run) {
    advance(release_time(run.op));
    while (!running_.empty() && !(lane_free() && fits(run))) advance(next_event());
    place(run);
  }

 private:
  struct Running {
    Time end = 0;
    Bytes load = 0;
    Op op = 0;
    bool in_place = false;

    [[nodiscard]] std::uint64_t weight() const {
      return mix(2 * static_cast<std::uint64_t>(op) + 1 + in_place);
    }
  };
  /// Until when a value is read, overwritten in place, and made anew. What is left from before a restart lies
  /// in the past, and does no harm.
  struct Waits {
    Time read = 0;
    Time overwritten = 0;
    Time replaced = 0;
  };

  [[nodiscard]] Bytes memory_with(const MeasuredRun& run) const {
    return run.memory.peak() + load_ + (flow_.time[run.op] < tied_longest_ ? tied_growth_ : 0);
  }
  void enter(const Running& run);

  const Dataflow& flow_;
  Limits limits_;
  Time now_ = 0;
  Time horizon_ = 0;
  Bytes peak_ = 0;
  /// This is a heap, with the next to end first.
  std::vector<Running> running_;
  Bytes load_ = 0;
  std::uint64_t weights_ = 0;
  std::uint64_t weighted_ends_ = 0;
  /// Of runs that finish at one moment, the longest finishes first whatever the order says. Under kOverlap a
  /// finish can raise memory, so these are the longest time and total growth of such runs placed now.
  Time tied_longest_ = 0;
  Bytes tied_growth_ = 0;
  std::vector<Waits> waits_;
};

/// A finish order with its start times, as a plan for the graph.
struct Timetable {
  Plan plan;
  Time makespan = 0;
  /// This is never lower than the replay's peak.
  Bytes peak = 0;
  std::int32_t lanes_used = 0;
};

/// The fastest plan with this finish order, if the order fits on one lane. More lanes never make it slower.
[[nodiscard]] std::optional<Timetable> dispatch(const Dataflow& flow, Limits limits,
                                                const FinishOrder& order);

/// Starts the runs of a valid plan as early as they can, as people expect, unless that would change the
/// makespan or raise the peak.
[[nodiscard]] Plan left_justify(Problem problem, const Plan& plan);

}  // namespace remat::search::lanes
