#include "search/lanes/incremental_schedule.hpp"

namespace remat::search::lanes {
namespace {

/// An edit is refused unless the lanes fall back into their old pattern within this many runs.
constexpr RunIndex kMostRedispatched = 300;
/// This many slots can be copied in the time of one step.
constexpr std::int32_t kCopiesPerStep = 12;

}  // namespace

IncrementalSchedule::IncrementalSchedule(const Dataflow& flow, Limits limits, const FinishOrder& order)
    : flow_(flow), at_cursor_(flow, limits), in_draft_(flow, limits) {
  reset(order, limits.budget);
}

void IncrementalSchedule::reset(const FinishOrder& order, Bytes budget) {
  budget_ = budget;
  slots_.clear();
  change_ = {};
  for (const MeasuredRun& measured : flow_.measure(order)) {
    slots_.push_back({measured});
    count(measured, 1);
  }
  costs_ = change_;
  in_draft_.restart(budget);
  const Time end = in_draft_.now();
  for (RunIndex position = size(); position-- > 0;) dispatch(slots_[position]);
  costs_.makespan = in_draft_.horizon() - end;
  steps_taken_ += 2 * size();
  rewind();
}

void IncrementalSchedule::rewind() {
  cursor_ = size();
  at_cursor_.restart(budget_);
  kept_ = flow_.kept_at_end;
  live_ = flow_.live_at_end;
  for (std::uint8_t& live : live_) live *= kEverywhere;
  runs_before_.assign(flow_.count(), 0);
  for (const Slot& slot : slots_) ++runs_before_[slot.run.op];
  steps_taken_ += std::ssize(live_) / kCopiesPerStep;
}

void IncrementalSchedule::step_back() {
  if (cursor_ <= 1) return rewind();
  const MeasuredRun& measured = slots_[--cursor_].run;
  at_cursor_.dispatch(measured);
  flow_.pass(measured.op, [&](Value value, bool live) { live_[value] = live ? kEverywhere : 0; });
  kept_ = measured.before;
  --runs_before_[measured.op];
  ++steps_taken_;
}

FinishOrder IncrementalSchedule::order() const {
  FinishOrder order(slots_.size());
  for (RunIndex position = 0; position < size(); ++position) order[position] = run(position);
  return order;
}

void IncrementalSchedule::count(const MeasuredRun& measured, std::int32_t sign) {
  change_.work += sign * flow_.time[measured.op];
  const Bytes excess = measured.excess(budget_);
  if (excess == 0) return;
  change_.overruns += sign;
  change_.excess += sign * static_cast<double>(excess);
}

inline void IncrementalSchedule::pass(Op op, std::uint8_t walk) {
  flow_.pass(op, [&](Value value, bool live) {
    const std::uint8_t state = live_[value];
    if (((state & walk) != 0) == live) return;
    const bool agreed = ((state & kInOld) != 0) == ((state & kInDraft) != 0);
    if (agreed) touched_.push_back(value);
    disagreements_ += agreed ? 1 : -1;
    live_[value] = state ^ walk;
  });
}

std::optional<Costs> IncrementalSchedule::draft(RunIndex begin, std::span<const Run> runs) {
  draft_.clear();
  touched_.clear();
  change_ = {};
  disagreements_ = 0;
  begin_ = cursor_;
  Bytes kept = kept_;
  const auto walk_old = [&] {
    const MeasuredRun& measured = slots_[--begin_].run;
    pass(measured.op, kInOld);
    count(measured, -1);
  };
  const auto walk_draft = [&](Run run) {
    const MeasuredRun measured =
        flow_.measure(run, kept, [&](Value value) { return (live_[value] & kInDraft) != 0; });
    if (measured.needless) return;
    pass(run.op, kInDraft);
    count(measured, 1);
    kept = measured.before;
    draft_.push_back({measured});
  };
  while (begin_ > begin) walk_old();
  for (auto next = runs.rbegin(); next != runs.rend(); ++next) walk_draft(*next);
  while (disagreements_ > 0 && begin_ > 0) {
    walk_old();
    walk_draft(run(begin_));
  }
  for (const Value value : touched_) live_[value] = live_at_cursor(value) ? kEverywhere : 0;
  steps_taken_ += cursor_ - begin_ + std::ssize(draft_) + 2;
  return disagreements_ > 0 ? std::nullopt : std::optional(change_);
}

inline void IncrementalSchedule::dispatch(Slot& slot) {
  const Time before = in_draft_.now();
  in_draft_.dispatch(slot.run);
  slot.wait = in_draft_.now() - before;
  slot.horizon = in_draft_.horizon() - in_draft_.now();
  slot.fingerprint = in_draft_.fingerprint();
}

std::optional<Time> IncrementalSchedule::time_draft(double allowed) {
  if (begin_ == cursor_ && draft_.empty()) return std::nullopt;
  in_draft_.resume(at_cursor_);
  Time lag = 0;
  for (RunIndex position = begin_; position < cursor_; ++position) lag -= slots_[position].wait;
  for (Slot& slot : draft_) {
    dispatch(slot);
    lag += slot.wait;
  }
  steps_taken_ += at_cursor_.running() + std::ssize(draft_);
  for (const RunIndex limit = begin_ - kMostRedispatched; begin_ > limit; ++steps_taken_) {
    if (begin_ == 0 || (begin_ < size() && slots_[begin_].fingerprint == in_draft_.fingerprint())) {
      change_.makespan = lag + in_draft_.horizon() - in_draft_.now() - slots_[begin_].horizon;
      return static_cast<double>(change_.makespan) > allowed ? std::nullopt : std::optional(change_.makespan);
    }
    const Slot& old = slots_[--begin_];
    dispatch(draft_.emplace_back(old));
    lag += draft_.back().wait - old.wait;
    if (static_cast<double>(lag - old.horizon) > allowed) break;
  }
  return std::nullopt;
}

void IncrementalSchedule::commit() {
  for (RunIndex position = begin_; position < cursor_; ++position) --runs_before_[run(position).op];
  for (const Slot& slot : draft_) ++runs_before_[slot.run.op];
  const auto added = static_cast<RunIndex>(draft_.size()) - (cursor_ - begin_);
  if (added > 0) slots_.insert(slots_.begin() + cursor_, added, {});
  if (added < 0) slots_.erase(slots_.begin() + cursor_ + added, slots_.begin() + cursor_);
  if (added != 0) steps_taken_ += (size() - cursor_) / kCopiesPerStep;
  cursor_ += added;
  std::ranges::reverse_copy(draft_, slots_.begin() + begin_);
  costs_.makespan += change_.makespan;
  costs_.work += change_.work;
  costs_.overruns += change_.overruns;
  costs_.excess += change_.excess;
}

}  // namespace remat::search::lanes
