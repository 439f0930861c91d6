#include <array>
#include <cmath>
#include <utility>

#include "graph/random.hpp"
#include "search/mincut/min_cut_plan.hpp"
#include "search/recipe_phase.hpp"
#include "search/structure/base_order.hpp"

namespace remat::search {
namespace {

using Source = BaseOrder::Source;
using Sorted = BaseOrder::Sorted;

/// Those that are most often best come first, as do the horizons.
constexpr std::array<BaseOrder, 6> kRecipes{{{Source::kGiven, Sorted::kNeither, 1},
                                             {Source::kLongestPaths, Sorted::kForward, 2},
                                             {Source::kSpine, Sorted::kForward, 4},
                                             {Source::kFile, Sorted::kNeither, 1},
                                             {Source::kLongestPaths, Sorted::kNeither, 1},
                                             {Source::kGiven, Sorted::kForward, 2}}};
constexpr std::size_t kQuickRecipes = 4;
constexpr std::array<double, 3> kHorizons{0.02, 0.3, 0.005};
/// One horizon takes about half of this for each operator. A task may always try that one.
constexpr std::int64_t kLeastWorkPerOp = 600;
/// A tight budget takes nested cuts, whose work is more than linear. This much more suffices on real
/// networks.
constexpr std::int64_t kNestingWork = 3'000'000;
/// At normal effort, this is enough for all horizons, and as much again untangles the passes. The caps keep a
/// task to about a second.
constexpr std::int64_t kWorkPerOp = 4'000;
constexpr std::int64_t kMaxTaskWork = 200'000'000;
constexpr std::int64_t kMaxUntangleWork = 30'000'000;
/// This caps the work of all recipes together.
constexpr std::int64_t kPhaseWork = 600'000'000;
/// A search for the least peak tries so many budgets, of which so many may take all of a task's work.
constexpr int kProbes = 6;
constexpr int kFailedProbes = 3;
/// The first of those budgets is above the bound by this part of it.
constexpr Bytes kFirstProbePart = 600;
/// A peak that is above the bound by this part of it is far from it.
constexpr Bytes kFarPart = 20;

class MinCutPhase final : public RecipePhase {
 public:
  MinCutPhase(const Request& request, Effort effort)
      : RecipePhase(request, effort, {kQuickRecipes, kRecipes.size()}) {}

 private:
  [[nodiscard]] bool goes_on(const Findings& findings, std::int64_t tried) const override {
    return affords(findings, tried, 2 * kLeastWorkPerOp * request_.instance.count(), kPhaseWork);
  }

  [[nodiscard]] Outcome follow(const Task& task, Stop stop) const override {
    const std::int64_t count = request_.instance.count();
    BaseOrder base = kRecipes.at(task.recipe);
    base.work = scale_work(effort_, std::min(kWorkPerOp * count, kMaxUntangleWork));
    base.seed = mix(request_.options.seed, task.recipe);
    const bool for_time = request_.goal == Goal::kLeastTime;
    const Timeline line =
        make_timeline(request_.instance, base, task.plain, for_time ? request_.room() : task.least_room);
    const std::int64_t work =
        std::max(scale_work(effort_, std::min(kWorkPerOp * count, kMaxTaskWork)), kLeastWorkPerOp * count);
    return {origins(line.steps, for_time ? fastest(line, task, WorkLimit(work + kNestingWork, stop))
                                         : leanest(line, task, work, stop))};
  }

  [[nodiscard]] Order fastest(const Timeline& line, const Task& task, WorkLimit work) const {
    const Bytes budget = request_.room();
    Candidate best;
    for (const double horizon : kHorizons) {
      Order order = plan_by_min_cuts(line, {budget, horizon, request_.max_runs(), task.best_time}, work);
      const Score score = evaluate(line.steps, order);
      if (!order.empty() &&
          (best.order.empty() || score.rank_within(budget) < best.score.rank_within(budget))) {
        best = {std::move(order), score};
      }
      if (work.left() < kLeastWorkPerOp / 2 * line.size() + kNestingWork) break;
    }
    return best.order;
  }

  /// Returns no order unless it gets below the least peak so far.
  [[nodiscard]] Order leanest(const Timeline& line, const Task& task, std::int64_t probe_work,
                              Stop stop) const {
    // Where the bound is far off, the first probe misses it, but with enough work it nests as deep as can be.
    const bool is_far = task.enough_room - task.least_room > task.least_room / kFarPart;
    const std::int64_t nesting_work = is_far ? 2 * kNestingWork : 0;
    WorkLimit work(kFailedProbes * probe_work + nesting_work, stop);
    // The answer is mostly near the bound, so the distance from there is bisected on a logarithmic scale.
    const Bytes floor = task.least_room;
    Bytes too_little = 0;
    Bytes enough = task.enough_room - floor;
    Order best;
    Bytes extra = floor / kFirstProbePart;
    for (int probe = 0; probe < kProbes && extra < enough - enough / 8 && !work.exhausted(); ++probe) {
      WorkLimit for_probe = work.part(probe_work + (probe == 0 ? nesting_work : 0));
      Order order =
          plan_by_min_cuts(line, {floor + extra, kHorizons.front(), request_.max_runs()}, for_probe);
      const Bytes reached = order.empty() ? enough : evaluate(line.steps, order).peak - floor;
      if (reached < enough) {
        enough = reached;
        best = std::move(order);
      }
      if (reached > extra) too_little = extra + 1;
      if (too_little == 0) break;
      extra = static_cast<Bytes>(std::sqrt(static_cast<double>(too_little) * static_cast<double>(enough)));
    }
    return best;
  }
};

}  // namespace

std::unique_ptr<Phase> make_min_cut_phase(const Request& request, Effort effort) {
  return std::make_unique<MinCutPhase>(request, effort);
}

}  // namespace remat::search
