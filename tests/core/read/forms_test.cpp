#include "read/reading.hpp"
#include "support/graphs.hpp"

namespace remat::testing {
namespace {

const std::string kNamed = R"(total_memory: 6000
output: Return
node load 0 100 10 inputs=-
node left 20 2000 5 inputs=load
node right 0 150 7 inputs=load
node Return 0 50 2 inputs=left,right
)";

TEST(Named, ReadsItsSpellings) {
  expect_clean(kNamed);
  EXPECT_EQ(read_graph(kNamed).format, Format::kNamed);
  for (const char* inputs : {"inputs=left, right", "Inputs = [left, \"right\"]", "inputs: LEFT right"}) {
    expect_clean(replaced(kNamed, "inputs=left,right", inputs));
  }
  for (const char* none : {"", " inputs=", " inputs=[]"}) expect_clean(replaced(kNamed, " inputs=-", none));
  for (const char* separator : {"\t", ",", ";"}) expect_clean(replaced(kNamed, " ", separator));
  expect_clean(replaced(replaced(kNamed, "node", "NODE"), "2000", "2 kB"));
}

TEST(Named, TakesKeywordsAndLaterOperatorsAsInputs) {
  const Operator op = last_operator(
      "node a 0 1 1 inputs=once,output:0,x[0] once\nnode once 0 1 1\nnode output:0 0 1 1\nnode x[0] 0 1 1");
  EXPECT_EQ(op, (Operator{0, "a", {1, 2, 3}, 0, 1, 1, true}));
}

TEST(Named, DoesNotTakeANumberedOperatorForAHeader) {
  EXPECT_EQ(last_operator("node 1 100 100 100"), (Operator{0, "1", {}, 100, 100, 100}));
}

TEST(Named, SaysWhatIsWrong) {
  expect_error(replaced(kNamed, "left,right", "left,rihgt"), "6:32: no operator is called 'rihgt'");
  expect_error(replaced(kNamed, "0 100 10", "100 10"), "3:18: expected 3 numbers after the name");
  expect_error(replaced(kNamed, "inputs=left", "deps=left"), "6:20: unknown mark 'deps'");
  expect_error("nod first 0 1 1 inputs=-\n" + kNamed, "1:1: expected 'node NAME");
  EXPECT_EQ(listed(read_graph("node a 0 1 1\nnode a 0 1 1").diagnostics),
            "1:6: 'a' is defined more than once\n2:6: 'a' is defined more than once\n");
}

const std::string kListing = R"(Node a{"A", {}, 100, 100, 10};
Node b{"B", {}, 100, 100, 5};
Node c{"C", {}, 100, 100, 5};
Node d{"D", {a, b, c}, 50, 100, 2};
Node e{"E", {d}, 100, 100, 2};
Node f{"F", {a, c, e}, 50, 100, 2};
std::vector<Node> all_nodes = {a, b, c, d, e, f};
std::string output_name = "F";
long total_memory = 350;
)";

void expect_worked1(const std::string& text, std::string_view warning = "") {
  expect_reads_as({.graph = worked1().graph, .budget = 350, .output = "F", .rule = MemoryRule::kOverlap},
                  text, warning);
}

TEST(Listing, ReadsTheStatementHoweverItWasCopied) {
  expect_worked1(kListing);
  expect_worked1("Example 1: " + replaced(kListing, "\n", " "));
  expect_worked1(replaced(kListing, ", ", ",\n"));
  expect_worked1(replaced(replaced(kListing, "{\"", "{“"), "\",", "”,"));
  expect_worked1("```cpp\n" + replaced(kListing, ";", "") + "```");
}

TEST(Listing, ReadsOtherWaysToWriteTheSameProgram) {
  for (const char* b : {R"(const Node b("B", {}, 100, 100, 5))", R"(Node b = {"B", {}, 0x64, 100LL, 5,})",
                        R"(auto b = remat::Node{"B", {}, (1 << 7) - 28, 2 * 100 / 2, 5})",
                        R"(const int k = 10 * 10; Node b{"B", {}, k, k, 5})"}) {
    expect_worked1(replaced(kListing, R"(Node b{"B", {}, 100, 100, 5})", b));
  }
  expect_worked1(
      "#include <vector>\nstruct Node { int run_mem = 0; };\nint main() {\n/* Node z{\"Z\", {}, 1, 1, 1}; "
      "*/\n" +
      kListing +
      "for (auto& n : ExecuteOrder(all_nodes, output_name, total_memory)) printf(\"%s\", n.name);\n}");
  expect_worked1(kListing.substr(0, kListing.find("std::string")) + R"(ExecuteOrder(all_nodes, "F", 350);)");
}

TEST(Listing, RefusesWhatOnlyRunningTheProgramWouldTell) {
  expect_error(kListing + R"(for (int i = 0; i < 3; ++i) { f(); Node g{"G", {f}, 1, 1, 1}; })",
               "10:41: a Node in a loop");
  expect_error(kListing + "a.time_cost = 3;", "10:1: a change to 'a' cannot be read");
  expect_error(kListing + R"(all_nodes.push_back(Node("G", {f}, 1, 1, 1));)",
               "10:26: each Node needs a variable");
  expect_error(kListing + "total_memory = 400;", "10:16: '400' contradicts '350' on line 9");
  expect_error(replaced(kListing, "350", "350 GB"), "9:25: expected ';' after the budget");
  expect_error(replaced(kListing, "350", "0350"), "9:21: the budget '0350' is octal");
}

TEST(Listing, SaysWhatIsWrong) {
  expect_error(replaced(kListing, "{d}", "{x}"), "5:14: no operator is called 'x'");
  expect_error(replaced(kListing, "100, 10}", "10}"), "1:24: expected ',' and time_cost, found '}'");
  expect_error(replaced(kListing, "100, 10}", "-1, 10}"), "1:22: output_mem is negative");
  expect_error(replaced(kListing, "350", "1 << 60"), "9:21: the budget is above the limit");
  expect_error(kListing + "/* Node", "10:1: this comment is never closed");
  expect_worked1(replaced(kListing, "d, e, f}", "d, e}"), "6:6: warning: 'f' is not in all_nodes");
}

const std::string kJson = R"({"version": 1, "budget": 6000, "output": "Return", "operators": [
 {"id": 0, "name": "load", "output_mem": 100, "time_cost": 10},
 {"name": "left", "inputs": [0], "run_mem": 20, "output_mem": 2000, "time_cost": 5},
 {"name": "right", "inputs": ["load"], "output_mem": 150, "time_cost": 7},
 {"name": "Return", "inputs": [1, "right"], "output_mem": 50, "time_cost": 2}
]})";

TEST(Json, ReadsItsSpellings) {
  expect_clean(kJson);
  expect_clean(replaced(kJson, "output_mem", "outputMem"));
  expect_clean(replaced(kJson, "2000", "\"2 kB\""));
  expect_clean(replaced(replaced(kJson, "[0]", R"(["0"])"), "1, \"budget", "1.0, \"budget"));
  expect_clean(replaced(kJson, "150", "150.000"));
  expect_clean(replaced(kJson, R"("output": "Return")", R"("output": 3)"));
  expect_clean(
      replaced(kJson, "\"name\"", R"(/* a note */ "metadata": {"a": [[1]]}, "inplace": null, "name")"));
  expect_clean(replaced(kJson, "\"load\"", "“load”"));
  expect_clean("Graph 1\n" + kJson, "1:1: warning: the text above the graph");
  EXPECT_EQ(last_operator(R"([{"id": 4, "output_mem": 1, "time_cost": 2}])"),
            (Operator{4, "4", {}, 0, 1, 2}));
}

TEST(Json, SaysWhatIsWrongAndWhere) {
  expect_error(replaced(kJson, "2000", "-2000"), "3:49: output_mem '-2000' is negative");
  expect_error(replaced(kJson, "2000", "NaN"), "3:63: invalid JSON: 'NaN' cannot stand here");
  expect_error(replaced(kJson, "2000", "[2000]"), "3:49: expected a number or a string for 'output_mem'");
  expect_error(replaced(kJson, "[1, \"right\"]", "[1,\"rihgt\"]"), "5:34: no operator is called 'rihgt'");
  expect_error(replaced(kJson, "\"run_mem\"", "\"scratch\""), "3:34: unknown key 'scratch'");
  expect_error(replaced(kJson, "\"run_mem\"", "\"time_cost\""), "3:71: 'time_cost' is given twice");
  expect_error(replaced(kJson, ", \"time_cost\": 7", ""), "4:2: 'right' has no time");
  expect_error(replaced(kJson, "\"left\"", "\"right\""), "5:35: several operators are called 'right'");
  expect_error(replaced(kJson, "\"version\": 1", "\"version\": 3"), "1:2: this is version '3' of the format");
  expect_error(replaced(kJson, "2}\n", "2},\n"), "6:1: invalid JSON: a comma before the closing bracket");
  expect_error(replaced(kJson, "\"", "'"), "1:2: JSON needs double quotes");
  expect_error(kJson.substr(0, kJson.size() - 2), "6:1: the JSON is cut short");
  expect_error(R"({"steps": [{"op": 0}]})", "1:1: this is a plan, not a graph");
}

TEST(Dot, NeedsOnlyEdges) {
  EXPECT_EQ(read_graph("digraph { a -> b }").graph.describe(1), (Operator{1, "b", {0}, 0, 1, 1}));
  EXPECT_EQ(read_graph("DiGraph G\n{\n a → b\n}").graph.describe(1), (Operator{1, "b", {0}, 0, 1, 1}));
}

TEST(Dot, ReadsTheWholeGrammar) {
  expect_clean(R"(/* a
    comment */ strict digraph "toy" {
    graph [rankdir=LR, total_memory="6 kB"]; output = Return
    node [shape=box output_mem=50][time_cost=2]; edge [color=red]
    load [output_mem=100; time_cost=10, label=<<b>lo</b>ad>]
    subgraph cluster { node [time_cost=5, run_mem=20] "le" + "ft" [output_mem=2000] }
    load:out:s -> { left right } -> "Ret\
urn" [label="x"]  // a chain
    right [output_mem=150, time_cost=7, run_mem=""]
  })");
}

TEST(Dot, TakesNumberedNodesAsIdsAndTheirLabelsAsNames) {
  EXPECT_EQ(read_graph("digraph { 7 -> 3; 3 [label=Add, inplace=7, once=true] }").graph.describe(1),
            (Operator{3, "Add", {7}, 0, 1, 1, true, {7}}));
  EXPECT_EQ(read_graph(R"(digraph { node [label="\N"] 7 -> 3 })").graph.name(1), "3");
}

TEST(Dot, WarnsOfCostsThatWouldBeLost) {
  const std::string costs = "digraph { node [output_mem=1, time_cost=1] ";
  expect_diagnostic(read_graph(costs + "a [time=3] }").diagnostics, "1:52: warning: 'time' was ignored");
  expect_diagnostic(read_graph(costs + "a -> b [run_mem=3] }").diagnostics,
                    "1:60: warning: 'run_mem' means nothing here");
  expect_diagnostic(read_graph(costs + "a [resident=3] }").diagnostics,
                    "1:56: warning: 'resident' means nothing here");
}

TEST(Dot, SaysWhatIsWrong) {
  expect_error("graph { a -- b }", "1:1: the graph is undirected");
  expect_error("digraph { a -- b }", "1:13: an edge needs a direction");
  expect_error("digraph { conv-1 -> b }", "1:15: a name with a hyphen needs double quotes");
  expect_error("digraph { a -> b", "1:17: expected '}', found the end of the text");
  expect_error("digraph { a -> \"b }",
               "1:16: expected a name or a value, found a quote that is never closed");
  expect_error("digraph { a } digraph { b }", "1:15: expected nothing after");
  expect_error("digraph { a [inplace=b] }", "1:22: no node is called 'b'");
  expect_error("digraph { a -> a }", "1:11: the graph has a cycle");
  expect_error("digraph {}", "1:1: the graph has no operators");
}

}  // namespace
}  // namespace remat::testing
