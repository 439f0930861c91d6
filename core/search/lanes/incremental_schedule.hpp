#pragma once

#include <optional>
#include <span>

#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {

/// Holds what an order costs, or how an edit changes that.
struct Costs {
  Time makespan = 0;
  /// The runs' times, summed.
  Time work = 0;
  /// Says how many runs are over the budget even alone, and by how much in all.
  std::int32_t overruns = 0;
  double excess = 0;

  bool operator==(const Costs&) const = default;
};

/// This dispatched order can be edited just before a cursor, which sweeps from the end to the start. What
/// lies behind the cursor is unaffected. What lies before the edit is looked at only until the same values
/// are live and the same runs in progress as before it.
class IncrementalSchedule {
 public:
  IncrementalSchedule(const Dataflow& flow, Limits limits, const FinishOrder& order);

  /// Starts again, with the cursor at the end.
  void reset(const FinishOrder& order, Bytes budget);
  /// Moves the cursor back by one run, or from the start to the end.
  void step_back();

  [[nodiscard]] RunIndex size() const { return static_cast<RunIndex>(slots_.size()); }
  [[nodiscard]] RunIndex cursor() const { return cursor_; }
  [[nodiscard]] Run run(RunIndex position) const { return slots_[position].run; }
  [[nodiscard]] FinishOrder order() const;
  [[nodiscard]] const Costs& costs() const { return costs_; }
  [[nodiscard]] bool live_at_cursor(Value value) const { return (live_[value] & kAtCursor) != 0; }
  [[nodiscard]] std::int32_t runs_before_cursor(Op op) const { return runs_before_[op]; }
  /// Counts the runs looked at so far, which is the measure of work.
  [[nodiscard]] std::int64_t steps_taken() const { return steps_taken_; }

  /// Drafts the order with `runs` in place of those from `begin` up to the cursor, less any that become
  /// needless. Gives the change in all costs but the makespan, or nothing if a run would lack an input.
  [[nodiscard]] std::optional<Costs> draft(RunIndex begin, std::span<const Run> runs);
  /// Gives the change in makespan of a draft that succeeded, or nothing if that would be more than `allowed`,
  /// or slow to find out.
  [[nodiscard]] std::optional<Time> time_draft(double allowed);
  /// Accepts the draft. The caller must first have had a result from time_draft.
  void commit();

 private:
  /// A run, and the state of the dispatcher once it is placed. Times are relative, so that edits behind it
  /// leave them true.
  struct Slot {
    MeasuredRun run;
    Time wait = 0;
    Time horizon = 0;
    std::uint64_t fingerprint = 0;
  };
  /// Says where a value is live: at the cursor, and where the walks through the old order and the draft have
  /// got to.
  enum : std::uint8_t { kAtCursor = 1, kInOld = 2, kInDraft = 4, kEverywhere = 7 };

  void rewind();
  void count(const MeasuredRun& measured, std::int32_t sign);
  void pass(Op op, std::uint8_t walk);
  void dispatch(Slot& slot);

  const Dataflow& flow_;
  Bytes budget_ = 0;
  std::vector<Slot> slots_;
  Costs costs_;
  std::int64_t steps_taken_ = 0;

  RunIndex cursor_ = 0;
  Dispatcher at_cursor_;
  Bytes kept_ = 0;
  std::vector<std::uint8_t> live_;
  std::vector<std::int32_t> runs_before_;

  /// The draft, last run first, replaces the slots from `begin_` up to the cursor.
  std::vector<Slot> draft_;
  RunIndex begin_ = 0;
  Costs change_;
  Dispatcher in_draft_;
  std::vector<Value> touched_;
  std::int32_t disagreements_ = 0;
};

}  // namespace remat::search::lanes
