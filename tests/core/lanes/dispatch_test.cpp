#include <gtest/gtest.h>

#include "lanes/cases.hpp"
#include "search/lanes/list_scheduler.hpp"

namespace remat::search::lanes {
namespace {

void expect_valid_and_no_slower(const Case& made, const std::optional<Timetable>& placed) {
  ASSERT_TRUE(placed);
  const Replay checked = replay(made.problem, placed->plan);
  ASSERT_FALSE(checked.violation) << checked.violation->message;
  EXPECT_EQ(checked.time, placed->makespan);
  EXPECT_LE(checked.peak, placed->peak);
  EXPECT_LE(checked.time, replay(made.problem, made.plan).time);
}

TEST(Dispatch, AgreesWithTheReplayUnderEveryPriorityRule) {
  int tried = 0;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    const Case made = random_case(seed, 20);
    const Dataflow flow(made.problem);
    if (std::ranges::any_of(flow.measure(made.order()), &MeasuredRun::stale)) continue;
    ++tried;
    expect_valid_and_no_slower(made, dispatch(flow, made.limits(), made.order()));
    for (const PriorityRule rule : {PriorityRule{0}, PriorityRule{1}, PriorityRule{0.5, 5}}) {
      const FinishOrder listed = list_schedule(flow, made.limits(), made.order(), rule);
      expect_valid_and_no_slower(made, dispatch(flow, made.limits(), listed));
    }
  }
  EXPECT_GT(tried, 500);
}

TEST(Dispatch, IsNeverSlowerOnMoreLanes) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Case made = random_case(seed, 30);
    const Dataflow flow(made.problem);
    const FinishOrder order = list_schedule(flow, made.limits(), made.order(), {1});
    Time least = kMaxValue;
    for (const std::int32_t lanes : {1, 2, 3, 4, 5, kUnlimitedLanes}) {
      const std::optional<Timetable> placed = dispatch(flow, {lanes, made.problem.budget}, order);
      const Time makespan = placed ? placed->makespan : kMaxValue;
      EXPECT_LE(makespan, std::exchange(least, makespan));
    }
  }
}

TEST(Dispatch, UnderOverlapHoldsAFinishBackUntilThereIsRoom) {
  // B's result fits only once A has let go of its scratch memory, so B starts when nothing else happens.
  const Graph graph = testing::graph_of({{{}, 50, 1, 12}, {{}, 0, 100, 9}});
  const Dataflow flow({.graph = graph, .rule = MemoryRule::kOverlap});
  EXPECT_EQ(dispatch(flow, {2, 149}, {{0}, {1}})->plan.starts, (std::vector<Time>{0, 3}));
}

TEST(ListSchedule, InterleavesChainsOnlyAsFarAsMemoryAllows) {
  std::vector<testing::Row> rows;
  FinishOrder order;
  for (OpIndex op = 0; op < 400; ++op) {
    rows.push_back({op % 50 == 0 ? std::vector<OpId>{} : std::vector<OpId>{op - 1}, 0, 10, 3});
    order.push_back({op});
  }
  const Dataflow flow({.graph = testing::graph_of(rows)});
  const auto time_within = [&](Bytes budget) {
    return dispatch(flow, {4, budget}, list_schedule(flow, {4, budget}, order, {}))->makespan;
  };
  EXPECT_EQ(time_within(80), 300);
  EXPECT_EQ(time_within(20), 1200);
}

}  // namespace
}  // namespace remat::search::lanes
