#include "search/lanes/list_scheduler.hpp"

#include <queue>
#include <utility>

#include "search/lanes/suffix_max_tree.hpp"

namespace remat::search::lanes {
namespace {

/// The scheduler waits once this many ready runs have been found too big, which keeps it near-linear.
constexpr std::size_t kMostRefusals = 6;

/// Each run's memory during its run and after it.
std::vector<Bytes> profile(const std::vector<MeasuredRun>& runs) {
  std::vector<Bytes> values;
  for (const MeasuredRun& measured : runs)
    values.insert(values.end(), {measured.memory.during, measured.memory.at_finish});
  return values;
}

class ListScheduler {
 public:
  ListScheduler(const Dataflow& flow, Limits limits, const FinishOrder& order, PriorityRule rule)
      : flow_(flow),
        budget_(limits.budget),
        window_(std::max(1, rule.window)),
        runs_(flow.measure(order)),
        dispatcher_(flow, limits),
        rest_(profile(runs_)),
        live_(flow.live_at_end),
        kept_(flow.kept_at_end),
        placed_(runs_.size()),
        waiting_(runs_.size()),
        last_(static_cast<RunIndex>(runs_.size()) - 1),
        admitted_(last_ + 1) {
    link_runs();
    prioritise(rule.urgency, limits.lanes);
  }

  FinishOrder run() && {
    for (admit(); last_ >= 0;) {
      fill_lanes();
      if (dispatcher_.running() == 0) continue;
      const Time event = dispatcher_.next_event();
      dispatcher_.advance(pending_.empty() ? event : std::min(event, -pending_.top().first));
    }
    std::ranges::reverse(result_);
    return std::move(result_);
  }

 private:
  /// A run stays after those that it reads, and after the readers of the copy that it replaces.
  void link_runs() {
    std::vector<RunIndex> maker(flow_.value_count(), -1);
    std::vector<RunIndex> previous;
    for (RunIndex run = 0; run <= last_; ++run, sources_.end_row()) {
      const Op op = runs_[run].op;
      for (const Value value : flow_.reads[op]) sources_.push(maker[value]);
      previous.push_back(maker[flow_.first_result[op]]);
      for (const Value value : flow_.results(op)) maker[value] = run;
    }
    const Adjacency readers = sources_.reversed();
    for (RunIndex run = 0; run <= last_; ++run, before_.end_row()) {
      for (const RunIndex source : sources_[run]) before_.push(source);
      if (previous[run] < 0) continue;
      before_.push(previous[run]);
      for (const RunIndex reader : readers[previous[run]]) before_.push(reader);
    }
    std::vector<std::int32_t> held_until(flow_.value_count(), -1);
    held_until_.resize(sources_.edge_count());
    for (RunIndex run = last_; run >= 0; --run) {
      const Op op = runs_[run].op;
      for (const RunIndex other : before_[run]) ++waiting_[other];
      for (const Value value : flow_.results(op)) held_until[value] = -1;
      std::int32_t edge = sources_.first_edge(run);
      for (const Value value : flow_.reads[op]) {
        const bool overwritten = runs_[run].in_place && value == flow_.overwrites[op];
        if (held_until[value] < 0) held_until[value] = 2 * run - (overwritten ? 1 : 0);
        held_until_[edge++] = held_until[value];
      }
    }
  }

  /// Blends the finish that the given order suggests with the earliest that the critical path allows.
  void prioritise(double urgency, std::int32_t lanes) {
    std::vector<Time> path(runs_.size());
    double work = 0;
    for (RunIndex run = 0; run <= last_; ++run) {
      const Time time = flow_.time[runs_[run].op];
      for (const RunIndex source : sources_[run]) path[run] = std::max(path[run], path[source]);
      path[run] += time;
      for (const RunIndex other : before_[run]) path[run] = std::max(path[run], path[other]);
      work += static_cast<double>(time);
      priorities_.push_back(urgency * static_cast<double>(path[run]) + (1 - urgency) * work / lanes);
    }
  }

  void enqueue(RunIndex run) { pending_.emplace(-dispatcher_.release_time(runs_[run].op), run); }

  /// Lets in the runs that have come within the window.
  void admit() {
    while (last_ >= 0 && placed_[last_] != 0) --last_;
    while (admitted_ > 0 && last_ - admitted_ + 1 < window_) {
      if (waiting_[--admitted_] == 0) enqueue(admitted_);
    }
  }

  void fill_lanes() {
    refused_.clear();
    while (last_ >= 0) {
      for (; !pending_.empty() && -pending_.top().first <= dispatcher_.now(); pending_.pop()) {
        ready_.emplace(priorities_[pending_.top().second], pending_.top().second);
      }
      if (!dispatcher_.lane_free()) break;
      if (ready_.empty() || refused_.size() == kMostRefusals) {
        if (try_place(last_)) continue;
        break;
      }
      const RunIndex run = ready_.top().second;
      ready_.pop();
      if (placed_[run] == 0 && !try_place(run)) refused_.push_back(run);
    }
    for (const RunIndex run : refused_) ready_.emplace(priorities_[run], run);
  }

  bool try_place(RunIndex run) {
    const Op op = runs_[run].op;
    if (dispatcher_.release_time(op) > dispatcher_.now()) return false;
    const auto is_live = [&](Value value) { return live_[value] != 0; };
    MeasuredRun measured = flow_.measure({op, flow_.shares_target(op)}, kept_, is_live);
    if (measured.fresh && !dispatcher_.fits(measured)) measured = flow_.measure({op}, kept_, is_live);
    // The last run may always go alone, which is why the scheduler cannot get stuck.
    const bool fits = dispatcher_.fits(measured) || (run == last_ && dispatcher_.running() == 0);
    if (!fits || (run != last_ && !try_postpone(run))) return false;
    dispatcher_.place(measured);
    flow_.pass(op, [&](Value value, bool live) { live_[value] = live ? 1 : 0; });
    kept_ = measured.before;
    result_.push_back(measured);
    placed_[run] = 1;
    for (const std::int32_t index : {2 * run, 2 * run + 1}) rest_.remove(index);
    for (const RunIndex other : before_[run]) {
      if (--waiting_[other] == 0 && other >= admitted_) enqueue(other);
    }
    admit();
    return true;
  }

  /// Moves the run behind all others not yet placed, if they still fit.
  bool try_postpone(RunIndex run) {
    const Op op = runs_[run].op;
    const auto apply = [&](Bytes sign) {
      Bytes results = 0;
      for (const Value value : flow_.results(op)) results += live_[value] * flow_.size[value];
      rest_.add_after(2 * run + 1, -sign * results);
      std::int32_t edge = sources_.first_edge(run);
      for (const Value value : flow_.reads[op]) {
        const std::int32_t until = std::max(held_until_[edge++], 2 * run + 1);
        if (live_[value] == 0) rest_.add_after(until, sign * flow_.size[value]);
      }
    };
    apply(1);
    if (rest_.max() <= budget_) return true;
    apply(-1);
    return false;
  }

  const Dataflow& flow_;
  Bytes budget_;
  std::int32_t window_;
  std::vector<MeasuredRun> runs_;
  Adjacency sources_;
  Adjacency before_;
  /// For each use, the last index of `rest_` that counts the copy used.
  std::vector<std::int32_t> held_until_;
  std::vector<double> priorities_;
  Dispatcher dispatcher_;
  /// The profile of the runs not yet placed, were they to run in order before all the others.
  SuffixMaxTree rest_;
  /// These are the values that the placed runs need from those, and their bytes.
  std::vector<std::uint8_t> live_;
  Bytes kept_;
  std::vector<std::uint8_t> placed_;
  std::vector<std::int32_t> waiting_;
  /// The last run not yet placed, and the first within the window.
  RunIndex last_;
  RunIndex admitted_;
  /// Runs wait in the first queue by their release time, negated, and then in the second by priority.
  std::priority_queue<std::pair<Time, RunIndex>> pending_;
  std::priority_queue<std::pair<double, RunIndex>> ready_;
  std::vector<RunIndex> refused_;
  FinishOrder result_;
};

}  // namespace

FinishOrder list_schedule(const Dataflow& flow, Limits limits, FinishOrder order, PriorityRule rule) {
  for (Run& run : order) run.fresh = false;
  return ListScheduler(flow, limits, order, rule).run();
}

}  // namespace remat::search::lanes
