#include <gtest/gtest.h>

#include <sstream>

#include "cases.hpp"
#include "search/phase.hpp"

namespace remat {
namespace {

using testing::expect_valid;
using testing::quick;

/// Too large to prove and tight enough that the search seldom finds the optimum, so that luck would show.
Problem tight_problem(std::uint64_t seed) {
  Problem problem =
      seed % 2 == 0 ? testing::random_storage_problem(seed, 45) : testing::random_problem(seed, 45);
  problem.budget = file_order_peak(problem.graph, problem.rule) * 7 / 10;
  return problem;
}

TEST(Effort, MoreNeverGivesASlowerPlan) {
  int compared = 0;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Problem problem = tight_problem(seed);
    const Solution lesser = solve(problem, {.effort = Effort::kQuick, .seed = seed});
    if (!lesser.has_plan()) continue;
    const Solution greater = solve(problem, {.effort = Effort::kNormal, .seed = seed});
    expect_valid(problem, greater);
    EXPECT_LE(std::pair(greater.time, greater.peak), std::pair(lesser.time, lesser.peak)) << seed;
    EXPECT_GE(greater.lower_bound, lesser.lower_bound) << seed;
    ++compared;
  }
  EXPECT_GE(compared, 3);
}

TEST(Effort, MoreBeginsWithEveryPlanThatLessFinds) {
  for (const std::int32_t lanes : {1, 3}) {
    Problem problem = testing::at_share("lstm", 200, 40);
    problem.lanes = lanes;
    std::vector<Plan> expected;
    (void)solve(problem, quick(), {}, [&](const Solution& found) { expected.push_back(found.plan); });
    ASSERT_GT(expected.size(), 2U);
    std::vector<Plan> plans;
    std::atomic<bool> stop = false;
    (void)solve(problem, {.effort = Effort::kThorough}, {.stop = &stop}, [&](const Solution& found) {
      if (!stop) plans.push_back(found.plan);
      stop = plans.size() == expected.size();
    });
    EXPECT_EQ(plans, expected) << lanes;
  }
}

TEST(Gap, EndsTheSearchAtTheFirstPlanThatIsCloseEnough) {
  std::vector<double> gaps;
  const Solution solution =
      solve(testing::at_share("unet", 300, 35), {.gap = 10}, {}, [&](const Solution& found) {
        if (found.has_plan())
          gaps.push_back(100 -
                         100 * static_cast<double>(found.lower_bound) / static_cast<double>(found.time));
      });
  ASSERT_FALSE(gaps.empty());
  EXPECT_LE(gaps.back(), 10);
  EXPECT_EQ(std::ranges::count_if(gaps, [](double gap) { return gap <= 10; }), 1);
  EXPECT_EQ(solution.status, Status::kFeasible);
  EXPECT_FALSE(solution.stopped);
}

TEST(TimeLimit, MarksTheResultAsStopped) {
  const Problem problem = testing::at_share("unet", 300, 100);
  const Solution solution = solve(problem, {}, {.time_limit = 0});
  expect_valid(problem, solution);
  EXPECT_TRUE(solution.stopped);
}

TEST(Start, IsNeverReplacedByAWorsePlan) {
  int given = 0;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const Problem problem = tight_problem(seed);
    const Solution good = solve(problem, quick());
    if (!good.has_plan()) continue;
    const Solution solution =
        solve(problem, {.effort = Effort::kQuick, .start = good.plan, .skip = {"exact", "anneal"}});
    expect_valid(problem, solution);
    EXPECT_LE(std::pair(solution.time, solution.peak), std::pair(good.time, good.peak)) << seed;
    given += solution.phase == "start" ? 1 : 0;
  }
  EXPECT_GE(given, 3);
}

TEST(Start, MayBeOverTheBudget) {
  const Problem problem = testing::worked1();
  EXPECT_EQ(solve(problem, {.start = Plan{.ops = required_ops(problem)}}).time, 31);
}

TEST(Skip, LeavesAValidPlanFromAnotherPhase) {
  const Problem problem = testing::at_share("resnet", 150, 50);
  std::istringstream names(technique_names(" "));
  for (std::string name; names >> name;) {
    const Solution solution = solve(problem, {.effort = Effort::kQuick, .skip = {name}});
    expect_valid(problem, solution);
    EXPECT_NE(solution.phase, name);
  }
}

}  // namespace
}  // namespace remat
