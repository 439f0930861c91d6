#include "remat/partition.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "partition/partition_job.hpp"
#include "partition/reference.hpp"
#include "partition/tally.hpp"

namespace remat::stages {
namespace {

using testing::graph_of;

constexpr SearchOptions kQuick{Effort::kQuick};
const RunControl kOneThread{.threads = 1};

Graph chain() {
  return graph_of({{{}, 0, 8, 10}, {{0}, 0, 2, 10}, {{1}, 0, 8, 10}, {{2}, 0, 8, 10}});
}

TEST(Partition, MatchesEveryPlacementOnSmallGraphs) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    const PartitionProblem problem = random_problem(seed, 8, 4);
    double best = std::numeric_limits<double>::infinity();
    for_each_partition(problem,
                       [&](const auto& stages) { best = std::min(best, tally(problem, stages).bottleneck); });
    const Partition found = partition(problem, kQuick, kOneThread);
    EXPECT_EQ(found.status, Status::kOptimal);
    EXPECT_NEAR(found.bottleneck, best, 1e-9);
    EXPECT_EQ(found.lower_bound, found.bottleneck);
  }
}

TEST(Partition, SendsAResultOnceAndReceivesItOnceInEachStage) {
  const Graph graph = graph_of({{{}, 0, 6, 100}, {{0}, 0, 0, 50}, {{0}, 0, 0, 50}, {{0}, 0, 0, 100}});
  const Partition result = tally({.graph = graph, .stages = 3, .bandwidth = 4}, {{0}, {1, 2}, {3}});
  for (const PipelineStage& stage : result.stages) EXPECT_EQ(stage.cost, 101.5);
  EXPECT_EQ(result.stages[0].sent, 6);
  EXPECT_EQ(result.stages[1].received, 6);
  EXPECT_EQ(result.latency, 304.5);
}

TEST(Partition, SendsOnlyTheResultsThatCrossTheCut) {
  GraphBuilder builder;
  builder.add({.id = 0, .time_cost = 50, .results = {1000, 4, 500}});
  builder.add({.id = 1, .inputs = {0, {0, 1}}, .time_cost = 50, .marks = {.ignores = {0}}});
  const Partition result = partition({.graph = builder.build(), .stages = 2, .bandwidth = 1});
  ASSERT_EQ(result.stages.size(), 2U);
  EXPECT_EQ(result.stages[0].sent, 4);
  EXPECT_EQ(result.bottleneck, 54);
}

TEST(Partition, SendsTheDataOfAViewWithNoSize) {
  GraphBuilder builder;
  builder.add({.id = 0, .output_mem = 100});
  builder.add({.id = 1, .inputs = {0}, .marks = {.identity = 0}});
  builder.add({.id = 2, .inputs = {1}});
  EXPECT_EQ(tally({.graph = builder.build(), .stages = 2}, {{0, 1}, {2}}).stages[0].sent, 100);
}

TEST(Partition, OneStageHasEverything) {
  const Partition result = partition({.graph = chain(), .stages = 1, .bandwidth = 1});
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.bottleneck, 40);
  EXPECT_EQ(result.stages.size(), 1U);
}

TEST(Partition, UsesOnlyTheStagesThatHelp) {
  constexpr std::int32_t kMany = std::numeric_limits<std::int32_t>::max();
  EXPECT_EQ(partition({.graph = chain(), .stages = kMany}).stages.size(), 4U);
  const Partition slow = partition({.graph = chain(), .stages = kMany, .bandwidth = 0.5});
  EXPECT_EQ(slow.stages.size(), 2U);
  EXPECT_EQ(slow.curve, (std::vector<CurvePoint>{{1, 40}, {2, 24}, {3, 24}, {4, 24}}));
  EXPECT_EQ(partition({.graph = chain(), .stages = 4, .bandwidth = kLeastBandwidth}).bottleneck, 40);
}

TEST(Partition, TakesGraphsWithNoOperatorsOrNoTime) {
  EXPECT_TRUE(partition({.stages = 3, .stage_budget = 0}).found());
  const Partition result =
      partition({.graph = graph_of({{{}, 0, 5, 0}, {{0}, 0, 5, 0}}), .stages = 2, .bandwidth = 1});
  EXPECT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.stages.size(), 1U);
}

TEST(Partition, RefusesBadSettings) {
  EXPECT_THROW((void)partition({.graph = chain(), .stages = 0}), std::invalid_argument);
  EXPECT_THROW((void)partition({.graph = chain(), .stage_budget = -1}), std::invalid_argument);
  for (const double bandwidth : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_THROW((void)partition({.graph = chain(), .bandwidth = bandwidth}), std::invalid_argument);
  }
}

TEST(Tally, RefusesStagesThatBreakARule) {
  const PartitionProblem problem{.graph = chain(), .stages = 2};
  const std::vector<std::vector<Order>> broken = {{{0, 2}, {1, 3}},   {{0, 1}, {2}},     {{0, 1}, {1, 2, 3}},
                                                  {{0}, {1}, {2, 3}}, {{0, 1, 2, 3, 4}}, {{}, {0, 1, 2, 3}}};
  for (const auto& stages : broken) EXPECT_THROW((void)tally(problem, stages), std::invalid_argument);
}

TEST(Partition, FindsChainsThatTheFileOrderInterleaves) {
  std::vector<testing::Row> rows;
  rows.reserve(600);
  for (OpId op = 0; op < 600; ++op)
    rows.push_back({op < 6 ? std::vector<OpId>{} : std::vector{op - 6}, 0, 500, 7});
  const Partition result = partition({.graph = graph_of(rows), .stages = 3, .bandwidth = 1}, kQuick);
  EXPECT_EQ(result.bottleneck, 1400);
  EXPECT_EQ(result.status, Status::kOptimal);
}

TEST(Partition, GivesTheSameOnAnyThreadsAndOnATwin) {
  PartitionProblem problem = random_problem(5, 120, 6);
  problem.bandwidth = 7.3;
  const Partition alone = partition(problem, kQuick, kOneThread);
  EXPECT_EQ(partition(problem, kQuick, {.threads = 3}), alone);

  PartitionJob leader(problem, kQuick);
  const PartitionJob twin(problem, kQuick);
  for (auto round = leader.next_round(); !round.empty(); round = leader.next_round()) {
    for (Message& task : round) task = twin.run(task, {});
    leader.absorb(round);
  }
  EXPECT_EQ(leader.result(), alone);
  EXPECT_TRUE(std::ranges::is_sorted(alone.curve, std::greater{}, &CurvePoint::bottleneck));
  EXPECT_NEAR(alone.curve[problem.stages - 1].bottleneck, alone.bottleneck, 1e-9);
}

TEST(Partition, StopKeepsTheBestSoFar) {
  std::atomic<bool> stop = false;
  std::vector<Partition> seen;
  const Partition result =
      partition(random_problem(7, 200, 6), kQuick, {.threads = 1, .stop = &stop}, [&](const Partition& best) {
        seen.push_back(best);
        stop = true;
      });
  EXPECT_EQ(seen, std::vector{result});
  EXPECT_GT(result.stages.size(), 1U);
}

}  // namespace
}  // namespace remat::stages
