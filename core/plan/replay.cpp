#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "remat/events.hpp"
#include "remat/figures.hpp"
#include "remat/plan.hpp"

namespace remat {
namespace {

using Kind = Violation::Kind;

constexpr RunIndex kNoRun = -1;

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

class Replayer {
 public:
  Replayer(const Problem& problem, const Plan& plan)
      : problem_(problem), graph_(problem.graph), plan_(plan), latest_(graph_.size(), kNoRun) {}

  Lifetimes run() && {
    reserve();
    for (RunIndex run = 0; std::cmp_less(run, plan_.ops.size()) && schedule(run); ++run) trace(run);
    finish_until(kMaxValue);
    if (!result_.violation) check_required();
    hold_what_outlasts();
    count_memory();
    group_frees();
    return std::move(lives_);
  }

 private:
  [[nodiscard]] std::string label(OpIndex op) const {
    return std::string(graph_.name(op)) + " (id " + std::to_string(graph_.id(op)) + ")";
  }
  [[nodiscard]] Time end(RunIndex run) const { return result_.start[run] + graph_.time_cost(plan_.ops[run]); }

  void reserve() {
    const std::size_t runs = plan_.ops.size();
    for (auto* column : {&result_.lane, &result_.repeat, &result_.finish_order, &unread_, &lives_.copy_begin,
                         &lives_.read_begin}) {
      column->reserve(runs + 1);
    }
    result_.start.reserve(runs);
    copies_.reserve(runs);
    lives_.copy_begin.push_back(0);
    lives_.read_begin.push_back(0);
  }

  /// Keeps the violation at the earliest run. Returns false, for callers that stop there.
  bool fail(Kind kind, RunIndex run, const std::string& complaint) {
    if (!result_.violation || run < result_.violation->run) {
      const std::string what = kind == Kind::kUnknownOperator ? "" : ", " + label(plan_.ops[run]) + ",";
      result_.violation = {kind, run, "step " + std::to_string(run + 1) + what + " " + complaint};
    }
    return false;
  }

  bool inputs_ready(RunIndex run, Time start) {
    for (const OpIndex input : graph_.inputs(plan_.ops[run])) {
      if (latest_[input] < 0)
        return fail(Kind::kInputNotRun, run, "reads " + label(input) + " before it has run");
      if (end(latest_[input]) > start) {
        return fail(Kind::kInputNotFinished, run,
                    "starts before its input " + label(input) + " has finished");
      }
    }
    return true;
  }

  /// Gives the run its start and lane, unless it cannot be made.
  bool schedule(RunIndex run) {
    const OpIndex op = plan_.ops[run];
    if (op < 0 || op >= graph_.size())
      return fail(Kind::kUnknownOperator, run, "is not an operator of this graph");
    const Time previous_end = run == 0 ? 0 : end(run - 1);
    const Time start = std::cmp_less(run, plan_.starts.size()) ? plan_.starts[run] : previous_end;
    if (start < (run == 0 ? 0 : result_.start[run - 1])) {
      return fail(Kind::kStartsOutOfOrder, run,
                  run == 0 ? "starts before time 0" : "starts before the step above it");
    }
    if (start > kMaxValue - graph_.time_cost(op)) {
      return fail(Kind::kTooLong, run,
                  "ends after time " + std::to_string(kMaxValue) + ", the latest supported");
    }
    if (!inputs_ready(run, start)) return false;
    finish_until(start);
    if (std::cmp_greater_equal(running_.size(), problem_.lanes)) {
      return fail(Kind::kNoFreeLane, run,
                  "starts while every lane is busy (there are " + std::to_string(problem_.lanes) + ")");
    }
    const std::int32_t repeat = latest_[op] < 0 ? 0 : result_.repeat[latest_[op]] + 1;
    if (repeat > 0 && !result_.violation && (graph_.once(op) || !problem_.recompute)) {
      fail(Kind::kRunAgain, run,
           graph_.once(op) ? "runs again but is marked once" : "runs again but recomputation is off");
    }

    if (free_lanes_.empty()) free_lanes_.push(static_cast<std::int32_t>(running_.size()));
    result_.lane.push_back(free_lanes_.top());
    free_lanes_.pop();
    result_.start.push_back(start);
    result_.repeat.push_back(repeat);
    latest_[op] = run;
    running_.emplace(end(run), run);
    return true;
  }

  /// Of a result whose operator has run.
  [[nodiscard]] CopyIndex latest_copy(ResultIndex result) const {
    const OpIndex op = graph_.producer(result);
    return lives_.copy_begin[latest_[op]] + result - graph_.first_result(op);
  }

  /// Notes the copies that the run reads and makes.
  void trace(RunIndex run) {
    const OpIndex op = plan_.ops[run];
    for (const ResultIndex input : graph_.reads(op)) {
      ++unread_[lives_.storage_of(lives_.read.emplace_back(latest_copy(input)))];
    }
    const bool external = !graph_.is_plain() && graph_.marks(op).external;
    for (const ResultIndex result : graph_.results(op)) {
      copies_.push_back({run, result, static_cast<CopyIndex>(copies_.size()), run,
                         external ? Copy::Kind::kExternal : Copy::Kind::kOwn});
      unread_.push_back(0);
    }
    Copy& first = copies_[lives_.copy_begin[run]];
    if (const auto viewed = graph_.view_of(op)) {
      first.kind = Copy::Kind::kView;
      first.shares = lives_.storage_of(latest_copy(*viewed));
    } else if (const auto spent = graph_.inplace_of(op)) {
      // Whether it does take this storage is known only when it starts.
      first.shares = lives_.storage_of(latest_copy(*spent));
    }
    lives_.read_begin.push_back(static_cast<std::int32_t>(lives_.read.size()));
    lives_.copy_begin.push_back(static_cast<CopyIndex>(copies_.size()));
  }

  /// Kept outputs are never freed, nor is what the runs beyond a fault were going to read.
  void hold_what_outlasts() {
    const auto hold = [&](ResultIndex result) {
      if (latest_[graph_.producer(result)] == kNoRun) return;
      const CopyIndex copy = latest_copy(result);
      const CopyIndex storage = lives_.storage_of(copy);
      copies_[copy].freed_by = copies_[storage].freed_by = kNeverFreed;
      ++unread_[storage];
    };
    for (const OpIndex op : std::span(plan_.ops).subspan(result_.size())) {
      if (op < 0 || op >= graph_.size()) continue;
      for (const ResultIndex input : graph_.reads(op)) hold(input);
      latest_[op] = kNoRun;
    }
    for (const ResultIndex output : graph_.outputs()) hold(output);
  }

  void finish_until(Time moment) {
    for (; !running_.empty() && running_.top().first <= moment; running_.pop()) {
      const auto [finish, run] = running_.top();
      result_.finish_order.push_back(run);
      result_.time = std::max(result_.time, finish);
      free_lanes_.push(result_.lane[run]);
    }
  }

  void observe(RunIndex run) {
    if (memory_ > problem_.budget && !std::exchange(over_budget_, true)) {
      fail(Kind::kOverBudget, run, report::overrun(memory_, problem_.budget, graph_.counts_slots()));
    }
    if (memory_ <= result_.peak) return;
    result_.peak = memory_;
    result_.peak_run = run;
  }

  void change(Bytes by) {
    // Only a plan with thousands of huge runs in progress gets here, and it is far over any budget.
    constexpr Bytes kSaturated = Bytes{1} << 62;
    if (memory_ < kSaturated) memory_ += by;
  }

  [[nodiscard]] Bytes bytes(CopyIndex copy) const { return graph_.result_bytes(copies_[copy].result); }
  [[nodiscard]] bool counts_from_start(CopyIndex copy) const {
    return problem_.rule == MemoryRule::kAdditive && copies_[copy].kind != Copy::Kind::kInPlace;
  }

  void start(RunIndex run) {
    const CopyIndex index = lives_.copy_begin[run];
    if (Copy& first = copies_[index]; first.kind == Copy::Kind::kOwn && first.shares != index) {
      if (unread_[first.shares] == 1) {
        first.kind = Copy::Kind::kInPlace;
      } else {
        first.shares = index;
      }
    }
    result_.memory_before[run] = memory_;
    change(graph_.run_mem(plan_.ops[run]));
    for (const CopyIndex copy : lives_.made_by(run)) {
      if (counts_from_start(copy)) change(bytes(copy));
    }
    result_.memory_during[run] = memory_;
    observe(run);
  }

  void finish(RunIndex run) {
    change(-graph_.run_mem(plan_.ops[run]));
    result_.freed_by[run] = run;
    for (const CopyIndex copy : lives_.read_by(run)) {
      const CopyIndex storage = lives_.storage_of(copy);
      for (Copy* used : {&copies_[copy], &copies_[storage]}) {
        if (used->freed_by != kNeverFreed) used->freed_by = run;
        result_.freed_by[used->run] = run;
      }
      if (--unread_[storage] == 0) change(-bytes(storage));
    }
    Bytes unread = 0;
    for (const CopyIndex copy : lives_.made_by(run)) {
      if (!counts_from_start(copy)) change(bytes(copy));
      if (unread_[copy] == 0) unread += bytes(copy);
    }
    result_.memory_after[run] = memory_;
    observe(run);
    change(-unread);
  }

  void count_memory() {
    const RunIndex count = result_.size();
    result_.freed_by.resize(count);
    result_.memory_before.resize(count);
    result_.memory_during.resize(count);
    result_.memory_after.resize(count);
    result_.peak = memory_ = graph_.resident();
    for_each_event(
        graph_, plan_, result_, [&](RunIndex run) { start(run); }, [&](RunIndex run) { finish(run); });
  }

  void group_frees() {
    const RunIndex count = result_.size();
    std::vector<bool> held(count);
    for (const Copy& copy : copies_) {
      if (copy.freed_by != kNeverFreed) continue;
      held[copy.run] = true;
      result_.freed_by[copy.run] = result_.finish_order.back();
    }
    auto& begin = result_.freed_begin;
    begin.assign(count + 1, 0);
    for (RunIndex run = 0; run < count; ++run) begin[result_.freed_by[run]] += held[run] ? 0 : 1;
    std::partial_sum(begin.begin(), begin.end(), begin.begin());
    result_.freed.resize(begin.back());
    for (RunIndex run = count - 1; run >= 0; --run) {
      if (!held[run]) result_.freed[--begin[result_.freed_by[run]]] = run;
    }
  }

  void check_required() {
    std::vector<OpIndex> missing = required_ops(problem_);
    std::erase_if(missing, [&](OpIndex op) { return latest_[op] >= 0; });
    if (missing.empty()) return;
    const std::string others =
        " and " + report::grouped(std::ssize(missing) - 1) + " more required operators never run";
    result_.violation = {Kind::kRequiredNotRun, result_.size(),
                         label(missing[0]) + (missing.size() == 1 ? " is required but never runs" : others)};
  }

  const Problem& problem_;
  const Graph& graph_;
  const Plan& plan_;
  Lifetimes lives_;
  Replay& result_ = lives_.replay;
  std::vector<Copy>& copies_ = lives_.copies;
  std::vector<RunIndex> latest_;
  /// For each copy, how many reads of its storage have yet to finish.
  std::vector<std::int32_t> unread_;
  Bytes memory_ = 0;
  bool over_budget_ = false;
  MinHeap<std::pair<Time, RunIndex>> running_;
  MinHeap<std::int32_t> free_lanes_;
};

}  // namespace

Lifetimes lifetimes(const Problem& problem, const Plan& plan) {
  return Replayer(problem, plan).run();
}

Replay replay(const Problem& problem, const Plan& plan) {
  return lifetimes(problem, plan).replay;
}

}  // namespace remat
