#include <gtest/gtest.h>

#include "cases.hpp"
#include "remat/generate.hpp"
#include "search/anneal/moves.hpp"
#include "search/anneal/penalty.hpp"
#include "search/anneal/window.hpp"

namespace remat::search {
namespace {

TEST(RunList, KeepsKeysAscendingWhenOneGapIsFilledAgainAndAgain) {
  RunList list(2, 200);
  list.assign({3, 4});
  for (Node node = 5; node < 200; ++node) list.insert(node, 3);
  for (Node node = 0; node != list.end(); node = list.next(node))
    ASSERT_LT(list.key(node), list.key(list.next(node)));
  EXPECT_EQ(list.previous(3), 199);
}

TEST(Schedule, AgreesWithAFreshEvaluationAfterEveryCommitAndUndo) {
  int commits = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    const Problem problem = seed % 3 == 1 ? testing::random_storage_problem(seed, 30)
                                          : testing::random_problem(seed, 30, seed % 4 == 0 ? 0.2 : 0);
    const Instance instance = make_instance(problem);
    const std::vector<double> prices{1, 2, 4};
    Schedule schedule(instance, file_order(instance), {}, 6, 90);
    Penalty penalty(schedule, prices, {300, 5});
    Random random(seed);
    Moves moves(schedule, random);
    Order order;
    for (int step = 0; step < 1000; ++step) {
      if (!moves.propose(1e9)) continue;
      if (schedule.sweep() && random.chance(0.6)) {
        (void)penalty.assess(schedule);
        schedule.commit();
        penalty.commit();
        ++commits;
      } else {
        schedule.undo();
      }
      schedule.write_order(order);
      ASSERT_EQ(evaluate(instance, order), (Score{schedule.time(), static_cast<Bytes>(penalty.peak())}))
          << seed;
      ASSERT_EQ(penalty.total(), Penalty(schedule, prices, {300, 5}).total()) << seed;
    }
    testing::replayed(problem, instance, order);
  }
  EXPECT_GT(commits, 3000);
}

TEST(Penalty, ForbidsOverfillingOnlyAZoneThatIsNearlyFull) {
  // The plan drops A during B, whose step then takes 1,001 bytes. Removing the recomputation adds one.
  const Problem problem{.graph = testing::graph_of({{}, {{}, 1000}, {{0, 1}}})};
  const Instance instance = make_instance(problem);
  for (const auto& [target, least_spare, is_forbidden] :
       {std::tuple{1001.0, 8.0, true}, {1001, 0, false}, {1002, 8, false}}) {
    Schedule schedule(instance, {0, 1, 0, 2}, {}, 1, 10);
    Penalty penalty(schedule, {1}, {.target = target, .least_spare = least_spare});
    EXPECT_TRUE(penalty.segments_over().empty());
    schedule.remove(schedule.next_copy(schedule.first_copy(0)));
    EXPECT_EQ(penalty.assess(schedule), 1002 - target);
    EXPECT_EQ(penalty.overfills_zone(), is_forbidden);
    schedule.commit();
    penalty.commit();
    EXPECT_EQ(penalty.segments_over().size(), 1002 - target);
  }
}

TEST(Anneal, FindsTheStatementsOptimaFromTheFileOrder) {
  for (const auto& [problem, time] : {std::pair{testing::worked1(), 31}, std::pair{testing::worked2(), 95}}) {
    const Instance instance = make_instance(problem);
    const Walk walk =
        anneal(instance, {.budget = 350, .max_runs = 40, .work = 5'000'000}, {file_order(instance)}, {});
    EXPECT_EQ(testing::replayed(problem, instance, walk.best), (Score{time, 350}));
  }
}

TEST(Anneal, LowersThePeakWithinATimeLimit) {
  const Problem problem = generate::make("layered", 100);
  const Instance instance = make_instance(problem);
  const WalkSettings settings{.goal = Goal::kLeastPeak,
                              .time_limit = instance.total_time(),
                              .cooling = {.price = 1},
                              .max_runs = 400,
                              .work = 3'000'000};
  const Score score = evaluate(instance, anneal(instance, settings, {file_order(instance)}, {}).best);
  EXPECT_EQ(score.time, instance.total_time());
  EXPECT_LT(score.peak, evaluate(instance, file_order(instance)).peak);
}

TEST(Window, ImprovedWindowsJoinIntoAValidPlan) {
  int faster = 0;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Problem problem = testing::random_problem(seed, 120, 0.05);
    const Instance instance = make_instance(problem);
    const WalkSettings wasteful{.budget = kMaxValue,
                                .cooling = {.hot = 3, .cold = 3},
                                .max_runs = 300,
                                .work = 100'000,
                                .seed = seed};
    const Order start = anneal(instance, wasteful, {file_order(instance)}, {}).order;
    const Score before = evaluate(instance, start);
    problem.budget = before.peak;
    Order joined;
    for (const Window& window : cut_windows(instance, start, 40, 25)) {
      const Order runs =
          anneal_window(instance, {start.begin() + window.begin, start.begin() + window.end}, window.kept,
                        {.budget = before.peak - window.background, .work = 100'000}, {});
      if (runs.empty()) joined.insert(joined.end(), start.begin() + window.begin, start.begin() + window.end);
      joined.insert(joined.end(), runs.begin(), runs.end());
    }
    drop_needless_runs(instance, joined);
    const Time after = testing::replayed(problem, instance, joined).time;
    EXPECT_LE(after, before.time) << seed;
    faster += after < before.time ? 1 : 0;
  }
  EXPECT_GT(faster, 10);
}

}  // namespace
}  // namespace remat::search
