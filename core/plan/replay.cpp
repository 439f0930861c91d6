#include <algorithm>
#include <functional>
#include <queue>
#include <utility>

#include "plan/memory_counter.hpp"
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
    return std::move(lives_);
  }

 private:
  [[nodiscard]] std::string label(OpIndex op) const {
    return std::string(graph_.name(op)) + " (id " + std::to_string(graph_.id(op)) + ")";
  }

  void reserve() {
    const std::size_t runs = plan_.ops.size();
    for (auto* column :
         {&result_.lane, &result_.repeat, &result_.finish_order, &lives_.copy_begin, &lives_.read_begin}) {
      column->reserve(runs + 1);
    }
    result_.start.reserve(runs);
    result_.finish.reserve(runs);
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
      if (result_.finish[latest_[input]] > start) {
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
    const Time previous_end = run == 0 ? 0 : result_.finish[run - 1];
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
    result_.finish.push_back(start + graph_.time_cost(op));
    result_.repeat.push_back(repeat);
    latest_[op] = run;
    running_.emplace(result_.finish[run], run);
    return true;
  }

  /// The caller must make sure that the result's operator has run.
  [[nodiscard]] CopyIndex latest_copy(ResultIndex result) const {
    const OpIndex op = graph_.producer(result);
    return lives_.copy_begin[latest_[op]] + result - graph_.first_result(op);
  }

  /// Notes the copies that the run reads and makes.
  void trace(RunIndex run) {
    const OpIndex op = plan_.ops[run];
    for (const ResultIndex input : graph_.reads(op)) lives_.read.push_back(latest_copy(input));
    const bool external = !graph_.is_plain() && graph_.marks(op).external;
    for (const ResultIndex result : graph_.results(op)) {
      copies_.push_back({run, result, static_cast<CopyIndex>(copies_.size()), run,
                         external ? Copy::Kind::kExternal : Copy::Kind::kOwn});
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
      copies_[copy].freed_by = copies_[lives_.storage_of(copy)].freed_by = kNeverFreed;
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

  void observe(RunIndex run, Bytes memory) {
    if (memory > problem_.budget && !std::exchange(over_budget_, true)) {
      fail(Kind::kOverBudget, run, report::overrun(memory, problem_.budget, graph_.counts_slots()));
    }
    if (memory <= result_.peak) return;
    result_.peak = memory;
    result_.peak_run = run;
  }

  void start(RunIndex run, MemoryCounter& memory) {
    const MemoryCounter::Footprint footprint = memory.footprint(run, memory.can_work_in_place(run));
    const CopyIndex index = lives_.copy_begin[run];
    if (Copy& first = copies_[index]; footprint.in_place) {
      first.kind = Copy::Kind::kInPlace;
    } else if (first.kind == Copy::Kind::kOwn) {
      first.shares = index;
    }
    for (const CopyIndex copy : lives_.made_by(run)) {
      copies_[copy].counts_from_start = memory.counts_from_start(copy, footprint);
    }
    result_.memory_before[run] = memory.in_use();
    memory.start(footprint);
    result_.memory_during[run] = memory.in_use();
    observe(run, memory.in_use());
  }

  void finish(RunIndex run, MemoryCounter& memory) {
    for (const CopyIndex copy : lives_.read_by(run)) {
      for (Copy* used : {&copies_[copy], &copies_[lives_.storage_of(copy)]}) {
        if (used->freed_by != kNeverFreed) used->freed_by = run;
      }
    }
    const bool in_place = copies_[lives_.copy_begin[run]].kind == Copy::Kind::kInPlace;
    result_.memory_after[run] = memory.finish(memory.footprint(run, in_place));
    result_.memory_left[run] = memory.in_use();
    observe(run, result_.memory_after[run]);
  }

  void count_memory() {
    for (auto* column :
         {&result_.memory_before, &result_.memory_during, &result_.memory_after, &result_.memory_left}) {
      column->resize(result_.size());
    }
    MemoryCounter memory(problem_, plan_.ops, lives_);
    result_.peak = memory.in_use();
    for_each_event(
        result_, [&](RunIndex run) { start(run, memory); }, [&](RunIndex run) { finish(run, memory); });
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
