#include "remat/solve.hpp"

#include <gtest/gtest.h>

#include "cases.hpp"
#include "remat/generate.hpp"

namespace remat {
namespace {

using testing::at_share;
using testing::expect_valid;
using testing::quick;

TEST(Solve, ProvesTheStatementsExamples) {
  const Solution first = solve(testing::worked1());
  EXPECT_EQ(first.time, 31);
  EXPECT_EQ(first.status, Status::kOptimal);
  EXPECT_EQ(solve(testing::worked2()).time, 95);
}

TEST(Solve, NamesABudgetThatWorksWhenNothingFits) {
  Problem problem = testing::worked1();
  problem.budget = 349;
  const Solution none = solve(problem);
  EXPECT_EQ(none.status, Status::kInfeasible);
  EXPECT_EQ(none.memory_bound.bytes, 350);
  problem.budget = none.working_budget.value_or(0);
  expect_valid(problem, solve(problem));
}

TEST(Solve, RefusesSettingsThatMakeNoSense) {
  EXPECT_THROW((void)solve({.budget = -1}), std::invalid_argument);
  EXPECT_THROW((void)solve({.lanes = 0}), std::invalid_argument);
  EXPECT_THROW((void)solve({.output = 0}), std::invalid_argument);
}

TEST(Solve, HandlesNothingAndNoCosts) {
  EXPECT_EQ(solve({}).status, Status::kOptimal);
  const Problem free{.graph = testing::graph_of({{{}, 0, 0, 0}, {{0}, 0, 0, 0}}), .budget = 0};
  expect_valid(free, solve(free));
}

TEST(Solve, GivesTheSamePlanOnAnyNumberOfThreads) {
  const Problem problem = at_share("lstm", 300, 40);
  EXPECT_EQ(solve(problem, quick(), {.threads = 1}).plan, solve(problem, quick(), {.threads = 3}).plan);
}

TEST(Solve, ReportsEverBetterPlansAndKeepsTheLastOnStop) {
  const Problem problem = at_share("lstm", 400, 40);
  std::atomic<bool> stop = false;
  std::vector<Time> times;
  double share = 0;
  const RunControl control{.stop = &stop, .on_progress = [&](double now) {
                             EXPECT_GE(now, share);
                             share = now;
                           }};
  const Solution solution = solve(problem, {}, control, [&](const Solution& found) {
    times.push_back(found.time);
    stop = times.size() == 2;
  });
  expect_valid(problem, solution);
  ASSERT_EQ(times.size(), 2U);
  EXPECT_LE(times[1], times[0]);
  EXPECT_EQ(solution.time, times[1]);
  EXPECT_LT(share, 0.5);
}

class TrainingShape : public ::testing::TestWithParam<std::string_view> {};

TEST_P(TrainingShape, FitsInHalfItsPeakHoweverItIsListed) {
  const Problem problem = at_share(GetParam(), 300, 50);
  const Problem shuffled = generate::shuffle(problem, 7);
  const Solution plain = solve(problem, quick());
  const Solution other = solve(shuffled, quick());
  expect_valid(problem, plain);
  expect_valid(shuffled, other);
  EXPECT_NEAR(static_cast<double>(other.time) / static_cast<double>(plain.time), 1, 0.02);
}

INSTANTIATE_TEST_SUITE_P(Solve, TrainingShape,
                         ::testing::Values("densenet", "unet", "lstm", "tree-lstm", "gan"));

TEST(Solve, PlansATreeWithinAPercentHoweverItIsListed) {
  const Problem problem = at_share("tree-lstm", 1200, 30);
  const auto time = static_cast<double>(solve(problem, quick()).time);
  EXPECT_NEAR(static_cast<double>(solve(generate::shuffle(problem, 1), quick()).time), time, 0.01 * time);
}

TEST(MinMemory, NeedsASlotMoreWithoutRecomputation) {
  Problem problem = generate::make("slots17", 1);
  EXPECT_EQ(min_memory(problem).peak, 4);
  problem.recompute = false;
  const Solution plain = min_memory(problem);
  EXPECT_EQ(plain.peak, 5);
  EXPECT_EQ(plain.status, Status::kOptimal);
}

TEST(MinMemory, GivesABudgetThatSolveMeets) {
  Problem problem = generate::make("layered", 120);
  problem.budget = min_memory(problem, quick()).peak;
  expect_valid(problem, solve(problem, quick()));
}

TEST(Sweep, NeverShowsAWorseTimeForMoreMemory) {
  Problem problem = generate::make("chain", 12);
  const std::vector<SweepPoint> points = sweep(problem, {}, quick());
  ASSERT_GE(points.size(), 8U);
  for (std::size_t i = 0; i < points.size(); ++i) {
    problem.budget = points[i].budget;
    expect_valid(problem, points[i].solution);
    if (i == 0) continue;
    EXPECT_GT(points[i].budget, points[i - 1].budget);
    EXPECT_LE(points[i].solution.time, points[i - 1].solution.time);
  }
  EXPECT_LT(points.back().solution.time, points.front().solution.time);
}

TEST(Sweep, KeepsBudgetsThatHaveNoPlan) {
  const std::vector<Bytes> budgets{400, 100, 350};
  const std::vector<SweepPoint> points = sweep(testing::worked1(), budgets);
  ASSERT_EQ(points.size(), 3U);
  EXPECT_EQ(points[0].solution.status, Status::kInfeasible);
  EXPECT_EQ(points[1].solution.time, 31);
  EXPECT_EQ(points[2].solution.time, 26);
}

}  // namespace
}  // namespace remat
