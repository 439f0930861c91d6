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

void Dispatcher::place(const Step& step) {
  peak_ = std::max(peak_, memory_with(step));
  const Time time = flow_.ops[step.run.op].time;
  if (time > 0) enter({now_ + time, step.load, step.run.op, step.in_place});
}

void Dispatcher::enter(const Running& run) {
  const Dataflow::Operator& op = flow_.ops[run.op];
  for (const Value value : flow_.uses[run.op]) waits_[value].read = std::max(waits_[value].read, run.end);
  for (const Value value : flow_.defs[run.op]) {
    waits_[value].replaced = std::max(waits_[value].replaced, run.end);
  }
  if (run.in_place) waits_[op.target].overwritten = run.end;
  if (!flow_.additive && op.made > op.scratch && run.end - op.time == now_) {
    tied_growth_ += op.made - op.scratch;
    tied_longest_ = std::max(tied_longest_, op.time);
  }
  horizon_ = std::max(horizon_, run.end);
  load_ += run.load;
  weights_ += run.weight();
  weighted_ends_ += run.weight() * static_cast<std::uint64_t>(run.end);
  running_.push_back(run);
  std::push_heap(running_.begin(), running_.end(), kEndsLater);
}

std::optional<Schedule> dispatch(const Dataflow& flow, Limits limits, const FinishOrder& order) {
  const std::vector<Step> steps = flow.measure(order);
  Dispatcher dispatcher(flow, limits);
  Schedule schedule;
  std::vector<Time> leads(steps.size());
  for (std::size_t run = steps.size(); run-- > 0;) {
    if (steps[run].excess(limits.budget) > 0) return std::nullopt;
    dispatcher.dispatch(steps[run]);
    leads[run] = dispatcher.now() + flow.ops[steps[run].run.op].time;
    if (leads[run] > kMaxValue) return std::nullopt;
    schedule.lanes_used = std::max(schedule.lanes_used, dispatcher.running());
  }
  schedule.makespan = dispatcher.horizon();
  schedule.peak = dispatcher.peak();
  for (const RunIndex run :
       sorted_indices(steps.size(), [&](RunIndex a, RunIndex b) { return leads[a] > leads[b]; })) {
    schedule.plan.ops.push_back(steps[run].run.op);
    schedule.plan.starts.push_back(schedule.makespan - leads[run]);
  }
  return schedule;
}

Plan left_justify(Problem problem, const Plan& plan) {
  const Replay given = replay(problem, plan);
  problem.budget = given.peak;
  const Plan early = schedule(problem, plan.ops);
  const Replay checked = replay(problem, early);
  return !checked.violation && checked.time == given.time ? early : plan;
}

}  // namespace remat::search::lanes
