#include "remat/schedule.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "plan/memory_counter.hpp"

namespace remat {
namespace {

/// Bounds the cost of a start. If the budget is still in doubt after so many finishes, the run waits.
constexpr std::size_t kMostFinishesAhead = 256;

/// Goes forward in time, since the user gives the order of the starts. The search orders finishes.
class ForwardScheduler {
 public:
  /// `lives` must be the replay of `order` on one lane.
  ForwardScheduler(const Problem& problem, const Plan& order, const Lifetimes& lives)
      : problem_(problem),
        graph_(problem.graph),
        plan_(order),
        run_count_(lives.replay.size()),
        finished_(graph_.size()),
        memory_(problem, order.ops, lives) {}

  /// Under kOverlap a finish can raise memory. With `look_ahead`, a run waits until every finish to come
  /// fits.
  Plan run(bool look_ahead) && {
    for (RunIndex run = 0; run < run_count_; ++run) {
      for (const OpIndex input : graph_.inputs(plan_.ops[run])) advance(finished_[input]);
      advance(now_);
      while (!try_start(run, look_ahead)) advance(running_.begin()->finish);
    }
    while (!running_.empty()) advance(running_.begin()->finish);
    plan_.starts.resize(plan_.ops.size(), now_);
    return std::move(plan_);
  }

 private:
  struct Running {
    Time finish = 0;
    MemoryCounter::Footprint footprint;

    bool operator<(const Running& other) const {
      return std::pair(finish, footprint.run) < std::pair(other.finish, other.footprint.run);
    }
    /// Returns the most that its finish can add to the memory in use.
    [[nodiscard]] Bytes growth() const { return std::max<Bytes>(0, footprint.results - footprint.working); }
  };

  void advance(Time moment) {
    for (; !running_.empty() && running_.begin()->finish <= moment; running_.erase(running_.begin())) {
      memory_.finish(running_.begin()->footprint);
      growth_ -= running_.begin()->growth();
    }
    now_ = std::max(now_, moment);
  }

  /// Tells whether the runs in progress would finish within the budget if `added`, which must be among
  /// them, started now. It leaves the count of memory as it was.
  bool finishes_fit(const Running& added) {
    const Bytes before = memory_.in_use();
    memory_.start(added.footprint);
    Bytes growth = growth_ + added.growth();
    bool fits = true;
    tried_.clear();
    for (auto next = running_.begin(); fits && memory_.in_use() + growth > problem_.budget; ++next) {
      fits = memory_.finish(next->footprint) <= problem_.budget && tried_.size() < kMostFinishesAhead;
      tried_.push_back(next->footprint.run);
      growth -= next->growth();
    }
    memory_.rewind(before, tried_);
    return fits;
  }

  /// A run that does not fit even alone runs alone.
  bool try_start(RunIndex run, bool look_ahead) {
    const OpIndex op = plan_.ops[run];
    const Running running{now_ + graph_.time_cost(op),
                          memory_.footprint(run, memory_.can_work_in_place(run))};
    const bool alone = running_.empty();
    const bool fits = memory_.in_use() + running.footprint.working <= problem_.budget;
    if (!alone && (std::ssize(running_) >= problem_.lanes || !fits)) return false;
    running_.insert(running);
    if (!alone && look_ahead && !finishes_fit(running)) {
      running_.erase(running);
      return false;
    }
    memory_.start(running.footprint);
    growth_ += running.growth();
    finished_[op] = running.finish;
    plan_.starts.push_back(now_);
    return true;
  }

  const Problem& problem_;
  const Graph& graph_;
  Plan plan_;
  /// Only this many runs, from the first, can be made.
  RunIndex run_count_;
  /// Each operator's latest run finishes at this time.
  std::vector<Time> finished_;
  std::set<Running> running_;
  /// These are the runs that finishes_fit has finished on trial.
  std::vector<RunIndex> tried_;
  Time now_ = 0;
  MemoryCounter memory_;
  /// Memory can rise by no more than this as the runs in progress finish.
  Bytes growth_ = 0;
};

}  // namespace

Plan schedule(const Problem& problem, std::span<const OpIndex> order) {
  const Plan sequential{.ops = {order.begin(), order.end()}};
  const Lifetimes lives = lifetimes(problem, sequential);
  Plan safe = ForwardScheduler(problem, sequential, lives).run(true);
  if (problem.rule == MemoryRule::kAdditive) return safe;
  // A run that starts later may still finish in time to make room for an earlier one's result.
  Plan eager = ForwardScheduler(problem, sequential, lives).run(false);
  const Replay tried = replay(problem, eager);
  if (tried.violation) return safe;
  const Replay known = replay(problem, safe);
  return known.violation || tried.time < known.time ? eager : safe;
}

}  // namespace remat
