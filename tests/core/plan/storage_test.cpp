#include <gtest/gtest.h>

#include "remat/events.hpp"
#include "remat/plan.hpp"

namespace remat {
namespace {

using Sizes = std::vector<Bytes>;

/// Ids are positions, and an operator that is given no time takes 1.
Graph build(std::vector<Operator> operators, const GraphTraits& traits = {}) {
  GraphBuilder builder;
  OpId id = 0;
  for (Operator& op : operators) {
    op.id = id++;
    if (op.time_cost == 0) op.time_cost = 1;
    builder.add(op);
  }
  return builder.build(traits);
}

Replay in_file_order(const Graph& graph, MemoryRule rule = MemoryRule::kAdditive) {
  const Problem problem{.graph = graph, .rule = rule, .require_all = true};
  return replay(problem, {.ops = required_ops(problem)});
}

TEST(Storage, EachResultLivesUntilItsOwnLastReader) {
  const Graph graph = build({{.results = {100, 4, 30}},
                             {.inputs = {0}, .output_mem = 10},
                             {.inputs = {1, {0, 1}}, .output_mem = 1}});
  const Lifetimes lives = lifetimes({.graph = graph}, {{0, 1, 2}});
  EXPECT_EQ(lives.replay.memory_during, (Sizes{134, 114, 15}));
  EXPECT_EQ(lives.replay.memory_left, (Sizes{104, 14, 0}));
  std::vector<RunIndex> freed_by;
  for (const CopyIndex copy : lives.made_by(0)) freed_by.push_back(lives.copies[copy].freed_by);
  EXPECT_EQ(freed_by, (std::vector<RunIndex>{1, 2, 0}));
}

TEST(Storage, AViewKeepsAliveTheCopyThatItRead) {
  const Graph graph = build({{.output_mem = 100},
                             {.inputs = {0}, .output_mem = 100, .marks = {.identity = 0}},
                             {.inputs = {0, 1}, .output_mem = 10}});
  EXPECT_EQ(in_file_order(graph).memory_during, (Sizes{100, 100, 110}));
  EXPECT_EQ(replay({.graph = graph}, {{0, 1, 0, 2}}).memory_during, (Sizes{100, 100, 200, 210}));
}

TEST(Storage, OnlyTheLastReaderWorksInPlace) {
  const Graph graph = build({{.output_mem = 100},
                             {.inputs = {0}, .output_mem = 100, .marks = {.inplace = 0}},
                             {.inputs = {0}, .output_mem = 1}});
  EXPECT_EQ(replay({.graph = graph}, {{0, 2, 1}}).peak, 101);
  EXPECT_EQ(replay({.graph = graph}, {{0, 1, 2}}).peak, 200);
  EXPECT_EQ(replay({.graph = graph, .lanes = 2}, {{0, 2, 1}, {0, 1, 1}}).peak, 201);
  EXPECT_EQ(replay({.graph = graph.with({.outputs = {{0}}})}, {{0, 2, 1}}).peak, 200);
}

TEST(Storage, TwoInputsOnOneStorageRuleOutInPlace) {
  const Graph graph = build({{.output_mem = 100},
                             {.inputs = {0}, .marks = {.identity = 0}},
                             {.inputs = {0, 1}, .output_mem = 100, .marks = {.inplace = 1}}});
  EXPECT_EQ(graph.inplace_of(2), 1);
  EXPECT_EQ(in_file_order(graph).peak, 200);
}

TEST(Storage, IgnoredAndExternalResultsTakeNoMemory) {
  const Graph graph = build({{.output_mem = 100},
                             {.output_mem = 1000, .marks = {.external = true}},
                             {.inputs = {0, 1}, .output_mem = 10, .marks = {.ignores = {0}}}});
  EXPECT_EQ(in_file_order(graph).memory_during, (Sizes{100, 0, 10}));
  EXPECT_EQ(replay({.graph = graph}, {{1, 2}}).violation->kind, Violation::Kind::kInputNotRun);
}

TEST(Storage, KeptOutputsAndResidentBytesStay) {
  const Graph graph = build({{.output_mem = 10}, {.output_mem = 20}, {.output_mem = 40}},
                            {.outputs = {{0}, {1}}, .resident = 1000});
  EXPECT_EQ(required_ops({.graph = graph}), (std::vector<OpIndex>{0, 1}));
  EXPECT_EQ(in_file_order(graph, MemoryRule::kOverlap).memory_after, (Sizes{1010, 1030, 1070}));
  EXPECT_EQ(replay({.graph = graph}, {{0, 1, 0}}).memory_during, (Sizes{1010, 1020, 1030}));
  const Violation violation = *replay({.graph = graph, .budget = 999}, {{0, 1}}).violation;
  EXPECT_EQ(violation.kind, Violation::Kind::kOverBudget);
  EXPECT_EQ(violation.run, 0);
}

TEST(Storage, AResultInPlaceCountsFromTheEventOfItsFinish) {
  const Graph graph = build({{.output_mem = 10, .time_cost = 2},
                             {.run_mem = 1, .output_mem = 5, .time_cost = 4},
                             {.inputs = {0}, .output_mem = 10, .time_cost = 2, .marks = {.inplace = 0}}});
  const Events events = events_of(lifetimes({.graph = graph, .lanes = 2}, {{0, 1, 2}, {0, 1, 2}}));
  using Indices = std::vector<std::int32_t>;
  EXPECT_EQ(events.start, (Indices{0, 1, 3}));
  EXPECT_EQ(events.finish, (Indices{2, 5, 4}));
  EXPECT_EQ(events.next_run, (Indices{2, 3, 3}));
  EXPECT_EQ(events.counted, (Indices{0, 1, 4}));
  EXPECT_EQ(events.memory, (Sizes{10, 16, 16, 16, 16, 5}));
  EXPECT_EQ(events.level, (Sizes{10, 16, 16, 16, 6, 0}));
}

TEST(Storage, DescribesOperatorsAsTheyWereAdded) {
  const Operator first{.id = 7, .output_mem = 7, .results = {3, 4}, .scope = "a.b", .shapes = {"", "u8[4]"}};
  const Operator second{
      .id = 2, .inputs = {7, {7, 1}}, .marks = {.identity = ResultRef(7, 1), .ignores = {7}}};
  GraphBuilder builder;
  builder.add(second);
  builder.add(first);
  const Graph graph = builder.build();
  EXPECT_EQ(graph.describe(0), first);
  EXPECT_EQ(graph.describe(1), second);
  EXPECT_EQ(graph.inputs(1).size(), 1U);
  EXPECT_EQ(graph.base(2), 1);
  EXPECT_TRUE(graph.result_readers(0).empty());
}

TEST(Storage, RefusesResultsThatDoNotExist) {
  EXPECT_THROW(build({{}, {.inputs = {{0, 1}}}}), GraphError);
  EXPECT_THROW(build({{.results = {1, 1}}, {.inputs = {0}, .marks = {.inplace = ResultRef(0, 1)}}}),
               GraphError);
  EXPECT_THROW(build({{}}, {.outputs = {{0, 1}}}), GraphError);
  EXPECT_THROW(build({{.results = {kMaxValue, 1}}}), GraphError);
  EXPECT_THROW(build({{.output_mem = 1}}, {.resident = kMaxValue}), GraphError);
  EXPECT_THROW(build({{.shapes = {"a", "b"}}}), GraphError);
}

}  // namespace
}  // namespace remat
