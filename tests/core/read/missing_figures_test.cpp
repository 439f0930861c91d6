#include "read/reading.hpp"

namespace remat::testing {
namespace {

using Sizes = std::vector<Bytes>;

Sizes sizes_in(const std::string& text, const ReadOptions& options = {}) {
  const GraphFile file = read_graph(text, options);
  EXPECT_FALSE(has_errors(file.diagnostics)) << listed(file.diagnostics);
  Sizes sizes;
  for (ResultIndex result = 0; result < file.graph.result_count(); ++result)
    sizes.push_back(file.graph.result_bytes(result));
  return sizes;
}

const std::string kBare = "digraph { p [label=\"f32[512,512]\", fontsize=10]; p -> q -> r }";

TEST(MissingFigures, AGraphWithNoSizesCountsSlots) {
  for (const std::string& text :
       {kBare, std::string("p q\nq r\n"), std::string("flowchart LR\np --> q --> r\n")}) {
    const GraphFile file = read_graph(text);
    expect_diagnostic(file.diagnostics,
                      "0:0: warning: the graph has no sizes or times, so memory is counted in slots");
    EXPECT_TRUE(file.graph.counts_slots());
    EXPECT_EQ(sizes_in(text), (Sizes{1, 1, 1}));
  }
}

TEST(MissingFigures, SlotsTakeNoBudgetInBytes) {
  const GraphFile file = read_graph(kBare);
  for (const char* budget : {"4MiB", "2 B", "1kB"}) {
    const std::string errors = listed(make_problem(file, {.budget = budget}).diagnostics);
    EXPECT_NE(errors.find("is in bytes, but the graph has no sizes"), std::string::npos) << errors;
  }
  for (const char* budget : {"2", "2 slots", "100%"})
    EXPECT_EQ(make_problem(file, {.budget = budget}).problem.budget, 2);
  EXPECT_TRUE(has_errors(read_graph("digraph { total_memory=\"4MiB\"; p -> q }").diagnostics));
  EXPECT_TRUE(has_errors(make_problem(read_graph(kClean), {.budget = "2 slots"}).diagnostics));
}

TEST(MissingFigures, NumbersUnderAnotherKeyAreOffered) {
  const std::string text = "digraph {\np [size=700, flops=3]\nq [size=90, flops=4]\np -> q }";
  expect_error(text,
               "2:9: no operator has a size under 'output_mem', and the file has numbers under 'size', "
               "'flops'; name the key");
  EXPECT_EQ(read_graph(text).origin.numeric_keys, (std::vector<std::string>{"size", "flops"}));
  EXPECT_EQ(sizes_in(text, {.size_key = "size"}), (Sizes{700, 90}));
  EXPECT_TRUE(read_graph(text, {.unit_sizes = true}).graph.counts_slots());
  expect_diagnostic(read_graph(text, {.size_key = "bytes"}).diagnostics,
                    "0:0: nothing has the attribute 'bytes'");
}

TEST(MissingFigures, OneMissingSizeIsAnErrorUntilADefaultIsGiven) {
  const std::string text = "digraph { node [time_cost=2]\np [output_mem=700]\nq [outptu_mem=900]\np -> q }";
  expect_error(text,
               "3:1: 'q' has no size, and the file has numbers under 'outptu_mem'; name the key of the sizes "
               "with --size-key, say what a missing size is with --default-size");
  EXPECT_TRUE(read_graph(text).origin.lacks_sizes);
  EXPECT_EQ(sizes_in(text, {.default_size = "2KiB"}), (Sizes{700, 2048}));
  EXPECT_FALSE(read_graph(kBare, {.default_size = "8"}).graph.counts_slots());
  EXPECT_TRUE(has_errors(read_graph(text, {.default_size = "large"}).diagnostics));
  expect_error(R"({"operators": [{"id": 0, "name": "p", "output_mem": 5}, {"id": 1, "name": "q"}]})",
               "1:57: 'q' has no size");
}

TEST(MissingFigures, AMisspeltCostIsAnErrorEvenWithNoGap) {
  expect_error("digraph { node [output_mem=1, time_cost=1]\np [ouptut_mem=900] }",
               "2:15: 'ouptut_mem' seems misspelt");
  expect_error("digraph {\np [output_mem=9, time_cost=1, runn_mem=900] }", "2:40: 'runn_mem' seems misspelt");
}

TEST(MissingFigures, TimesAreAllGivenOrCountedInRuns) {
  expect_diagnostic(read_graph("digraph { node [output_mem=4]; p -> q }").diagnostics,
                    "0:0: warning: the graph has no times, so time is counted in runs");
  const std::string text = "digraph { node [output_mem=4]\np [time_cost=30]\nq\np -> q }";
  expect_error(text, "3:1: 'q' has no time; say what a missing time is with --default-time");
  EXPECT_EQ(read_graph(text, {.default_time = "0"}).graph.time_cost(1), 0);
}

TEST(MissingFigures, AChoiceOfSizesSettlesNoTime) {
  const std::string gap = "digraph {\np [output_mem=4, time_cost=30]\nq\np -> q }";
  const std::string slip = "digraph { node [output_mem=4, time_cost=1]\np [tme_cost=30] }";
  for (ReadOptions options : {ReadOptions{.default_size = "8"}, ReadOptions{.unit_sizes = true}}) {
    expect_diagnostic(read_graph(gap, options).diagnostics, "3:1: 'q' has no time");
    expect_diagnostic(read_graph(slip, options).diagnostics, "2:13: 'tme_cost' seems misspelt");
    options.default_time = "7";
    EXPECT_EQ(read_graph(gap, options).graph.time_cost(1), 7);
    EXPECT_FALSE(has_errors(read_graph(slip, options).diagnostics));
  }
}

TEST(EdgeSizes, AResultIsAsLargeAsItsLargestEdge) {
  for (
      const char* text :
      {"source,target,output_mem\np,q,700\np,r,300\nq,r,50\n",
       "p q {'output_mem': 700}\np r {'output_mem': 300}\nq r {'output_mem': 50}\n",
       "digraph { p -> q [output_mem=700]; edge [output_mem=50]; p -> r; q -> r }",
       R"({"nodes": [{"id": "p"}, {"id": "q"}, {"id": "r"}], "links": [{"source": "p", "target": "q", "output_mem": 700},
            {"source": "q", "target": "r", "output_mem": 50}]})"}) {
    EXPECT_EQ(sizes_in(text), (Sizes{700, 50, 0})) << text;
  }
}

TEST(EdgeSizes, TheUserChoosesWhereNodesHaveThemToo) {
  const std::string text = "digraph { node [time_cost=1, output_mem=5]\np -> q [output_mem=700] }";
  expect_diagnostic(read_graph(text).diagnostics, "2:20: warning: both nodes and edges have sizes");
  EXPECT_TRUE(read_graph(text).origin.has_both_sizes);
  EXPECT_EQ(sizes_in(text, {.sizes_from = SizesFrom::kNodes}), (Sizes{5, 5}));
  EXPECT_EQ(sizes_in(text, {.sizes_from = SizesFrom::kEdges}), (Sizes{700, 0}));
  expect_diagnostic(read_graph("digraph { p [output_mem=1] }", {.sizes_from = SizesFrom::kEdges}).diagnostics,
                    "0:0: --sizes-from asks for the sizes on edges");
}

TEST(Foreign, ResidentBytesOutputsAndResultsCount) {
  for (
      const char* text :
      {R"(digraph { resident=90; outputs="p[0]"; node [time_cost=1]; p [results="10,20"]; q [output_mem=5]; p -> q [result=1] })",
       R"({"graph": {"resident": 90, "outputs": ["p"]}, "nodes": [{"id": "p", "results": [10, 20], "time_cost": 1},
            {"id": "q", "output_mem": 5, "time_cost": 1}], "links": [{"source": "p", "target": "q", "result": 1}]})"}) {
    SCOPED_TRACE(text);
    const GraphFile file = read_graph(text);
    ASSERT_EQ(listed(file.diagnostics), "");
    EXPECT_EQ(sizes_in(text), (Sizes{10, 20, 5}));
    EXPECT_EQ(file.graph.resident(), 90);
    EXPECT_EQ(file.graph.traits().outputs, (std::vector<ResultRef>{{0, 0}}));
    EXPECT_EQ(file.graph.reads(1)[0], 1);
    EXPECT_EQ(file_order_peak(file.graph, MemoryRule::kAdditive), 125);
  }
}

TEST(Foreign, EdgesCanMeanDependsOn) {
  for (const char* text :
       {"digraph { app -> lib; app -> main }", "app lib\napp main\n", "flowchart TD\napp --> lib & main\n"}) {
    const Graph graph = read_graph(text, {.reverse_edges = true}).graph;
    ASSERT_EQ(graph.size(), 3) << text;
    EXPECT_EQ(graph.name(2), "app");
    EXPECT_EQ(graph.inputs(2).size(), 2U);
  }
  EXPECT_TRUE(has_errors(read_graph(kClean, {.reverse_edges = true}).diagnostics));
}

}  // namespace
}  // namespace remat::testing
