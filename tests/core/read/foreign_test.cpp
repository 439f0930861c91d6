#include "read/reading.hpp"
#include "text/read/formats.hpp"

namespace remat::testing {
namespace {

using namespace std::string_literals;

constexpr std::string_view kDefaults =
    "0:0: warning: the graph has no sizes or times, so memory is counted in slots";
constexpr std::string_view kDiamond = "src() left(src) right(src) join(left,right)";

/// Each operator's name and inputs.
std::string structure(const Graph& graph) {
  std::string text;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    text += (op == 0 ? "" : " ") + std::string(graph.name(op)) + "(";
    for (const OpIndex input : graph.inputs(op))
      text += (text.ends_with('(') ? "" : ",") + std::string(graph.name(input));
    text += ")";
  }
  return text;
}

/// Each operator's size and time.
std::string costs(const Graph& graph) {
  std::string text;
  for (OpIndex op = 0; op < graph.size(); ++op)
    text += (op == 0 ? "" : " ") + std::to_string(graph.output_mem(op)) + "/" +
            std::to_string(graph.time_cost(op));
  return text;
}

Graph graph_in(const std::string& text, std::string_view diagnostic = "", const ReadOptions& options = {}) {
  SCOPED_TRACE(text);
  const GraphFile file = read_graph(text, options);
  expect_diagnostic(file.diagnostics, diagnostic);
  return file.graph;
}

/// Also as Windows and a chat would pass it on.
void expect_diamond(const std::string& text, std::string_view diagnostic = kDefaults) {
  for (const std::string& saved :
       {text, "\xEF\xBB\xBF" + replaced(text + "\n\n", "\n", "\r\n"), "```\n" + text + "\n```"})
    EXPECT_EQ(structure(graph_in(saved, diagnostic)), kDiamond) << saved;
}

const std::string kNodeLink = R"({"directed": true, "multigraph": false, "graph": {"name": "x"},
 "nodes": [{"id": 0, "name": "src", "cost_ram": 100, "cost_cpu": 10, "backward": false},
           {"id": 1, "name": "left", "cost_ram": 200.0, "cost_cpu": 5}],
 "links": [{"source": 0, "target": 1}]})";

TEST(NodeLink, TakesTheKeysThatAreNamed) {
  const Graph graph = graph_in(kNodeLink, "", {"cost_ram", "COST_CPU"});
  EXPECT_EQ(structure(graph), "src() left(src)");
  EXPECT_EQ(costs(graph), "100/10 200/5");
  EXPECT_EQ(costs(graph_in(kNodeLink, "", {"cost_ram", "cost_ram"})), "100/100 200/200");
  EXPECT_EQ(costs(graph_in(replaced(replaced(kNodeLink, "cost_ram", "output_mem"), "cost_cpu", "time_cost"))),
            "100/10 200/5");
}

TEST(NodeLink, NamesTheNumbersThatItDidNotUse) {
  graph_in(kNodeLink,
           "2:37: no operator has a size under 'output_mem', and the file has numbers under 'cost_ram', "
           "'cost_cpu'; name the key of the sizes with --size-key");
  graph_in(kNodeLink,
           "0:0: warning: the graph has no times, so time is counted in runs, and the file has numbers under "
           "'cost_cpu'",
           {"cost_ram"});
  graph_in(
      kNodeLink,
      "0:0: nothing has the attribute 'ram' that --size-key names, and the file has numbers under 'cost_ram'",
      {"ram", "cost_cpu"});
  graph_in(replaced(kNodeLink, "200.0", "null"), "3:12: 'left' has no size", {"cost_ram", "cost_cpu"});
  const Origin origin = read_graph(kNodeLink, {"ram", "cost_cpu"}).origin;
  EXPECT_EQ(origin.format, "node-link JSON");
  EXPECT_EQ(origin.numeric_keys, (std::vector<std::string>{"cost_ram", "cost_cpu"}));
  graph_in(kClean, "0:0: warning: --size-key and --time-key were not used", {"size"});
}

TEST(NodeLink, ReadsItsDialects) {
  const std::string names =
      R"("nodes": [{"name": "src"}, {"name": "left"}, {"name": "right"}, {"name": "join"}])";
  expect_diamond("{" + names + R"(, "links": [{"source": 0, "target": 1}, {"source": 0, "target": 2},
      {"source": 1, "target": 3, "key": 0}, {"source": 2, "target": 3}]})");
  expect_diamond(R"({"edges": [{"0": "src", "1": "left"}, {"from": "src", "to": "right"}, ["left", "join"],
      ["right", "join"]], )" +
                 names + "}");
  expect_diamond(R"({"edges": [["src", "left"], ["src", "right"], ["left", "join"], ["right", "join"]]})");
  EXPECT_EQ(structure(graph_in(R"({"nodes": [{"id": ["x", 0]}, {"id": "y"}], "links": [[["x", 0], "y"]]})",
                               kDefaults)),
            "(x, 0)() y((x, 0))");
}

TEST(NodeLink, SaysWhatIsWrong) {
  expect_error(replaced(kNodeLink, "true", "false"), "1:2: the graph is undirected");
  expect_error(replaced(kNodeLink, "\"target\": 1", "\"target\": 7"), "4:26: no node has the id '7'");
  expect_error(replaced(kNodeLink, "\"id\": 1", "\"id\": 0"), "3:12: more than one node has the id '0'");
  expect_error(replaced(kNodeLink, "target", "goal"), "4:12: an edge needs a \"source\" and a \"target\"");
}

const std::string kSymbol = R"({"nodes": [{"op": "null", "name": "src", "inputs": []},
 {"op": "relu", "name": "left", "attrs": {"act_type": "relu"}, "inputs": [[0, 0, 0]]},
 {"op": "relu", "name": "right", "inputs": [[0, 0]], "backward_source_id": -1},
 {"op": "add", "name": "join", "inputs": [[1, 0, 0], [2, 0, 1]]}],
 "arg_nodes": [0], "heads": [[3, 0, 0], [1, 0, 0]], "attrs": {"mxnet_version": ["int", 10900]}})";

TEST(Mxnet, ReadsASymbolAndKeepsItsHeads) {
  expect_diamond(kSymbol);
  EXPECT_EQ(graph_in(kSymbol, kDefaults).traits().outputs, (std::vector<ResultRef>{{3}, {1}}));
  expect_error(replaced(kSymbol, "[2, 0, 1]", "[3, 1, 0]"), "4:55: no node before this has the number 3");
}

TEST(Mxnet, CountsASlotForEachOutputThatIsUsed) {
  const std::string split = replaced(kSymbol, "[2, 0, 1]", "[2, 0, 0], [2, 2, 0]");
  const Graph graph = read_graph(split).graph;
  ASSERT_EQ(graph.size(), 4);
  EXPECT_EQ(graph.describe(2).results, (std::vector<Bytes>{1, 1, 1}));
  EXPECT_EQ(graph.reads(3).size(), 3U);
  const std::string sized = replaced(split, "\"backward_source_id\": -1", "\"output_mem\": 90");
  EXPECT_EQ(read_graph(sized, {.default_size = "1"}).graph.result_count(), 4);
  EXPECT_EQ(read_graph(split, {.lenient = true}).graph.result_count(), 4);
}

TEST(Mermaid, ReadsEveryKindOfLink) {
  for (const char* link : {" --> ", "-->", " ---> ", " ==> ", "-.->", " -..-> ", " -->|a; b| ",
                           " -- re-use --> ", " -. x .-> ", " == x ==> ", " --x ", " e1@--> ", " —> "}) {
    expect_diamond(replaced("flowchart TD\n src-left\n src-right; left & right-join", "-", link));
  }
}

TEST(Mermaid, ReadsShapesAndStepsOverStyles) {
  expect_diamond(R"(%%{init: {"theme": "dark"}}%%
graph LR;
  classDef big fill:#f9f,stroke:#333;
  subgraph one [The first part]
    direction TB
    in-1[(src)]:::big --> B(["left"]) & C{{right}}
  end
  B ~~~ C  %% only for the layout
  B & C --> D@{ shape: circle, label: "join" }
  style D fill:#bbf
  click D "https://example.org/a;b")");
  EXPECT_EQ(
      structure(graph_in(
          "graph TD\nA[\"a<br>#quot;b#quot; (c)\"] --> B[f32[8]] --> C[/x/] --> D>\"`**y**`\"]", kDefaults)),
      "a \"b\" (c)() f32[8](a \"b\" (c)) x(f32[8]) y(x)");
}

TEST(Mermaid, IsFoundInADocument) {
  const std::string chart = "graph TD\nsrc --> left & right --> join\n";
  for (const std::string& text : {"---\nconfig:\n  flowchart:\n    curve: linear\n---\n" + chart,
                                  "Steps:\n```mermaid\n" + chart + "```\nThen:\n```sh\nmake all\n```"}) {
    EXPECT_EQ(structure(read_graph(text).graph), kDiamond) << text;
  }
}

TEST(Mermaid, SaysWhatIsWrong) {
  expect_error("graph TD\n a --- b", "2:4: a link needs one direction");
  expect_error("graph TD\n a <--> b", "2:4: a link needs one direction");
  expect_error("graph TD\n a[x --> b", "2:4: this text is never closed by ']'");
  expect_error("graph TD\n a -->", "2:7: expected a node's name, found the end of the line");
  expect_error("graph TD\n a b", "2:4: expected a link such as -->, found 'b'");
  expect_error("graph TD\nsubgraph s\na\nend\nb --> s", "5:7: 's' is a subgraph");
}

const std::string kEdges = "src left\nsrc right\nleft join\nright join";

TEST(EdgeList, IsReadHoweverItWasSaved) {
  for (const char* separator : {" ", "   ", ",", "; ", "\t", " -> ", " → ", "-->"})
    expect_diamond(replaced(kEdges, " ", separator));
  for (const char* above : {"source,target\n", "From,To,\n,,\n", "# a comment\n", "sep=,\n\"SRC\",\"DST\"\n"})
    expect_diamond(above + replaced(kEdges, " ", ","));
  expect_diamond("\"\",\"from\",\"to\"\n1,src,left\n2,src,right\n3,left,join\n4,right,join");
  expect_diamond("target,kind,source\nleft,x,src\nright,,src\njoin,x,left\njoin,x,right");
  expect_diamond(
      "| from | to |\n|---|---|\n| src | left |\n| src | right |\n| left | join |\n| right | join |");
  expect_diamond("src -> left\nsrc -> right\nleft -> join\nright -> join  # last");
  expect_diamond(replaced(kEdges + "\n", "\n", " {}\n"));
  EXPECT_EQ(structure(graph_in("src dst\ndst a", kDefaults)), "src() dst(src) a(dst)");
  EXPECT_EQ(structure(graph_in("my input,\"b, c\"\nmy input,d", kDefaults)),
            "my input() b, c(my input) d(my input)");
  EXPECT_EQ(graph_in("7 3\n3 9", kDefaults).id(2), 9);
}

TEST(EdgeList, StepsOverATitleAndTakesSettings) {
  const GraphFile file = read_graph("My graph\nbudget: 3\nsource target\n" + kEdges);
  EXPECT_EQ(structure(file.graph), kDiamond);
  EXPECT_EQ(file.budget, 3);
  EXPECT_EQ(file.diagnostics.at(1).message, "'My graph' was taken for a title and ignored");
  EXPECT_EQ(read_graph("My graph\n" + kEdges).diagnostics.at(1).message,
            "'My graph' was read as an edge, though it meets no other; a title starts with #");
}

TEST(EdgeList, TellsCountsFromAnEdge) {
  const auto first_row = [](const std::string& row) { return read_graph(row + "\n1 2\n1 3\n3 4"); };
  for (const std::string row : {"4 3", "4 4 3"}) {
    EXPECT_EQ(structure(first_row(row).graph), "1() 2(1) 3(1) 4(3)");
    EXPECT_EQ(first_row(row).diagnostics.back().message,
              "'" + row + "' was taken for the numbers of nodes and edges");
  }
  EXPECT_EQ(structure(first_row("5 3").graph), "5() 1() 3(5,1) 2(1) 4(3)");
}

TEST(EdgeList, LeavesAHalfTypedChallengeFileToItsOwnReader) {
  for (const char* text : {"F 350\n0 F", "F 350\n0 F 1", "F 350\n0 A 0\n1 F 0"}) {
    const GraphFile file = read_graph(text);
    ASSERT_FALSE(file.diagnostics.empty()) << text;
    EXPECT_EQ(file.diagnostics.front().line, 2) << text;
  }
  EXPECT_EQ(read_graph("in 1\n1 2\n2 out").graph.size(), 4);
}

TEST(EdgeList, LosesNothingAfterALoneQuote) {
  EXPECT_EQ(graph_in("from,to\n\"5\"é disk\",b\n", kDefaults).name(0), "5\"é disk");
}

TEST(EdgeList, WarnsOfANameInTwoLetterCases) {
  EXPECT_EQ(read_graph(kEdges + "\nSrc join").diagnostics.back().message,
            "'Src' and 'src' were taken for two nodes");
}

TEST(EdgeList, TakesASizeFromTheLargestEdge) {
  graph_in("0 1 50\n0 2 70\n1 2 9",
           "1:5: no operator has a size under 'output_mem', and the file has numbers under 'weight'");
  for (const char* text : {"0 1 50\n0 2 70\n1 2 9", "from,to,Weight\n0,1,50\n0,2,70\n1,2,9",
                           "0 1 {'weight': 50}\n0 2 {'color': 'red', 'weight': 70}\n1 2 {'weight': 9}"}) {
    EXPECT_EQ(costs(read_graph(text, {"weight"}).graph), "70/1 9/1 0/1") << text;
  }
}

TEST(EdgeList, SaysWhatIsWrong) {
  expect_error(kEdges + "\njoin", "5:1: expected an edge, from a result to its reader, found 'join'");
  expect_error(kEdges + "\njoin a b",
               "5:8: an edge has two ends and perhaps a number, so 'b' is one field too many");
  expect_error("from,to\na,\"b\nc,d", "2:3: this quote is not closed on its line");
  expect_error("Dear reader\nthis is no graph\nbut a letter", "1:1: expected operators");
}

TEST(Dot, TakesNamesFromLabels) {
  const auto name = [](const std::string& attributes) {
    return std::string(graph_in("digraph G { -7 [" + attributes + "] }", kDefaults).name(0));
  };
  EXPECT_EQ(name("label=load"), "load");
  EXPECT_EQ(graph_in("digraph { \"Conv\\n input x\" }", kDefaults).name(0), "Conv input x");
  EXPECT_EQ(name("label=\"\""), "-7");
  EXPECT_EQ(name("label=\"w\n (4, 4)\\l\""), "w (4, 4)");
  EXPECT_EQ(name(R"(label="\N of \G\n\\N &lt;&#215;&gt;")"), "-7 of G \\N <×>");
  EXPECT_EQ(name("label=<<table><tr><td><b>con</b>v</td><td>a &amp; b<BR/>c</td></tr></table>>"),
            "conv a & b c");
  EXPECT_EQ(name(R"(label="{<in> conv|{a\|b|c}}", shape=record)"), "conv a|b c");
  EXPECT_EQ(name(R"(label="<\é\N\>> conv", shape=record)"), "conv");
}

TEST(Dot, StillKnowsNodesByTheirIdentifiers) {
  const GraphFile file = read_graph("digraph { output=b; node [label=add] a -> b -> c; c [label=a] }");
  const Problem problem = make_problem(file, {.once = {"c"}}).problem;
  EXPECT_EQ(problem.output, 1);
  EXPECT_TRUE(problem.graph.once(2));
  EXPECT_EQ(read_plan("a b c", problem).plan.ops, (std::vector<OpIndex>{0, 1, 2}));
  for (const Format format : kAllFormats) EXPECT_EQ(round_trip_fault(file, format), "");
}

TEST(Dot, ClearsADefaultWithAnEmptyValue) {
  EXPECT_EQ(
      graph_in(
          R"(digraph { node [output_mem=5, run_mem=2, once=true] a [output_mem="", run_mem="", once=""] })",
          kDefaults)
          .describe(0),
      (Operator{0, "a", {}, 0, 1, 1}));
}

TEST(Dot, NumbersNamedDevices) {
  const Graph graph =
      graph_in(R"(digraph { a [device="cuda:0"] b [device=cpu] c [device=CUDA] })", kDefaults);
  EXPECT_EQ(graph.marks(1).device, 1);
  EXPECT_EQ(graph.marks(2).device, 0);
  expect_error("digraph { a [device=0] b [device=cpu] }",
               "1:34: devices are given both by number and by name");
}

TEST(Dot, OffersNumbersThatAreNotForDrawing) {
  const std::string text =
      "digraph { size=\"7,7\"; a [size=100, fontsize=12, width=0.5]; a -> b [weight=2]; b [size=9] }";
  graph_in(text, "1:31: no operator has a size under 'output_mem', and the file has numbers under 'size';");
  EXPECT_EQ(costs(read_graph(text, {"size"}).graph), "100/1 9/1");
}

TEST(Foreign, FormatsHaveTheSameLimits) {
  for (const std::string& text :
       {kSymbol, kEdges, "graph TD\na --> b & c --> d"s, R"({"edges": [[0, 1], [0, 2], [1, 3], [2, 3]]})"s}) {
    EXPECT_EQ(text::read_graph(text, {.operators = 4, .edges = 4}).graph.size(), 4) << text;
    EXPECT_EQ(text::read_graph(text, {.operators = 3}).diagnostics.at(0).message,
              "there are more operators than the limit of 3");
    EXPECT_EQ(text::read_graph(text, {.edges = 3}).diagnostics.at(0).message,
              "there are more edges than the limit of 3");
  }
}

TEST(Foreign, FilesThatAreNotReadAreNamed) {
  expect_error("<?xml version=\"1.0\"?>\n<graphml><node id=\"a\"/></graphml>",
               "0:0: this is GraphML, which is not read; load");
  expect_error("graph [\n node [\n id 0\n ]\n node [\n id 1\n ]\n]", "0:0: this is GML");
  expect_error("HloModule m\n\nENTRY main {\n ROOT a = f32[2]{0} parameter(0)\n}", "0:0: this is HLO text");
  expect_error("graph():\n    %x : [num_users=1] = placeholder[target=x]", "0:0: this is an FX print-out");
  expect_error("class GraphModule(torch.nn.Module):\n    def forward(self, x):\n        return x",
               "0:0: this is an FX");
  expect_error(R"({"name": "a", "workflow": {"tasks": []}})", "0:0: this is WfCommons JSON");
  expect_error("\x08\1\0\0\0\0\0\0{\"w\": {}}"s,
               "0:0: this is a safetensors file, which holds weights and no graph");
  expect_error("PK\3\4" + std::string(26, '\0') + "model/data.pkl", "0:0: this is a pickled PyTorch file");
  expect_error("\x80\2\x8A\x0A\x6C\xFC\x9C\x46", "0:0: this is a pickled PyTorch file");
  expect_error("\x1C\0\0\0TFL3\x14\0\x20\0"s, "0:0: this is a TensorFlow Lite model");
  expect_error("\x14\0\0\0ORTM\0\0\x0A\0"s, "0:0: this is a model in ONNX Runtime's own format");
  expect_error("PK\3\4" + std::string(26, '\0') + "model/archive_format",
               "0:0: this is a program saved by torch.export (.pt2), which is not read; give the model to "
               "remat.torch.capture");
  expect_error("# remat ops 1\nrun 0\nrun 1\nfree 0", "0:0: this is a plan, not a graph");
  expect_clean("supportmap\n" + kClean, "1:1: warning: 'supportmap' was taken for a title");
  expect_clean("HloModule of mine\n" + kClean, "1:1: warning: 'HloModule of mine' was taken for a title");
}

}  // namespace
}  // namespace remat::testing
