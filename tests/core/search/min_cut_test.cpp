#include "search/mincut/min_cut_plan.hpp"

#include <gtest/gtest.h>

#include "cases.hpp"
#include "generate/tape.hpp"
#include "remat/generate.hpp"
#include "remat/solve.hpp"
#include "search/mincut/backward_plan.hpp"
#include "search/structure/base_order.hpp"

namespace remat::search {
namespace {

Order cut_along(const Timeline& line, Bytes budget, std::int64_t steps) {
  WorkLimit work(steps);
  return origins(line.steps, plan_by_min_cuts(line, {.budget = budget, .max_runs = 100'000}, work));
}

Order cut_file_order(const Instance& instance, Bytes budget, std::int64_t steps = 3'000'000) {
  return cut_along(timeline_of(instance, file_order(instance)), budget, steps);
}

/// Training a recursive network on a random tree with a small batch. The running sums of its shared weights'
/// gradients are larger than its results, and fix the order of the backward pass.
Problem small_batch_tree(int leaves, std::uint64_t seed) {
  using generate::Saves;
  constexpr std::int64_t kState = 1000;
  generate::Tape tape(seed);
  const std::array weights{tape.weight({{6, kState}}), tape.weight({{6, kState}}),
                           tape.weight({{6, kState}})};
  Random random(seed);
  std::vector<generate::Tensor> trees(leaves);
  for (generate::Tensor& leaf : trees) leaf = tape.input("Word", {{kState}});
  while (trees.size() > 1) {
    const auto left = trees.begin() + random.below(static_cast<std::int32_t>(trees.size()) - 1);
    generate::Tensor x = tape.add(left[0], left[1]);
    for (const generate::Weight weight : weights) {
      x = tape.multiply(x, tape.map("Tanh", {tape.linear("Gate", x, {{kState}}, 1, weight)}, Saves::kOutput));
    }
    *trees.erase(left) = x;
  }
  return tape.train(tape.loss(trees.front()));
}

TEST(BackwardPlan, CuttingBackAndRestoringGiveTheStatesItWentThrough) {
  const Instance instance = make_instance(testing::random_problem(1, 60));
  BackwardPlan plan(instance);
  Random random(1);
  while (plan.position() > 0) {
    if (!plan.live_values().empty() && random.chance(0.3))
      plan.write(instance.producer[plan.live_values().back()]);
    plan.advance();
  }
  EXPECT_TRUE(plan.live_values().empty());
  const std::vector entries(plan.entries().begin(), plan.entries().end());
  const Time time = plan.time();
  for (std::size_t size = 0; size < entries.size(); ++size) {
    plan.cut_back(size);
    EXPECT_EQ(plan.live(), entries[size].live);
    plan.restore(std::span(entries).subspan(size), 0);
    EXPECT_EQ(plan.time(), time);
    EXPECT_EQ(plan.live(), 0);
  }
}

TEST(MinCut, PlansOfRandomGraphsReplayAndRunOnceOperatorsOnce) {
  int fitting_by_recomputing = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem =
        testing::random_problem(seed, 1 + static_cast<int>(seed), seed % 5 == 0 ? 0.2 : 0);
    const Instance instance = make_instance(problem);
    const BaseOrder base{static_cast<BaseOrder::Source>(seed / 2 % 4),
                         static_cast<BaseOrder::Sorted>(seed / 8 % 3), 0, 5000, seed};
    const Timeline line = make_timeline(instance, base, file_order(instance), 0);
    const Bytes budget = evaluate(line.steps, file_order(line.steps)).peak * 4 / 5;
    const Order order = cut_along(line, budget, 300'000);
    if (order.empty()) continue;
    const Score score = testing::replayed(problem, instance, order);
    if (score.peak <= budget && score.time > instance.total_time()) ++fitting_by_recomputing;
  }
  EXPECT_GT(fitting_by_recomputing, 75);
}

TEST(MinCut, LeavesAnOrderThatFitsAlone) {
  const Instance instance = make_instance(generate::make("gan", 3));
  EXPECT_EQ(cut_file_order(instance, evaluate(instance, file_order(instance)).peak), file_order(instance));
}

TEST(MinCut, ComesCloseToTheBoundOnARecurrentNetwork) {
  const Problem problem = generate::make("lstm", 60);
  const Instance instance = make_instance(problem);
  const Score score = testing::replayed(problem, instance, cut_file_order(instance, problem.budget));
  EXPECT_LE(score.peak, problem.budget);
  EXPECT_LT(score.time, solve(problem, {.effort = Effort::kQuick}).lower_bound * 1.01);
}

TEST(MinCut, NestsCheckpointsWhenOneLevelDoesNotFit) {
  Problem problem = generate::make("chain", 600);
  problem.budget = file_order_peak(problem.graph, problem.rule) / 30;
  const Instance instance = make_instance(problem);
  const Score score =
      testing::replayed(problem, instance, cut_file_order(instance, problem.budget, 30'000'000));
  EXPECT_LE(score.peak, problem.budget);
  EXPECT_LT(score.time, 2 * instance.total_time());
}

TEST(MinCut, GivesUpWhenItsWorkRunsOut) {
  const Problem problem = generate::make("chain", 300);
  EXPECT_TRUE(cut_file_order(make_instance(problem), problem.budget, 100).empty());
}

TEST(MinCut, FitsATreeWithRunningSumsInAQuarterOfItsPeakHoweverItIsListed) {
  Problem problem = small_batch_tree(100, 1);
  problem.budget = file_order_peak(problem.graph, problem.rule) / 4;
  const Problem shuffled = generate::shuffle(problem, 1);
  const Solution solution = solve(shuffled, {.effort = Effort::kQuick});
  ASSERT_TRUE(solution.has_plan());
  const Instance instance = make_instance(problem);
  const Score as_listed = evaluate(instance, cut_file_order(instance, problem.budget));
  EXPECT_LE(as_listed.peak, problem.budget);
  EXPECT_LT(solution.time, as_listed.time * 1.01);
}

}  // namespace
}  // namespace remat::search
