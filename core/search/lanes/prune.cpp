#include "search/lanes/prune.hpp"

#include <utility>

#include "search/lanes/dispatcher.hpp"

namespace remat::search::lanes {
namespace {

class Pruner {
 public:
  Pruner(const Problem& problem, Plan plan, std::int64_t work, Stop stop)
      : problem_(problem),
        flow_(problem),
        plan_(std::move(plan)),
        makespan_(replay(problem, plan_).time),
        work_(work),
        stop_(stop) {}

  Plan run() && {
    for (std::size_t before = 0; std::exchange(before, plan_.ops.size()) != plan_.ops.size();) {
      order_ = finish_order(problem_, plan_);
      sweep([&](RunIndex run) { return order_[run].op; }, [&](Runs runs) { return dispatch_without(runs); });
      if (plan_.ops.size() < before) plan_ = left_justify(problem_, plan_);
      sweep([&](RunIndex run) { return plan_.ops[run]; },
            [&](Runs runs) { return keep_starts_without(runs); });
    }
    return std::move(plan_);
  }

 private:
  /// Ascending.
  using Runs = std::span<const RunIndex>;

  /// Goes from the last run to the first, since the end of a recomputed chain takes the rest of it along.
  /// Ever more runs are tried at once while that succeeds, so that a plan with many to spare takes few tries.
  template <typename OpAt, typename Remove>
  void sweep(const OpAt& op_at, const Remove& remove) {
    const auto repeats_before = [&](RunIndex end) {
      std::vector<bool> has_run(flow_.graph.size());
      std::vector<RunIndex> repeats;
      for (RunIndex run = 0; run < std::min<RunIndex>(end, size()); ++run) {
        if (has_run[op_at(run)]) repeats.push_back(run);
        has_run[op_at(run)] = true;
      }
      return repeats;
    };
    std::vector<RunIndex> repeats = repeats_before(size());
    for (std::size_t count = 1; !repeats.empty() && work_ > 0 && !stop_.requested(); work_ -= size()) {
      count = std::min(count, repeats.size());
      const Runs tried = Runs(repeats).last(count);
      if (remove(tried)) {
        repeats = repeats_before(tried.front());
        count *= 2;
      } else if (count > 1) {
        count /= 2;
      } else {
        repeats.pop_back();
      }
    }
  }

  [[nodiscard]] RunIndex size() const { return static_cast<RunIndex>(plan_.ops.size()); }

  template <typename Item>
  static std::vector<Item> without(std::vector<Item> items, Runs runs) {
    RunIndex kept = runs.front();
    for (RunIndex run = kept; std::cmp_less(run, items.size()); ++run) {
      if (!runs.empty() && run == runs.front()) {
        runs = runs.subspan(1);
      } else {
        items[kept++] = items[run];
      }
    }
    items.resize(kept);
    return items;
  }

  /// A faster plan is not taken, since a search on more lanes might miss it and so end up slower.
  bool dispatch_without(Runs runs) {
    const FinishOrder order = without(order_, runs);
    std::optional<Schedule> placed = dispatch(flow_, {problem_.lanes, problem_.budget}, order);
    if (!placed || placed->makespan != makespan_) return false;
    plan_ = std::move(placed->plan);
    order_.clear();
    for (const Step& step : flow_.measure(order)) order_.push_back(step.run);
    return true;
  }

  /// The dispatcher is careful about memory, so the replay accepts some plans that it would not make.
  bool keep_starts_without(Runs runs) {
    Plan plan{without(plan_.ops, runs), without(plan_.starts, runs)};
    const Replay checked = replay(problem_, plan);
    if (checked.violation || checked.time != makespan_) return false;
    plan_ = std::move(plan);
    return true;
  }

  const Problem& problem_;
  Dataflow flow_;
  Plan plan_;
  /// Of the same runs, while they are being dispatched.
  FinishOrder order_;
  Time makespan_;
  std::int64_t work_;
  Stop stop_;
};

}  // namespace

Plan prune(const Problem& problem, Plan plan, std::int64_t work, Stop stop) {
  if (plan.starts.empty()) plan.starts = replay(problem, plan).start;
  return Pruner(problem, std::move(plan), work, stop).run();
}

}  // namespace remat::search::lanes
