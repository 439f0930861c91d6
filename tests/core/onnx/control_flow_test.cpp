#include "onnx/models.hpp"

namespace remat::testing {
namespace {

using namespace proto;

std::string branches(const std::string& then_body, const std::string& else_body) {
  return output("y") + node("y", "If", {"c"},
                            subgraph("then_branch", then_body + output("t")) +
                                subgraph("else_branch", else_body + output("e")));
}

std::string branching(const std::string& condition) {
  return input("x", {6}) + node("a", "Neg", {"x"}) + node("b", "Abs", {"x"}) + condition +
         branches(node("t", "Relu", {"a"}), node("e", "Exp", {"b"}));
}

const std::string kUndecided = input("x", {6}) + input("c", {}, kBool);

TEST(OnnxIf, InlinesTheBranchThatAConstantChooses) {
  EXPECT_EQ(outline_of(graph_in(branching(integers("c", {0})))), "a() f32[6]\nb() f32[6]\ne(b) f32[6]\n");
}

TEST(OnnxIf, KeepsAliveWhatEitherBranchReads) {
  const Graph graph = graph_in(branching(input("c", {}, kBool)));
  EXPECT_EQ(outline_of(graph), "a() f32[6]\nb() f32[6]\ny(b a) f32[6]\n");
  EXPECT_FALSE(graph.traits().upper_bound);
}

TEST(OnnxIf, NeedsTheMemoryOfItsLargerBranch) {
  const auto spread = [](const std::string& name, std::int64_t rows) {
    return integers(name + ".to", {rows, 6}) + node(name + ".wide", "Expand", {"x", name + ".to"}) +
           node(name, "ReduceMax", {name + ".wide"}, attribute("axes", {0}));
  };
  for (const bool then_is_larger : {false, true}) {
    const Graph graph = graph_in(kUndecided + branches(spread("t", then_is_larger ? 1000 : 10),
                                                       spread("e", then_is_larger ? 10 : 1000)));
    ASSERT_EQ(outline_of(graph), "y() f32[1,6]\n");
    EXPECT_EQ(graph.run_mem(0), 4 * 1000 * 6);
  }
}

TEST(OnnxIf, HoldsTheWeightsOfBothBranches) {
  const Graph graph =
      graph_in(kUndecided + branches(constant("u", {6, 500}) + node("t", "MatMul", {"x", "u"}),
                                     weight("v", {6, 500}) + node("e", "MatMul", {"x", "v"})));
  EXPECT_EQ(graph.resident(), 24 + 1 + (2 * 4 * 6 * 500));
}

TEST(OnnxIf, BranchesOfTwoSizesGiveAnUpperBound) {
  const Graph graph = graph_in(kUndecided + branches(node("t", "Relu", {"x"}), node("e", "Concat", {"x", "x"},
                                                                                    attribute("axis", {0}))));
  EXPECT_EQ(outline_of(graph), "y() f32[12]\n");
  EXPECT_TRUE(graph.traits().upper_bound);
}

/// `body` makes "next" from "state". A second output stacks every "next".
std::string loop(const std::string& count, const std::string& body, const Names& outputs = {"y"}) {
  const std::string whole = input("i", {}, kInt64) + input("go", {}, kBool) + shapeless_input("state") +
                            body + node("on", "Identity", {"go"}) + output("on") + output("next") +
                            (outputs.size() > 1 ? output("next") : "");
  return input("x", {6}) + count + output(outputs.back()) +
         field(1, node_fields("loop", "Loop", {"n", "", "x"}, outputs, subgraph("body", whole)));
}

const std::string kSteady = weight("u", {6, 900}) + weight("v", {900, 6}) +
                            node("wide", "MatMul", {"state", "u"}) + node("next", "MatMul", {"wide", "v"});

TEST(OnnxLoop, NeedsTheMemoryOfOneIterationAndTheTimeOfAll) {
  const Graph few = graph_in(loop(integers("n", {2}), kSteady));
  const Graph many = graph_in(loop(integers("n", {2'000'000}), kSteady));
  EXPECT_EQ(outline_of(many), "loop() f32[6]\n");
  // The wide tensor, and the state that the iteration before has left.
  EXPECT_EQ(many.run_mem(0), (4 * 900) + 24);
  EXPECT_EQ(few.run_mem(0), many.run_mem(0));
  EXPECT_GE(many.resident(), 2 * 4 * 6 * 900);
  EXPECT_GT(many.time_cost(0), 100'000 * few.time_cost(0));
}

TEST(OnnxLoop, FollowsAStateThatGrows) {
  const std::string doubling = node("next", "Concat", {"state", "state"}, attribute("axis", {0}));
  EXPECT_EQ(outline_of(graph_in(loop(integers("n", {3}), doubling))), "loop() f32[48]\n");
}

TEST(OnnxLoop, AsksForACountThatSizesDependOn) {
  const std::string graph = loop(input("n", {}, kInt64), kSteady, {"last", "all"});
  EXPECT_EQ(error_in(graph),
            "node 'loop' (Loop): its sizes depend on how many times it runs; give that: --dim loop.trips=N");
  EXPECT_EQ(outline_of(graph_in(graph, {.dims = {{"loop.trips", 7}}})), "loop() f32[6] f32[7,6]\n");
}

TEST(OnnxScan, StacksItsOutputsAndCountsItsBody) {
  const std::string body = shapeless_input("state") + kSteady + output("next");
  const Graph graph =
      graph_in(input("x", {50, 6}) + output("y") +
               node("y", "Scan", {"x"}, attribute("num_scan_inputs", {1}) + subgraph("body", body)));
  EXPECT_EQ(outline_of(graph), "y() f32[50,6]\n");
  EXPECT_EQ(graph.run_mem(0), (4 * 900) + 24 + 24);
}

}  // namespace
}  // namespace remat::testing
