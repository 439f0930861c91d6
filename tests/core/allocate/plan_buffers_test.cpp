#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "allocate/validator.hpp"
#include "support/storage_graphs.hpp"

namespace remat::testing {
namespace {

struct Marked {
  std::vector<ResultRef> inputs;
  BufferMarks marks;
  Bytes size = 10;
  Time time = 1;
};

Problem problem_of(const std::vector<Marked>& rows) {
  GraphBuilder builder;
  OpId id = 0;
  for (const Marked& row : rows)
    builder.add({id++, "op", row.inputs, 0, row.size, row.time, false, row.marks});
  return {.graph = builder.build(), .lanes = kUnlimitedLanes};
}

/// Each buffer as `id:lower-upper`.
std::string summary(const PlanBuffers& found) {
  std::string text;
  for (const Buffer& buffer : found.buffers) {
    text += (text.empty() ? "" : " ") + buffer.id + ":" + std::to_string(buffer.lower) + "-" +
            std::to_string(buffer.upper);
  }
  return text;
}

/// In file order.
std::string summary(const std::vector<Marked>& rows, std::vector<Time> starts = {}) {
  Plan plan{std::vector<OpIndex>(rows.size()), std::move(starts)};
  std::iota(plan.ops.begin(), plan.ops.end(), 0);
  return summary(plan_buffers(problem_of(rows), plan));
}

/// Few distinct sizes, so that `inplace` often applies.
Graph with_random_marks(const Graph& graph, Random& random) {
  GraphBuilder builder;
  for (OpIndex index = 0; index < graph.size(); ++index) {
    Operator op = graph.describe(index);
    op.output_mem = op.output_mem == 0 ? 0 : op.output_mem > 30 ? 24 : 7;
    const auto some_input = [&] {
      return op.inputs[random.below(static_cast<std::int32_t>(op.inputs.size()))];
    };
    if (!op.inputs.empty()) {
      if (random.chance(0.6)) op.marks.inplace = some_input();
      if (random.chance(0.2)) op.marks.identity = some_input();
      if (random.chance(0.15)) op.marks.ignores.push_back(some_input());
    }
    op.marks.external = random.chance(0.08);
    op.marks.device = random.chance(0.15) ? 2 : 0;
    builder.add(op);
  }
  return builder.build();
}

/// File order with recomputations, each run on the lane that is free first.
Plan random_plan(const Graph& graph, int lanes, Random& random) {
  Plan plan;
  std::vector<Time> lane_free(lanes);
  std::vector<Time> ready(graph.size());
  for (OpIndex next = 0; next < graph.size();) {
    const OpIndex op = next > 0 && random.chance(0.2) ? random.below(next) : next++;
    Time& lane = *std::ranges::min_element(lane_free);
    Time start = std::max(lane, plan.starts.empty() ? 0 : plan.starts.back());
    for (const OpIndex input : graph.inputs(op)) start = std::max(start, ready[input]);
    lane = ready[op] = start + graph.time_cost(op);
    plan.ops.push_back(op);
    plan.starts.push_back(start);
  }
  return plan;
}

TEST(PlanBuffers, FollowTheMemoryRule) {
  Problem problem{.graph = graph_of({{{}, 0, 10}, {{0}, 5, 20}})};
  const Plan plan{{0, 0, 1}};
  EXPECT_EQ(summary(plan_buffers(problem, plan)), "0:0-1 0#2:1-3 1:2-3 1.scratch:2-3");
  problem.rule = MemoryRule::kOverlap;
  EXPECT_EQ(summary(plan_buffers(problem, plan)), "0:1-2 0#2:3-5 1:5-6 1.scratch:4-5");
  EXPECT_EQ(summary(plan_buffers(problem, plan, Strategy::kSlots)), "0:0-1 0#2:1-3 1:2-3 1.scratch:2-3");
}

TEST(PlanBuffers, InPlaceNeedsTheLastReaderAndEqualSizes) {
  EXPECT_EQ(summary({{}, {{0}, {.inplace = 0}}, {{1}, {.inplace = 1}}}), "0:0-3");
  EXPECT_EQ(summary({{}, {{0}, {.inplace = 0}}, {{0}}}), "0:0-3 1:1-2 2:2-3");
  EXPECT_EQ(summary({{}, {{0}, {.inplace = 0}, 9}}), "0:0-2 1:1-2");
  EXPECT_EQ(summary({{{}, {.external = true}}, {{0}, {.inplace = 0}}}), "1:1-2");
  EXPECT_EQ(summary({{}, {{0}, {.inplace = 0, .device = 1}}}), "0:0-2 1:1-2");
}

TEST(PlanBuffers, InPlaceWaitsForReadersOnOtherLanes) {
  const std::vector<Marked> rows{{}, {{0}, {}, 10, 2}, {{0}, {.inplace = 0}, 10, 5}};
  EXPECT_EQ(summary(rows, {0, 1, 2}), "0:0-3 1:1-3 2:2-3");
  EXPECT_EQ(summary(rows, {0, 1, 3}), "0:0-3 1:1-2");
}

TEST(PlanBuffers, AViewKeepsItsBufferAliveAndSafeFromInPlace) {
  EXPECT_EQ(summary({{}, {{0}, {.identity = 0}}, {{0}, {.inplace = 0}}, {{1}}}), "0:0-4 2:2-3 3:3-4");
  EXPECT_EQ(summary({{}, {{0}, {.identity = 0}}, {{1}, {.inplace = 1}}}), "0:0-3");
  EXPECT_EQ(summary({{{}, {.external = true}}, {{0}, {.identity = 0}}}), "");
}

TEST(PlanBuffers, AnIgnoredInputIsReleasedAfterItsRealReaders) {
  EXPECT_EQ(summary({{}, {{0}}, {{0, 1}, {.ignores = {0}}}}), "0:0-2 1:1-3 2:2-3");
}

TEST(PlanBuffers, SayWhichRunsAllocateAndRelease) {
  const PlanBuffers found = plan_buffers(problem_of({{}, {}, {{0}, {.inplace = 0}}, {{2}}}), {{0, 1, 2, 3}});
  EXPECT_EQ(found.first_run, (std::vector<RunIndex>{0, 1, 3}));
  EXPECT_EQ(found.last_run, (std::vector<RunIndex>{3, 1, 3}));
}

TEST(PlanBuffers, GiveEachResultItsOwnAndHoldWhatIsKeptOrResident) {
  GraphBuilder builder;
  builder.add({.id = 0, .results = {10, 20, 30}});
  builder.add({.id = 1, .inputs = {{0, 1}}, .output_mem = 20, .marks = {.inplace = ResultRef(0, 1)}});
  builder.add({.id = 2});
  const Problem problem{.graph = builder.build({.outputs = {{0, 2}}, .resident = 5})};
  const PlanBuffers found = plan_buffers(problem, {{0, 1, 2}});
  EXPECT_EQ(summary(found), "0[0]:0-1 0[1]:0-2 0[2]:0-3 2:2-3 resident:0-3");
  EXPECT_EQ(found.kept, (std::vector<std::uint8_t>{0, 0, 1, 0, 1}));
  EXPECT_EQ(found.copies[found.copy_begin[1]].buffer, 1);
}

TEST(PlanBuffers, AViewDoesNotWidenItsBuffer) {
  EXPECT_EQ(plan_buffers(problem_of({{}, {{0}, {.identity = 0}, 99}}), {{0, 1}}).buffers.at(0).size, 10);
}

TEST(BufferActions, ReleaseSpentInputsBeforeStoringOnlyUnderOverlap) {
  Problem problem{.graph = graph_of({{}, {{0}, 5}})};
  const auto second_step = [&](Strategy strategy) {
    const auto [actions, begin] = buffer_actions(plan_buffers(problem, {{0, 1}}, strategy));
    constexpr std::array kVerbs{"store", "scratch", "release"};
    std::string text;
    for (const auto [verb, after, subject] : std::span(actions).subspan(begin.at(1))) {
      text +=
          (after ? " then " : " ") + (kVerbs.at(static_cast<std::size_t>(verb)) + std::to_string(subject));
    }
    return text;
  };
  const std::string additive = " store1 scratch2 then release0 then release1";
  EXPECT_EQ(second_step(Strategy::kOffsets), additive);
  problem.rule = MemoryRule::kOverlap;
  EXPECT_EQ(second_step(Strategy::kOffsets), " scratch2 then release0 then store1 then release1");
  EXPECT_EQ(second_step(Strategy::kSlots), additive);
}

TEST(PlanBuffers, RefuseARunThatCannotBeMade) {
  EXPECT_THROW((void)plan_buffers(problem_of({{}, {{0}}}), {{1, 0}}), std::invalid_argument);
}

TEST(PlanBuffers, PeakAsThePlanDoes) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    Random random(seed);
    const bool overlap = seed % 3 == 0;
    const Problem problem{.graph = seed % 4 == 0 ? random_graph(seed, 30) : random_storage_graph(seed, 30),
                          .rule = overlap ? MemoryRule::kOverlap : MemoryRule::kAdditive,
                          .lanes = overlap ? 1 : random.between(1, 4)};
    const Plan plan = random_plan(problem.graph, problem.lanes, random);
    const Layout layout = allocate(plan_buffers(problem, plan).buffers, {Strategy::kPool});
    ASSERT_EQ(layout.lower_bound(), replay(problem, plan).peak) << seed;
  }
}

TEST(Validator, CatchesAResultThatIsOverwrittenOrSharedAcrossLanes) {
  const Problem problem = problem_of({{}, {}, {{0}}});
  const auto judge = [&](const Plan& plan, const std::vector<Bytes>& offsets) {
    return execution_fault(problem, plan, plan_buffers(problem, plan), {offsets, {}, {{.size = 30}}});
  };
  EXPECT_EQ(judge({{0, 1, 2}}, {0, 10, 10}), "");
  EXPECT_EQ(judge({{0, 1, 2}}, {0, 9, 20}), "run 2 finds an input overwritten");
  EXPECT_EQ(judge({{0, 1, 2}}, {0, 10, 0}), "run 2 writes over an input");
  EXPECT_EQ(judge({{0, 1, 2}, {0, 1, 1}}, {0, 10, 10}), "run 2 shares storage across lanes");
}

TEST(Allocate, RandomPlansWithEveryMarkExecuteCorrectly) {
  std::array<int, 4> kinds_seen{};
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    Problem problem{.graph = with_random_marks(random_graph(seed, 25), random),
                    .rule = seed % 2 == 0 ? MemoryRule::kOverlap : MemoryRule::kAdditive,
                    .lanes = random.between(1, 4)};
    const Plan plan = random_plan(problem.graph, problem.lanes, random);
    for (const Strategy strategy : {Strategy::kOffsets, Strategy::kPool, Strategy::kSlots}) {
      const PlanBuffers found = plan_buffers(problem, plan, strategy);
      const Bytes alignment = seed % 5 == 0 ? 8 : 1;
      const Layout layout = allocate(found.buffers, {strategy, alignment}, {Effort::kQuick}, {.threads = 1});
      if (strategy == Strategy::kSlots) problem.rule = MemoryRule::kAdditive;
      ASSERT_EQ(layout_fault(found.buffers, layout, alignment), "") << seed;
      ASSERT_EQ(execution_fault(problem, plan, found, layout), "") << seed;
      for (const CopyStorage& storage : found.copies) ++kinds_seen.at(static_cast<std::size_t>(storage.kind));
    }
  }
  EXPECT_GT(std::ranges::min(kinds_seen), 300);
}

}  // namespace
}  // namespace remat::testing
