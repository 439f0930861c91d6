#include "search/chain/planner.hpp"
#include "search/phase.hpp"

#include <gtest/gtest.h>

#include "chain/fixtures.hpp"
#include "search/structure/base_order.hpp"

namespace remat::search {
namespace {

/// The phase with only the ordering before it.
SearchOptions chains_only(Effort effort = Effort::kQuick) {
  return {.effort = effort,
          .skip = {"tiling", "min-cut", "bounds", "exact", "least-peak", "windows", "anneal", "lanes"}};
}

Problem within(Problem problem, int percent) {
  problem.budget = peak_of(timeline_for(make_instance(problem))) / 100 * percent;
  return problem;
}

double time_ratio(const Problem& problem, Effort effort = Effort::kQuick) {
  const Solution solution = solve(problem, chains_only(effort));
  EXPECT_EQ(solution.status, Status::kFeasible);
  return static_cast<double>(solution.time) / static_cast<double>(make_instance(problem).total_time());
}

TEST(ChainPlanner, PlansOfRandomGraphsReplayAndRunOnceOperatorsOnce) {
  for (int seed = 1; seed <= 300; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem{.graph = testing::random_graph(seed, seed, seed % 3 * 0.1),
                          .rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
    const Instance instance = make_instance(problem);
    const Timeline line =
        seed % 5 == 0 ? timeline_of(instance, file_order(instance)) : timeline_for(instance);
    const Bytes peak = peak_of(line);
    const ChainSettings settings{.budget = peak * (seed % 7 + 3) / 10,
                                 .known_peak = peak,
                                 .max_runs = 10'000,
                                 .grain = 1 + seed % 11,
                                 .work = 100'000};
    const Order order = origins(line.steps, plan_as_chains(line, settings).order);
    const Replay checked = replay(problem, to_plan(problem, instance, order));
    ASSERT_FALSE(checked.violation) << checked.violation->message;
    EXPECT_LE(checked.peak, peak);
  }
}

TEST(ChainPlanner, CopesWithTheLargestAndSmallestValues) {
  for (const Bytes scale : {Bytes{0}, Bytes{1}, kMaxValue / 4000}) {
    std::vector<testing::Row> rows;
    add_stack(rows, {.layers = 40});
    for (testing::Row& row : rows) {
      row.output_mem = row.output_mem / 1000 * std::max<Bytes>(scale, 1);
      row.time_cost = row.time_cost / 100 * scale;
    }
    const Instance instance = make_instance({.graph = testing::graph_of(rows)});
    const Timeline line = timeline_for(instance);
    const Bytes budget = peak_of(line) / 4;
    const Order order =
        plan_as_chains(line, {.budget = budget, .max_runs = kAnyLength, .work = 100'000}).order;
    EXPECT_LE(evaluate(line.steps, order).peak, budget) << scale;
  }
}

TEST(ChainPlanner, SortedPassesAreValid) {
  for (int seed = 1; seed <= 100; ++seed) {
    const Problem problem{.graph = testing::random_graph(seed, 3 * seed)};
    const Instance instance = make_instance(problem);
    for (const auto sorted : {BaseOrder::Sorted::kBackward, BaseOrder::Sorted::kForward}) {
      const Timeline line = make_timeline(instance, {BaseOrder::Source::kLongestPaths, sorted}, {}, 0);
      const Order order = origins(line.steps, file_order(line.steps));
      EXPECT_EQ(std::ssize(order), instance.count());
      EXPECT_FALSE(replay(problem, to_plan(problem, instance, order)).violation);
    }
  }
}

TEST(ChainPhase, DropsTheCheapestResultsFirst) {
  // The activation is a fifth of what a layer saves, and 60 of its 5,990 in time.
  EXPECT_LT(time_ratio(within(stacks({.layers = 500}), 80)), 1.01);
}

TEST(ChainPhase, NestsCheckpointsWhenEvenTheLayersInputsDoNotFit) {
  // The inputs alone are 5.5%. Two more forward passes would take 1.94 times as long.
  EXPECT_LT(time_ratio(within(stacks({.layers = 2000}), 1)), 1.94);
}

TEST(ChainPhase, PlansEachOfSeveralPiecesAsIfItWereAlone) {
  const Stack stack{.layers = 30, .weight_gradients = true};
  EXPECT_NEAR(time_ratio(within(stacks(stack, 8), 40)), time_ratio(within(stacks(stack), 40)), 0.005);
}

TEST(ChainPhase, MeetsTightBudgetsOfNetworksHoweverTheyAreListed) {
  for (const std::string_view name : {"chain", "attention", "resnet", "unet", "gan", "lstm", "tree-lstm"}) {
    SCOPED_TRACE(name);
    const Problem problem = within(generated(name, 1200), 30);
    // A tree's own listing is a better order than any that quick effort finds from its edges.
    const Effort effort = name == "tree-lstm" ? Effort::kNormal : Effort::kQuick;
    const double ratio = time_ratio(problem, effort);
    EXPECT_LT(ratio, 1.33);
    EXPECT_NEAR(time_ratio(generate::shuffle(problem, 1), effort), ratio, 0.01 * ratio);
  }
}

TEST(ChainPhase, RecomputesAroundOnceOperators) {
  std::vector<testing::Row> rows;
  add_stack(rows, {.layers = 100});
  for (std::size_t op = 1; op < rows.size(); op += 8) rows[op].once = true;
  // Concluding replays the plan, and throws if one of them runs twice.
  EXPECT_GT(time_ratio(within({.graph = testing::graph_of(rows)}, 20)), 1);
}

TEST(ChainPhase, FindsAPeakNearOneLayersOwn) {
  const Problem problem = stacks({.layers = 200});
  const Solution solution = min_memory(problem, chains_only());
  EXPECT_LE(solution.peak, 46'000);
}

TEST(ChainPhase, OffersItsLeanestPlanWhenTheBudgetIsOutOfReach) {
  Problem problem = stacks({.layers = 50});
  problem.budget = 1000;
  const Solution solution = solve(problem, chains_only());
  EXPECT_EQ(solution.status, Status::kUnknown);
  EXPECT_LE(solution.working_budget, 46'000);
}

TEST(ChainPlanner, SaysWhenOnlyTheCapOnRunsStandsInTheWay) {
  const Timeline line = timeline_for(make_instance(stacks({.layers = 100})));
  ChainSettings settings{.budget = 50'000, .max_runs = kAnyLength, .work = 100'000};
  const ChainOutcome uncapped = plan_as_chains(line, settings);
  EXPECT_LE(evaluate(line.steps, uncapped.order).peak, settings.budget);
  EXPECT_FALSE(uncapped.met_run_cap);
  settings.max_runs = uncapped.order.size() / 2;
  EXPECT_TRUE(plan_as_chains(line, settings).met_run_cap);
}

TEST(ChainPhase, HasNoTasksWhenAnOrderFitsOrNothingMayRunTwice) {
  Problem forbidden = within(stacks({.layers = 10}), 50);
  forbidden.recompute = false;
  for (const Problem& problem : {stacks({.layers = 10}), forbidden}) {
    const Request request{problem, make_instance(problem)};
    EXPECT_TRUE(make_chain_phase(request, Effort::kQuick)->next_round(Findings(request)).empty());
  }
}

}  // namespace
}  // namespace remat::search
