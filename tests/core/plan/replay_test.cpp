#include <gtest/gtest.h>

#include "remat/plan.hpp"
#include "support/graphs.hpp"

namespace remat {
namespace {

using Kind = Violation::Kind;
using testing::graph_of;
using testing::worked1;

void expect_violation(const Problem& problem, const Plan& plan, Kind kind, RunIndex run) {
  const Violation found = replay(problem, plan).violation.value_or(Violation{.run = -1});
  EXPECT_EQ(found.run, run) << found.message;
  EXPECT_EQ(found.kind, kind) << found.message;
}

TEST(Replay, TellsTheStatementsFirstExample) {
  const Replay result = replay(worked1(), {{0, 1, 2, 3, 4, 2, 5}});
  EXPECT_FALSE(result.violation);
  EXPECT_EQ(result.time, 31);
  EXPECT_EQ(result.peak, 350);
  EXPECT_EQ(result.peak_run, 3);
  EXPECT_EQ(result.start, (std::vector<Time>{0, 10, 15, 20, 22, 24, 29}));
  EXPECT_EQ(result.repeat, (std::vector<std::int32_t>{0, 0, 0, 0, 0, 1, 0}));
  EXPECT_EQ(result.memory_before, (std::vector<Bytes>{0, 100, 200, 300, 200, 200, 300}));
  EXPECT_EQ(result.memory_during, (std::vector<Bytes>{100, 200, 300, 350, 300, 300, 350}));
  EXPECT_EQ(result.memory_after, (std::vector<Bytes>{100, 200, 300, 200, 200, 300, 100}));
  EXPECT_EQ(result.finish, (std::vector<Time>{10, 15, 20, 22, 24, 29, 31}));
  std::vector<RunIndex> freed_by;
  for (const Copy& copy : lifetimes(worked1(), {{0, 1, 2, 3, 4, 2, 5}}).copies)
    freed_by.push_back(copy.freed_by);
  EXPECT_EQ(freed_by, (std::vector<RunIndex>{6, 3, 3, 4, 6, 6, 6}));
}

TEST(Replay, CountsTheResultDuringTheRunOnlyWhenAdditive) {
  const Graph graph = graph_of({{{}, 5, 10}, {{0}, 7, 20}});
  EXPECT_EQ(file_order_peak(graph, MemoryRule::kAdditive), 37);
  EXPECT_EQ(file_order_peak(graph, MemoryRule::kOverlap), 20);
}

TEST(Replay, NamesTheFirstFailingStep) {
  expect_violation(worked1(), {{0, 1, 2, 3, 4, 5}}, Kind::kOverBudget, 4);
  expect_violation(worked1(), {{0, 1, 3}}, Kind::kInputNotRun, 2);
  expect_violation(worked1(), {{0, 9}}, Kind::kUnknownOperator, 1);
  expect_violation(worked1(), {{0, 1, 2, 3}}, Kind::kRequiredNotRun, 4);
  Problem strict = worked1();
  strict.recompute = false;
  expect_violation(strict, {{0, 1, 2, 3, 4, 2, 5}}, Kind::kRunAgain, 5);
}

TEST(Replay, HoldsWhatIsReadBeyondAFault) {
  // D reads A, B and C, so A and B are still alive when it turns out that C has not run.
  const Replay early = replay(worked1(), {{0, 1, 3, 2, 4, 5}});
  EXPECT_EQ(early.violation->kind, Kind::kInputNotRun);
  EXPECT_EQ(early.memory_during, (std::vector<Bytes>{100, 200}));
  EXPECT_EQ(early.memory_after, (std::vector<Bytes>{100, 200}));
  EXPECT_EQ(early.memory_left, early.memory_after);

  Problem tight = worked1();
  tight.budget = 150;
  expect_violation(tight, {{0, 1, 3, 2, 4, 5}}, Kind::kOverBudget, 1);
  // The A that D would read is the one made after the fault.
  EXPECT_EQ(replay(worked1(), {{0, 1, 4, 0, 2, 3}}).memory_after, (std::vector<Bytes>{100, 100}));
}

TEST(Replay, CountsRunsInProgressTogether) {
  const Problem problem{.graph = graph_of({{{}, 5, 10, 4}, {{}, 1, 20, 2}, {{0, 1}, 0, 1, 3}}), .lanes = 2};
  const Replay result = replay(problem, {{0, 1, 2}, {0, 0, 4}});
  EXPECT_EQ(result.time, 7);
  EXPECT_EQ(result.peak, 36);
  EXPECT_EQ(result.lane, (std::vector<std::int32_t>{0, 1, 0}));
  EXPECT_EQ(result.finish_order, (std::vector<RunIndex>{1, 0, 2}));
  expect_violation(problem, {{0, 1, 2}, {0, 0, 3}}, Kind::kInputNotFinished, 2);
  expect_violation(problem, {{0, 1, 2}, {1, 0, 5}}, Kind::kStartsOutOfOrder, 1);
  expect_violation(problem, {{0, 1, 1}, {0, 0, 1}}, Kind::kNoFreeLane, 2);
}

TEST(Replay, RequiresOnlyWhatFeedsTheOutput) {
  const Graph graph = graph_of({{}, {{0}}, {{0}}});
  EXPECT_EQ(required_ops({.graph = graph, .output = 2}), (std::vector<OpIndex>{0, 2}));
  EXPECT_EQ(required_ops({.graph = graph}), (std::vector<OpIndex>{0, 1, 2}));
}

}  // namespace
}  // namespace remat
