#pragma once

#include <span>
#include <vector>

#include "search/structure/timeline.hpp"

namespace remat::search {

/// Holds a plan that is written from its end, following a timeline backwards, and can be cut back at will.
/// A value is live when a run that is already written reads it, and none makes it in time.
class BackwardPlan {
 public:
  /// Records a run, with the state in which it was written.
  struct Entry {
    Step op = kNone;
    Step position = 0;
    Bytes live = 0;
    Time time = 0;
    std::int32_t log_size = 0;
  };

  explicit BackwardPlan(const Instance& steps)
      : steps_(steps), slot_(steps.value_count(), kNone), position_(steps.count()) {}

  [[nodiscard]] const Instance& steps() const { return steps_; }
  /// Returns the runs written so far. The last run of the plan comes first.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  /// The timeline's steps before this one are still to be written.
  [[nodiscard]] Step position() const { return position_; }
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] bool is_live(Value value) const { return slot_[value] != kNone; }
  [[nodiscard]] std::span<const Value> live_values() const { return live_values_; }
  [[nodiscard]] Bytes live() const { return live_; }
  /// Returns the last step still to be written that reads the value, or else the one that makes it.
  [[nodiscard]] Step previous_use(Value value) const;
  /// Returns whether a run of the operator, written next, would serve any reader or be required.
  [[nodiscard]] bool is_needed(Step op) const;
  /// Returns the memory in use while the operator runs, if it is written next.
  [[nodiscard]] Bytes memory_during(Step op) const;

  /// Goes past the timeline's next step, writing its run if that is needed.
  void advance();
  /// Puts a run of the operator before those written so far, and returns the memory in use during it.
  Bytes write(Step op);
  /// Goes back to just before the entry with this index was written.
  void cut_back(std::size_t size);
  /// Writes again what was cut back, which led to this position.
  void restore(std::span<const Entry> entries, Step position);

 private:
  void toggle(Value value);

  const Instance& steps_;
  std::vector<Entry> entries_;
  /// Lists the values in the order in which they became live or dead.
  std::vector<Value> log_;
  std::vector<Value> live_values_;
  std::vector<std::int32_t> slot_;
  Step position_;
  Bytes live_ = 0;
  Time time_ = 0;
};

}  // namespace remat::search
