#include "baselines/baselines.hpp"

#include <gtest/gtest.h>

#include "baselines/schedule.hpp"
#include "remat/generate.hpp"
#include "support/graphs.hpp"

namespace remat::baselines {
namespace {

FastSaOptions counted_work(int readings) {
  return {.spent = [readings, done = 0.0]() mutable { return done++ / readings; }};
}

TEST(Baselines, FindValidPlansThatRecomputeLittle) {
  const Problem problem = generate::make("chain", 20);
  const Time once = replay(problem, {.ops = required_ops(problem)}).time;
  for (const std::optional<Plan>& plan : {greedy_eviction(problem.graph, problem.budget),
                                          fastsa(problem.graph, problem.budget, counted_work(200))}) {
    ASSERT_TRUE(plan);
    const Replay result = replay(problem, *plan);
    EXPECT_FALSE(result.violation);
    EXPECT_LT(result.time, once * 4 / 3);
  }
}

TEST(Baselines, GiveUpWhenNothingFits) {
  const Graph graph = generate::make("chain", 5).graph;
  EXPECT_FALSE(greedy_eviction(graph, 1));
  EXPECT_FALSE(fastsa(graph, 1, counted_work(10)));
}

TEST(Schedule, AgreesWithTheReplayAsRunsComeAndGo) {
  const Graph graph = testing::random_graph(3, 30);
  const std::vector<Task> tasks = single_tasks(graph);
  Schedule schedule(tasks, required_ops({graph}), 256);
  Random random(1);
  for (int move = 0; move < 1000; ++move) {
    const int slot = random.below(schedule.slots());
    const int present = schedule.task_at(slot);
    const int task = present == Schedule::kEmpty ? random.below(graph.size()) : present;
    if (slot <= schedule.runs(task).front()) continue;
    present == Schedule::kEmpty ? schedule.insert(task, slot) : schedule.remove(slot);
    const Replay result = replay({graph}, {.ops = schedule.order()});
    ASSERT_EQ(schedule.peak(), result.peak);
    ASSERT_EQ(schedule.time(), result.time);
  }
}

}  // namespace
}  // namespace remat::baselines
