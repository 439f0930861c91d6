#include "search/lanes/incremental_schedule.hpp"

#include <gtest/gtest.h>

#include "lanes/cases.hpp"
#include "search/lanes/moves.hpp"

namespace remat::search::lanes {
namespace {

bool make_any_move(Moves& moves, Random& random) {
  const std::int32_t kind = random.below(4);
  if (kind == 0) return moves.add_run();
  return kind == 1 ? moves.remove_run() : moves.shift(15);
}

TEST(IncrementalSchedule, EditsCostWhatTheWholeOrderDoes) {
  int replayed = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Case made = random_case(seed, 20);
    const Dataflow flow(made.problem);
    IncrementalSchedule schedule(flow, made.limits(), made.order());
    Random random(seed);
    Moves moves(flow, schedule, random);
    for (int move = 0; move < 150; ++move) {
      if (random.chance(0.5)) schedule.step_back();
      if (!make_any_move(moves, random)) continue;
      const std::optional<Costs> change = schedule.draft(moves.begin, moves.runs);
      if (!change || (change->excess > 0 && random.chance(0.9)) || !schedule.time_draft(5)) continue;
      schedule.commit();
      ASSERT_EQ(schedule.costs(), IncrementalSchedule(flow, made.limits(), schedule.order()).costs());
      const std::optional<Timetable> placed = dispatch(flow, made.limits(), schedule.order());
      ASSERT_EQ(placed.has_value(), schedule.costs().overruns == 0);
      if (!placed) continue;
      const Replay checked = replay(made.problem, placed->plan);
      ASSERT_FALSE(checked.violation) << checked.violation->message;
      ASSERT_EQ(checked.time, schedule.costs().makespan);
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 3000);
}

TEST(IncrementalSchedule, RefusesARunBeforeItsInput) {
  const Dataflow flow({.graph = testing::graph_of({{}, {{0}}, {{1}}})});
  IncrementalSchedule schedule(flow, {2, 100}, {{0}, {1}, {2}});
  EXPECT_TRUE(schedule.draft(1, FinishOrder{{1}, {2}}));
  EXPECT_FALSE(schedule.draft(1, FinishOrder{{2}, {1}}));
}

}  // namespace
}  // namespace remat::search::lanes
