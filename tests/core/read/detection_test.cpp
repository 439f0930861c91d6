#include "read/reading.hpp"

namespace remat::testing {
namespace {

/// The line so many times, with its number in place of each `#`.
std::string numbered(const std::string& line, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += replaced(line, "#", std::to_string(i)) + '\n';
  return text;
}

void expect_taken_for(InputFormat format, OpIndex size, const std::string& text,
                      const ReadOptions& options = {}) {
  const GraphFile file = read_graph(text, options);
  SCOPED_TRACE(listed(file.diagnostics) + text.substr(0, 300));
  EXPECT_EQ(file.origin.input_format, format);
  EXPECT_EQ(file.graph.size(), size);
}

TEST(Detection, DotIsDotHoweverLateItsFirstEdge) {
  using enum InputFormat;
  for (const char* node : {"v# [shape=box];", "v# [output_mem=\"64.000000\"]", "v#", "\"v #\";"}) {
    expect_taken_for(kDot, 902,
                     "digraph {\n" + numbered(node, 900) + "y [output_mem=1]; z [output_mem=1]; y -> z\n}\n",
                     {.default_size = "1"});
  }
}

TEST(Detection, AListingIsAListingAtAnyLength) {
  using enum InputFormat;
  const std::string listing = numbered("Node n#{\"Conv-#\", {}, 0, 4096, 15};", 500);
  expect_taken_for(kListing, 500, listing);
  expect_taken_for(kListing, 500, numbered("int filler#;", 300) + listing);
}

TEST(Detection, AnArrowInANameMakesNoEdge) {
  using enum InputFormat;
  const std::string named =
      "total_memory: 50\nnode \"ij,jk->ik\" 0 400 3 inputs=-\nnode sum 0 8 1 inputs=\"ij,jk->ik\"\n";
  expect_taken_for(kNamed, 2, named);
  EXPECT_EQ(read_graph(named).graph.name(0), "ij,jk->ik");
  expect_taken_for(kChallenge, 2, "b->c 50\n0 a->b 0 0 400 3\n1 b->c 1 0 0 8 1\n");
}

TEST(Detection, ABrokenFileGetsTheErrorsOfItsOwnFormat) {
  using enum InputFormat;
  for (const auto& [format, text] : std::vector<std::pair<InputFormat, std::string>>{
           {kDot, "digraph {\n" + numbered("a# -> b#", 600)},
           {kNamed, "node \"a->b\" 0 five 6 inputs=-\n"},
           {kListing, numbered("Node n#{\"a\", {}, 0, 1, 1};", 300) + "Node last{\"b\", {none}, 0, 1, 1};\n"},
           {kMermaid, "flowchart TD\na -->\n"}}) {
    expect_taken_for(format, 0, text);
  }
}

TEST(Detection, AnEdgeListIsWhatRemains) {
  using enum InputFormat;
  expect_taken_for(kEdgeList, 3, "a -> b\nb -> c\n");
  expect_taken_for(kEdgeList, 1200, numbered("a# b#", 600));
  expect_taken_for(kEdgeList, 3, "node graph\ngraph digraph\n");
}

TEST(Detection, TheFormatCanBeNamed) {
  using enum InputFormat;
  const std::string flowchart = "graph TD\nTD --> end1\n";
  expect_taken_for(kMermaid, 2, flowchart);
  expect_taken_for(kEdgeList, 3, "graph TD\nTD next\n", {.input_format = kEdgeList});
  expect_taken_for(kChallenge, 4, kClean, {.input_format = kChallenge});
  for (const InputFormat other :
       {kListing, kNamed, kJson, kDot, kNodeLink, kMxnet, kMermaid, kEdgeList, kOnnx}) {
    expect_taken_for(other, 0, kClean, {.input_format = other});
    EXPECT_EQ(parse_input_format(to_string(other)), other);
  }
}

}  // namespace
}  // namespace remat::testing
