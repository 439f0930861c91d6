#include "remat/solve.hpp"

#include <gtest/gtest.h>

#include "lanes/cases.hpp"
#include "lanes/exhaustive.hpp"

namespace remat::search::lanes {
namespace {

using testing::graph_of;

constexpr SearchOptions kQuick{Effort::kQuick};
const RunControl kOneThread{.threads = 1};

/// Large and tight enough that the search seldom finds the optimum, so that luck would show.
Problem hard_problem(std::uint64_t seed) {
  Problem problem = seed % 2 == 0 ? random_case(seed, 40).problem : Problem{testing::random_graph(seed, 40)};
  problem.budget = file_order_peak(problem.graph, problem.rule);
  return problem;
}

TEST(SolveOnLanes, IsNeverSlowerOnMoreLanes) {
  for (std::uint64_t seed = 0; seed < 2; ++seed) {
    Problem problem = hard_problem(seed);
    Time least = kMaxValue;
    for (const std::int32_t lanes : {1, 2, 3, 4, 5, 9, 12, kUnlimitedLanes}) {
      SCOPED_TRACE(std::to_string(seed) + " on " + std::to_string(lanes));
      problem.lanes = lanes;
      const Solution solution = solve(problem, kQuick, kOneThread);
      ASSERT_FALSE(replay(problem, solution.plan).violation);
      EXPECT_LE(solution.lower_bound, solution.time);
      EXPECT_LE(solution.time, std::exchange(least, solution.time));
    }
  }
}

TEST(SolveOnLanes, UnderOverlapStartsARunBeforeThereIsRoomForItsResult) {
  EXPECT_EQ(testing::least_makespan(handover()), 16);
  EXPECT_EQ(solve(handover(), kQuick).time, 16);
}

TEST(SolveOnLanes, RecomputesOnAnIdleLaneToMakeRoom) {
  // Keeping A for F would leave no room to run C beside D. It can be made again while E runs.
  std::vector<testing::Row> rows{{{}, 0, 50, 1},   {{0}, 0, 1, 1},    {{1}, 40, 1, 20},
                                 {{1}, 40, 1, 20}, {{2, 3}, 0, 1, 5}, {{0, 4}, 0, 1, 1}};
  const Solution solution = solve({.graph = graph_of(rows), .budget = 100, .lanes = 2});
  EXPECT_EQ(solution.time, 28);
  EXPECT_EQ(solution.status, Status::kOptimal);
  rows[0].once = true;
  EXPECT_EQ(solve({.graph = graph_of(rows), .budget = 100, .lanes = 2}).time, 48);
}

TEST(SolveOnLanes, TakesTheLeastPeakAmongEqualTimes) {
  // The short operators have time to run one after another beside the long one.
  const testing::Row brief{{}, 100, 0, 2};
  const Graph graph = graph_of({{{}, 10, 0, 10}, brief, brief, brief, brief});
  const Solution solution = solve({.graph = graph, .lanes = kUnlimitedLanes});
  EXPECT_EQ(solution.time, 10);
  EXPECT_EQ(solution.peak, 110);
}

TEST(SolveOnLanes, LowersThePeakEvenWhenTheBoundIsNotMet) {
  // Two of the three long operators must share a lane, so the large ones need never overlap.
  const testing::Row lengthy{{}, 1, 0, 10};
  const testing::Row large{{}, 100, 0, 1};
  const Solution solution = solve({.graph = graph_of({large, large, lengthy, lengthy, lengthy}), .lanes = 2});
  EXPECT_EQ(solution.time, 20);
  EXPECT_EQ(solution.peak, 101);
}

TEST(SolveOnLanes, GivesTheSamePlanOnAnyThreads) {
  Case made = random_case(3, 60);
  made.problem.lanes = 3;
  EXPECT_EQ(solve(made.problem, kQuick, kOneThread).plan, solve(made.problem, kQuick, {.threads = 3}).plan);
}

TEST(SolveOnLanes, KeepsNoRecomputationThatItCanDoWithout) {
  int recomputations = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Problem problem = hard_problem(seed);
    problem.lanes = 2 + static_cast<std::int32_t>(seed % 3);
    const Solution solution = solve(problem, kQuick, kOneThread);
    const Replay whole = replay(problem, solution.plan);
    for (RunIndex run = 0; run < whole.size(); ++run) {
      if (whole.repeat[run] == 0) continue;
      ++recomputations;
      Plan fewer{solution.plan.ops, whole.start};
      fewer.ops.erase(fewer.ops.begin() + run);
      fewer.starts.erase(fewer.starts.begin() + run);
      EXPECT_TRUE(replay(problem, fewer).violation) << "seed " << seed << ", run " << run;
    }
  }
  EXPECT_GT(recomputations, 0);
}

TEST(SolveOnLanes, DoesNotRecomputeOnAnIdleLaneOnlyToLowerThePeak) {
  // Making A again beside the long operator would take the peak from 90 to about 50.
  const Graph graph =
      graph_of({{{}, 0, 50, 1}, {{0}, 0, 1, 1}, {{1}, 38, 1, 20}, {{2}, 0, 1, 5}, {{0, 3}, 0, 1, 1}});
  const Solution solution = solve({.graph = graph, .budget = 100, .lanes = 2});
  EXPECT_EQ(solution.time, 28);
  EXPECT_EQ(solution.plan.ops.size(), 5);
}

}  // namespace
}  // namespace remat::search::lanes
