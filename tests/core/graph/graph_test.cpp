#include "remat/graph.hpp"

#include <gtest/gtest.h>

#include "support/graphs.hpp"

namespace remat {
namespace {

using Kind = GraphFault::Kind;

Graph build(const std::vector<Operator>& ops) {
  GraphBuilder builder;
  for (const Operator& op : ops) builder.add(op);
  return builder.build();
}

std::vector<GraphFault> faults_of(const std::vector<Operator>& ops) {
  try {
    (void)build(ops);
  } catch (const GraphError& error) {
    return error.faults();
  }
  return {};
}

TEST(Graph, PutsInputsBeforeReadersAndCountsARepeatedInputOnce) {
  const Graph graph = build({{40, "out", {9, 5, 9}}, {9, "x", {5}}, {5, "x", {}}});
  EXPECT_EQ(graph.id(0), 5);
  EXPECT_EQ(graph.find_id(40), 2);
  EXPECT_EQ(graph.find_id(6), std::nullopt);
  EXPECT_EQ(graph.describe(2).inputs, (std::vector<ResultRef>{9, 5}));
  EXPECT_EQ(graph.readers(0).size(), 2U);
  EXPECT_EQ(graph.find_name("x"), graph.find_id(5));
}

TEST(Graph, ReportsSeveralFaultsInOrder) {
  const auto faults =
      faults_of({{0, "a", {7}}, {0, "b"}, {2, "c", {}, -1}, {3, "d", {}, 0, 0, 0, false, {.inplace = 2}}});
  ASSERT_EQ(faults.size(), 4U);
  EXPECT_EQ(faults[0].message, "operator a (id 0) reads id 7, which no operator has");
  EXPECT_EQ(faults[1].kind, Kind::kDuplicateId);
  EXPECT_EQ(faults[2].kind, Kind::kBadValue);
  EXPECT_EQ(faults[3].kind, Kind::kBadMark);
}

TEST(Graph, ShowsACycleAlongItsEdges) {
  const auto faults = faults_of({{0, "a", {2}}, {1, "b", {0}}, {2, "c", {1}}});
  ASSERT_EQ(faults.size(), 1U);
  EXPECT_EQ(faults[0].message, "the graph has a cycle: a (id 0) -> b (id 1) -> c (id 2) -> a (id 0)");
}

TEST(Graph, RefusesTotalsThatJavaScriptCannotHold) {
  const auto faults = faults_of({{0, "a", {}, 0, kMaxValue}, {1, "b", {}, 0, 1}});
  ASSERT_EQ(faults.size(), 1U);
  EXPECT_EQ(faults[0].kind, Kind::kTotalTooLarge);
  EXPECT_EQ(faults[0].position, 1);
}

TEST(Graph, SortsADeepChainListedBackwards) {
  constexpr OpId kDepth = 200'000;
  GraphBuilder builder;
  for (OpId id = kDepth; id > 0; --id) builder.add({id, "n", {id - 1}});
  builder.add({0, "n"});
  EXPECT_EQ(builder.build().id(kDepth), kDepth);
}

}  // namespace
}  // namespace remat
