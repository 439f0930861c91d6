#include <gtest/gtest.h>

#include <map>

#include "partition/orders.hpp"
#include "partition/reference.hpp"
#include "partition/segments.hpp"
#include "partition/stage_graph.hpp"
#include "partition/tally.hpp"

namespace remat::stages {
namespace {

using testing::graph_of;

constexpr double kNever = std::numeric_limits<double>::infinity();
const RunControl kSerial{.threads = 1};

/// The least bottleneck over every placement, with each stage planned by the solver.
double best_of_all(const PartitionProblem& problem) {
  PartitionProblem unbudgeted = problem;
  unbudgeted.stage_budget.reset();
  std::map<Order, Solution> solutions;
  double best = kNever;
  for_each_partition(problem, [&](const std::vector<Order>& stages) {
    double bottleneck = 0;
    for (const PipelineStage& stage : tally(unbudgeted, stages).stages) {
      if (!solutions.contains(stage.ops)) {
        solutions[stage.ops] = solve(StageGraph(problem, stage.ops).problem(), {Effort::kQuick}, kSerial);
      }
      const Solution& solution = solutions[stage.ops];
      const double cost = stage_cost(problem, solution.time, stage.received + stage.sent);
      bottleneck = solution.has_plan() ? std::max(bottleneck, cost) : kNever;
    }
    best = std::min(best, bottleneck);
  });
  return best;
}

TEST(StageBudget, MatchesEveryPlacementOnSmallGraphs) {
  int fitting = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    PartitionProblem problem = random_problem(seed, 7, 3);
    problem.rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap;
    problem.stage_budget = std::ranges::max(memory_alone(problem)) + static_cast<Bytes>(seed % 4) * 10;
    const Partition found = partition(problem, {}, kSerial);
    const double best = best_of_all(problem);
    EXPECT_EQ(found.status, best == kNever ? Status::kInfeasible : Status::kOptimal);
    if (!found.found()) continue;
    ++fitting;
    EXPECT_NEAR(found.bottleneck, best, 1e-9);
    for (const PipelineStage& stage : found.stages) EXPECT_LE(stage.peak, problem.stage_budget);
  }
  EXPECT_GT(fitting, 20);
}

TEST(StageBudget, MeasuresEverySegmentAsItsReplayDoes) {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const PartitionProblem problem{.graph = testing::random_storage_graph(seed, 7),
                                   .stages = 3,
                                   .stage_budget = kMaxValue,
                                   .rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
    const Order order = by_index(problem.graph.size());
    const CutPool pool = make_pool(problem, order, Assignment(order.size()), {});
    const std::vector<Bytes> alone = memory_alone(problem);
    for (const Segment& segment : make_segments(problem, order, pool)) {
      const Ideal& from = pool.cuts[segment.from];
      const Ideal& to = pool.cuts[segment.to];
      std::vector<Order> stages{ops_between(order, pool.cuts.front(), from), ops_between(order, from, to),
                                ops_between(order, to, pool.cuts.back())};
      std::erase(stages, Order{});
      const PipelineStage stage = tally(problem, stages).stages[segment.from == 0 ? 0 : 1];
      ASSERT_EQ(segment.usage.peak, stage.peak);
      ASSERT_EQ(segment.usage.received, stage.received);
      ASSERT_EQ(segment.usage.sent, stage.sent);
      for (const OpIndex op : stage.ops) ASSERT_LE(alone[op], stage.peak);
    }
  }
}

TEST(StageBudget, CountsRecomputationInTheCost) {
  const Problem worked = testing::worked1();
  PartitionProblem problem{.graph = worked.graph, .stages = 1, .stage_budget = 350, .rule = worked.rule};
  const Partition result = partition(problem);
  ASSERT_EQ(result.status, Status::kOptimal);
  EXPECT_EQ(result.bottleneck, 31);
  EXPECT_EQ(result.stages[0].recompute, 5);
  EXPECT_EQ(result.stages[0].plan.size(), 7U);
  problem.recompute = false;
  EXPECT_EQ(partition(problem).status, Status::kInfeasible);
}

TEST(StageBudget, HoldsWhatIsReceivedFromTheStartAndWhatIsSentToTheEnd) {
  const Graph graph = graph_of({{{}, 0, 10, 1}, {{}, 100, 0, 1}, {{0}, 0, 0, 1}});
  const PartitionProblem problem{.graph = graph, .stages = 2, .stage_budget = 1000};
  EXPECT_EQ(tally(problem, {{0}, {1, 2}}).stages[1].peak, 110);
  EXPECT_EQ(tally(problem, {{0}, {2, 1}}).stages[1].peak, 100);
  EXPECT_EQ(tally(problem, {{0, 1}, {2}}).stages[0].peak, 110);
}

/// A chain in which each operator reads a weight of 1,000 bytes, and the last the first's too. Nothing is
/// said of 7 more resident bytes.
Graph chain_with_weights(OpIndex count) {
  GraphBuilder builder;
  for (OpIndex index = 0; index < count; ++index) {
    Operator op{.id = index,
                .name = "layer",
                .output_mem = 10,
                .time_cost = index < count / 2 ? 1 : 50,
                .weights = {index}};
    if (index > 0) op.inputs = {index - 1};
    if (index == count - 1) op.weights.push_back(0);
    builder.add(op);
  }
  return builder.build({.resident = (1000 * count) + 7, .weights = std::vector<Bytes>(count, 1000)});
}

TEST(StageBudget, ChargesAStageOnlyTheWeightsThatItReads) {
  const PartitionProblem problem{.graph = chain_with_weights(4), .stages = 2, .stage_budget = kMaxValue};
  const Partition halves = tally(problem, {{0, 1}, {2, 3}});
  EXPECT_EQ(halves.stages[0].peak, 7 + 2000 + 20);
  EXPECT_EQ(halves.stages[1].peak, 7 + 3000 + 20);
  EXPECT_EQ(tally(problem, {{0, 1, 2, 3}}).stages[0].peak, 7 + 4000 + 20);
}

TEST(StageBudget, SplitsAModelWhoseWeightsFitNoOneStage) {
  for (const OpIndex count : {7, 399}) {
    PartitionProblem problem{
        .graph = chain_with_weights(count), .stages = 4, .stage_budget = (250 * (count + 1)) + 27};
    const Partition result = partition(problem, {}, kSerial);
    ASSERT_TRUE(result.found()) << count;
    for (const PipelineStage& stage : result.stages) EXPECT_EQ(stage.peak, problem.stage_budget);
    problem.stages = 3;
    EXPECT_FALSE(partition(problem, {}, kSerial).found());
  }
}

TEST(StageBudget, NamesAnOperatorThatFitsNoStage) {
  const Partition result =
      partition({.graph = graph_of({{{}, 0, 10, 1}, {{0}, 50, 10, 1}}), .stages = 2, .stage_budget = 69});
  EXPECT_EQ(result.status, Status::kInfeasible);
  EXPECT_EQ(result.too_large, 1);
}

/// A forward chain whose results a backward chain reads. A cut in the middle would send all of them.
Graph training_chain(OpId layers) {
  std::vector<testing::Row> rows{{{}, 0, 10, 5}};
  for (OpId op = 1; op < layers; ++op) rows.push_back({{op - 1}, 0, 10, 5});
  for (OpId op = layers; op < 2 * layers; ++op) rows.push_back({{op - 1, 2 * layers - 1 - op}, 0, 10, 5});
  return graph_of(rows);
}

TEST(StageBudget, FillsStagesFromBothEndsWhenNoOtherCutFits) {
  // A stage holds 20 results, and the evenly spread cuts lie further apart than that.
  const PartitionProblem problem{.graph = training_chain(1500), .stages = 21, .stage_budget = 200};
  const Order order = by_index(problem.graph.size());
  const Filling filling = fill_stages(problem, order);
  EXPECT_EQ(filling.bottleneck, kNever);
  const auto middle = std::ranges::lower_bound(filling.cuts, 1500);
  EXPECT_GE(middle[-1], 180);
  EXPECT_LE(middle[0], 3000 - 180);

  const Partition result = partition(problem, {Effort::kQuick}, kSerial);
  ASSERT_EQ(result.stages.size(), 21U);
  for (const PipelineStage& stage : result.stages) EXPECT_LE(stage.ops.size(), 3000U - 2 * 170);
}

TEST(StageBudget, NestsLifetimesSoThatTheEndsExchangeResultsWithEachOther) {
  // One forward chain is listed after the other, but the backward chain reads them side by side.
  constexpr OpId kLength = 100;
  std::vector<testing::Row> rows;
  rows.reserve(3 * kLength + 1);
  for (OpId op = 0; op < 2 * kLength; ++op) {
    rows.push_back({op % kLength == 0 ? std::vector<OpId>{} : std::vector{op - 1}, 0, 10, 1});
  }
  rows.push_back({{kLength - 1, 2 * kLength - 1}, 0, 10, 1});
  for (OpId step = 1; step < kLength; ++step) {
    rows.push_back({{2 * kLength + step - 1, kLength - 1 - step, 2 * kLength - 1 - step}, 0, 10, 1});
  }
  const PartitionProblem problem{.graph = graph_of(rows), .stages = 11, .stage_budget = 150};
  const Order listed = by_index(problem.graph.size());
  EXPECT_GT(fill_stages(problem, listed).middle_peak, 150);
  const Order nested = nest_lifetimes(problem.graph, listed);
  EXPECT_EQ(Order(nested.begin(), nested.begin() + 4), (Order{0, kLength, 1, kLength + 1}));
  EXPECT_LE(fill_stages(problem, nested).middle_peak, 150);
}

TEST(StageBudget, BalancesStagesThatFitOnlyWithCutsOfTheirOwn) {
  // Half of the results are ten times as large, so stages of equal time do not fit.
  constexpr OpId kLayers = 2000;
  const auto size = [](OpId op) { return op < kLayers / 2 ? 100 : 10; };
  std::vector<testing::Row> rows{{{}, 0, size(0), 1}};
  for (OpId op = 1; op < kLayers; ++op) rows.push_back({{op - 1}, 0, size(op), 1});
  for (OpId op = kLayers; op < 2 * kLayers; ++op) rows.push_back({{op - 1, 2 * kLayers - 1 - op}, 0, 0, 1});
  // The large results fill 20 stages in each pass, which leaves 20 for the other 2,000 operators.
  const Partition result =
      partition({.graph = graph_of(rows), .stages = 60, .stage_budget = 5100}, {Effort::kQuick}, kSerial);
  ASSERT_TRUE(result.found());
  EXPECT_LE(result.bottleneck, 105);
}

TEST(StageBudget, MovesTheCutsOfALargerGraphUntilItFits) {
  const Partition result =
      partition({.graph = training_chain(20), .stages = 2, .stage_budget = 140}, {Effort::kQuick});
  ASSERT_TRUE(result.found());
  EXPECT_GT(result.bottleneck, 100);
  EXPECT_LT(result.bottleneck, 200);
  for (const PipelineStage& stage : result.stages) EXPECT_LE(stage.peak, 140);
}

}  // namespace
}  // namespace remat::stages
