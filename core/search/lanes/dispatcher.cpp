#include "search/lanes/dispatcher.hpp"

#include "graph/sort.hpp"
#include "remat/schedule.hpp"

namespace remat::search::lanes {
namespace {

constexpr Time kClockLimit = Time{1} << 61;
constexpr auto kEndsLater = [](const auto& a, const auto& b) { return a.end > b.end; };

}  // namespace

void Dispatcher::restart(Bytes budget) {
  if (horizon_ > kClockLimit) {
    std::ranges::fill(waits_, Waits{});
    horizon_ = 0;
  }
  limits_.budget = budget;
  now_ = horizon_;
  running_.clear();
  peak_ = load_ = tied_growth_ = tied_longest_ = 0;
  weights_ = weighted_ends_ = 0;
}

void Dispatcher::resume(const Dispatcher& other) {
  restart(other.limits_.budget);
  for (Running run : other.running_) {
    run.end += now_ - other.now_;
    enter(run);
  }
}

void Dispatcher::advance(Time moment) {
  if (moment <= now_) return;
  now_ = moment;
  tied_growth_ = tied_longest_ = 0;
  for (; !running_.empty() && running_.front().end <= now_; running_.pop_back()) {
    const Running& run = running_.front();
    load_ -= run.load;
    weights_ -= run.weight();
    weighted_ends_ -= run.weight() * static_cast<std::uint64_t>(run.end);
    std::pop_heap(running_.begin(), running_.end(), kEndsLater);
  }
}

void Dispatcher::place(const MeasuredRun& run) {
  peak_ = std::max(peak_, memory_with(run));
  const Time time = flow_.time[run.op];
  if (time > 0) enter({now_ + time, run.load(), run.op, run.in_place});
}

void Dispatcher::enter(const Running& run) {
  for (const Value value : flow_.reads[run.op]) waits_[value].read = std::max(waits_[value].read, run.end);
  for (const Value value : flow_.results(run.op)) {
    waits_[value].replaced = std::max(waits_[value].replaced, run.end);
  }
  if (run.in_place) waits_[flow_.overwrites[run.op]].overwritten = run.end;
  const Bytes growth = flow_.made[run.op] - flow_.step_mem[run.op];
  if (growth > 0 && run.end - flow_.time[run.op] == now_) {
    tied_growth_ += growth;
    tied_longest_ = std::max(tied_longest_, flow_.time[run.op]);
  }
  horizon_ = std::max(horizon_, run.end);
  load_ += run.load;
  weights_ += run.weight();
  weighted_ends_ += run.weight() * static_cast<std::uint64_t>(run.end);
  running_.push_back(run);
  std::push_heap(running_.begin(), running_.end(), kEndsLater);
}

std::optional<Timetable> dispatch(const Dataflow& flow, Limits limits, const FinishOrder& order) {
  const std::vector<MeasuredRun> runs = flow.measure(order);
  Dispatcher dispatcher(flow, limits);
  Timetable timetable;
  std::vector<Time> leads(runs.size());
  for (std::size_t run = runs.size(); run-- > 0;) {
    if (runs[run].excess(limits.budget) > 0) return std::nullopt;
    dispatcher.dispatch(runs[run]);
    leads[run] = dispatcher.now() + flow.time[runs[run].op];
    if (leads[run] > kMaxValue) return std::nullopt;
    timetable.lanes_used = std::max(timetable.lanes_used, dispatcher.running());
  }
  timetable.makespan = dispatcher.horizon();
  timetable.peak = dispatcher.peak();
  for (const RunIndex run :
       sorted_indices(runs.size(), [&](RunIndex a, RunIndex b) { return leads[a] > leads[b]; })) {
    timetable.plan.ops.push_back(flow.origin[runs[run].op]);
    timetable.plan.starts.push_back(timetable.makespan - leads[run]);
  }
  return timetable;
}

Plan left_justify(Problem problem, const Plan& plan) {
  const Replay given = replay(problem, plan);
  problem.budget = given.peak;
  const Plan early = schedule(problem, plan.ops);
  const Replay checked = replay(problem, early);
  return !checked.violation && checked.time == given.time ? early : plan;
}

}  // namespace remat::search::lanes
