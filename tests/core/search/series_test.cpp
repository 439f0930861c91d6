#include <gtest/gtest.h>

#include <algorithm>

#include "cases.hpp"
#include "remat/generate.hpp"
#include "search/series/advice_job.hpp"
#include "search/series/least_memory_job.hpp"
#include "search/series/sweep_job.hpp"

namespace remat {
namespace {

using testing::quick;
using testing::reversal;

/// One operator reads the results of `width` others, each of which needs much scratch memory.
Problem fan(int width) {
  GraphBuilder builder;
  Operator sum{.id = width, .output_mem = 1, .time_cost = 1};
  for (OpId id = 0; id < width; ++id) {
    builder.add({.id = id, .run_mem = 99, .output_mem = 1, .time_cost = 10});
    sum.inputs.push_back(id);
  }
  builder.add(sum);
  return {.graph = builder.build()};
}

/// Runs a job as a browser does, with every task on a twin.
void run_on_twin(Job& leader, const Job& twin) {
  for (auto tasks = leader.next_round(); !tasks.empty(); tasks = leader.next_round()) {
    for (Message& task : tasks) task = twin.run(task, {});
    leader.absorb(tasks);
  }
}

SweepPoint point(Bytes budget, Time time, Bytes peak, Time lower_bound) {
  const auto mark = static_cast<OpIndex>(time);
  return {budget, {Status::kFeasible, {.ops = {mark}}, time, peak, lower_bound}};
}

TEST(MergePoints, GivesEachBudgetTheBestPlanAndBoundThatHoldForIt) {
  const std::vector<SweepPoint> curve =
      merge_points({point(30, 12, 18, 12), point(10, 50, 10, 5), point(20, 40, 20, 5), point(10, 45, 10, 20),
                    point(40, 13, 40, 3)});
  ASSERT_EQ(curve.size(), 4U);
  const std::vector<Time> times{45, 12, 12, 12};
  const std::vector<Time> bounds{20, 12, 12, 3};
  for (std::size_t i = 0; i < curve.size(); ++i) {
    const Solution& solution = curve[i].solution;
    EXPECT_EQ(curve[i].budget, 10 * static_cast<Bytes>(i + 1));
    EXPECT_EQ(solution.time, times[i]);
    EXPECT_EQ(solution.plan.ops.at(0), times[i]);
    EXPECT_EQ(solution.lower_bound, bounds[i]);
    EXPECT_EQ(solution.status, times[i] == bounds[i] ? Status::kOptimal : Status::kFeasible);
  }
}

TEST(MergePoints, CarriesProofsDownAndPlansUp) {
  const std::vector<SweepPoint> curve = merge_points({{5, {}},
                                                      {6, {.status = Status::kInfeasible}},
                                                      {7, {}},
                                                      {9, {.working_budget = 30}},
                                                      point(10, 4, 8, 1)});
  EXPECT_EQ(curve[0].solution.status, Status::kInfeasible);
  EXPECT_EQ(curve[2].solution.status, Status::kUnknown);
  EXPECT_EQ(curve[2].solution.working_budget, 8);
  EXPECT_EQ(curve[3].solution.time, 4);
  EXPECT_FALSE(curve[3].solution.working_budget);
}

TEST(Sweep, PutsItsPointsWhereTheCurveBends) {
  const std::vector<SweepPoint> points = sweep(reversal(150), {}, quick());
  EXPECT_EQ(points.size(), 12U);
  EXPECT_EQ(points.back().solution.time, 300);
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (points[i].budget == points[i - 1].budget + 1) continue;
    EXPECT_LT(2 * points[i - 1].solution.time, 3 * points[i].solution.time) << points[i].budget;
  }
}

TEST(Sweep, SpendsFewPointsOnAStair) {
  const std::vector<SweepPoint> points = sweep(testing::worked1());
  EXPECT_LE(points.size(), 4U);
  EXPECT_EQ(points.end()[-2].budget, 399);
  EXPECT_EQ(points.end()[-2].solution.time, 31);
  EXPECT_EQ(points.back().solution.time, 26);
}

TEST(Sweep, ReachesThePeakOfTheFastestPlanOnTheLanes) {
  Problem problem = fan(8);
  problem.lanes = 8;
  const std::vector<SweepPoint> points = sweep(problem, {}, quick());
  EXPECT_EQ(points.front().budget, 107);
  EXPECT_EQ(points.back().budget, 800);
  EXPECT_EQ(points.back().solution.time, 11);
  for (const auto& [budget, solution] : points) {
    problem.budget = budget;
    EXPECT_FALSE(replay(problem, solution.plan).violation) << budget;
  }
}

TEST(Sweep, KeepsThePointInProgressWhenStopped) {
  const std::vector<SweepPoint> points = sweep(reversal(50), {}, {}, {.time_limit = 0});
  ASSERT_EQ(points.size(), 1U);
  EXPECT_TRUE(points[0].solution.has_plan());
  EXPECT_TRUE(points[0].solution.stopped);
}

TEST(LeastMemory, IsAsFastAsSolveAtItsPeak) {
  for (const std::string_view shape : {"layered", "strokes"}) {
    Problem problem = generate::make(shape, 60);
    const Solution least = min_memory(problem, quick());
    problem.budget = least.peak;
    EXPECT_FALSE(replay(problem, least.plan).violation);
    const Solution solved = solve(problem, quick());
    ASSERT_TRUE(solved.has_plan());
    EXPECT_LE(least.time, solved.time) << shape;
  }
}

/// The least budget has no room for one byte that takes long to make again.
Problem with_a_knee() {
  return {.graph = testing::graph_of({{{}, 0, 1, 1000}, {{0}}, {{1}, 10'000}, {{0, 2}}})};
}

TEST(LeastMemory, OffersTheKneeJustAboveIt) {
  Problem problem = with_a_knee();
  const Solution least = min_memory(problem);
  EXPECT_EQ(least.peak, 10'002);
  EXPECT_EQ(least.time, 2003);
  ASSERT_TRUE(least.knee);
  const Knee knee = least.knee.value_or(Knee{});
  EXPECT_EQ(knee.budget, 10'003);
  EXPECT_EQ(knee.time, 1003);
  problem.budget = knee.budget;
  EXPECT_EQ(replay(problem, knee.plan).time, knee.time);
  EXPECT_FALSE(replay(problem, knee.plan).violation);

  problem.budget = 5000;
  const Solution advised = advise(problem, solve(problem)).solution;
  EXPECT_EQ(advised.working_budget, 10'002);
  EXPECT_EQ(advised.knee.value_or(Knee{}).budget, 10'003);
}

TEST(LeastMemory, OffersNoKneeThatIsFarAwayOrGainsLittle) {
  EXPECT_FALSE(
      min_memory({.graph = testing::graph_of({{{}, 0, 500, 1000}, {{0}}, {{1}, 10'000}, {{0, 2}}})}).knee);
  EXPECT_FALSE(min_memory({.graph = testing::graph_of({{}, {{0}}, {{1}, 10'000, 1, 1000}, {{0, 2}}})}).knee);
}

TEST(LeastMemory, GivesABudgetThatSolveAndSweepMeetOnALargerGraph) {
  Problem problem = testing::at_share("unet", 160, 100);
  const std::vector<Bytes> budgets{problem.budget = min_memory(problem, quick()).peak};
  testing::expect_valid(problem, solve(problem, quick()));
  testing::expect_valid(problem, sweep(problem, budgets, quick()).front().solution);
}

TEST(Sweep, LooksForAnOrderOnceAndComesCloseToSolve) {
  Problem problem = testing::at_share("attention", 600, 100);
  std::vector<PhaseReport> reports;
  const std::vector<Bytes> budgets{problem.budget / 2, problem.budget * 3 / 5, problem.budget * 3 / 4};
  const std::vector<SweepPoint> points = sweep(problem, budgets, {}, {.reports = &reports});
  EXPECT_EQ(std::ranges::count(reports, "order", &PhaseReport::phase), 1);
  EXPECT_EQ(reports.front().budget, budgets.back());
  for (const auto& [budget, solution] : points) {
    problem.budget = budget;
    testing::expect_valid(problem, solution);
    const Time solved = solve(problem, quick()).time;
    EXPECT_LE(solution.time, solved + solved / 200) << budget;
  }
}

TEST(LeastMemory, GivesBothFiguresOrOnlyThePlainOne) {
  Problem problem = generate::make("slots17", 1);
  const LeastMemory found = least_memory(problem);
  EXPECT_EQ(found.without_recompute.peak, 5);
  EXPECT_EQ(found.best().peak, 4);
  EXPECT_EQ(found.best().time, 18);
  EXPECT_EQ(found.best().status, Status::kOptimal);
  problem.recompute = false;
  EXPECT_FALSE(least_memory(problem).with_recompute);
}

TEST(LeastMemory, NeverTakesAPlainBoundForOneOnAllPlans) {
  const Problem problem = generate::make("slots17", 1);
  (void)least_memory(problem, {}, {}, [](const Solution& best) {
    EXPECT_LE(best.memory_bound.bytes, 4);
    EXPECT_TRUE(best.peak == 4 || best.status == Status::kFeasible);
  });
}

TEST(Advice, FindsTheFloorAndABudgetThatSolveMeets) {
  Problem problem = generate::make("slots17", 1);
  problem.budget = 2;
  const Advice advice = advise(problem, solve(problem));
  EXPECT_EQ(advice.solution.status, Status::kInfeasible);
  EXPECT_EQ(advice.solution.memory_bound.bytes, 4);
  EXPECT_EQ(advice.solution.working_budget, 4);
  problem.budget = 4;
  EXPECT_FALSE(replay(problem, advice.plan).violation);
  EXPECT_THROW((void)advise(problem, solve(problem)), std::invalid_argument);
}

TEST(Advice, SaysMoreThanTheBudgetPlusOneByte) {
  Problem problem = generate::make("slots17", 1);
  GraphBuilder builder;
  for (OpIndex op = 0; op < problem.graph.size(); ++op) {
    Operator larger = problem.graph.describe(op);
    larger.output_mem *= 1000;
    builder.add(larger);
  }
  problem.graph = builder.build();
  problem.budget = 3500;
  const Solution exhausted{.status = Status::kInfeasible, .memory_bound = {3501}};
  EXPECT_EQ(advise(problem, exhausted).solution.memory_bound.bytes, 4000);
}

TEST(Advice, TriesTheOtherRuleAndRecomputation) {
  Problem problem = testing::worked1();
  problem.recompute = false;
  const Advice for_plain = advise(problem, solve(problem));
  EXPECT_TRUE(for_plain.fits_by_recomputing);
  EXPECT_FALSE(for_plain.fits_by_overlap);
  EXPECT_EQ(for_plain.solution.working_budget, 400);

  problem.recompute = true;
  problem.rule = MemoryRule::kAdditive;
  const Advice for_additive = advise(problem, solve(problem));
  EXPECT_TRUE(for_additive.fits_by_overlap);
  EXPECT_FALSE(for_additive.fits_by_recomputing);
  EXPECT_EQ(for_additive.solution.memory_bound.bytes, 450);
}

TEST(Series, GivesTheSameResultWhenATwinRunsItsTasks) {
  Problem problem = generate::make("layered", 30);
  search::LeastMemoryJob least(problem, quick());
  run_on_twin(least, search::LeastMemoryJob(problem, quick()));
  EXPECT_EQ(least.solution().plan, least_memory(problem, quick()).best().plan);

  const std::vector<Bytes> budgets{least.solution().peak, problem.budget};
  search::SweepJob swept(problem, budgets, quick());
  run_on_twin(swept, search::SweepJob(problem, budgets, quick()));
  EXPECT_EQ(swept.points().back().solution.plan, sweep(problem, budgets, quick()).back().solution.plan);

  problem.budget = 1;
  const Solution unsolved = solve(problem, quick());
  search::AdviceJob advised(problem, unsolved, quick());
  run_on_twin(advised, search::AdviceJob(problem, unsolved, quick()));
  EXPECT_EQ(advised.advice().plan, advise(problem, unsolved, quick()).plan);
}

TEST(Options, AreRefusedWhenTheyMakeNoSense) {
  const Problem problem = testing::worked1();
  EXPECT_THROW((void)solve(problem, {.gap = -1}), std::invalid_argument);
  EXPECT_THROW((void)solve(problem, {.gap = 101}), std::invalid_argument);
  EXPECT_THROW((void)sweep(problem, {}, {.skip = {"guess"}}), std::invalid_argument);
  EXPECT_THROW((void)solve(problem, {.start = Plan{.ops = {3, 0}}}), std::invalid_argument);
  EXPECT_THROW((void)min_memory(problem, {.start = Plan{.ops = {0, 1, 2}}}), std::invalid_argument);
  EXPECT_THROW((void)solve(problem, {}, {.time_limit = -1}), std::invalid_argument);
}

}  // namespace
}  // namespace remat
