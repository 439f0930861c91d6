#include <gtest/gtest.h>

#include "cli/run_remat.hpp"

namespace remat::testing {
namespace {

const std::string kGraph = "out 600\n4 \"my load\" 0 0 100 10\n9 out 1 4 20 200 5 once inplace=4\n";

TEST(Convert, GoesThroughEveryFormWithoutLoss) {
  std::string text = kGraph;
  for (const char* format : {"json", "dot", "named", "listing", "challenge"}) {
    const Outcome outcome = run_remat({"convert", "-", "--format", format}, {.input = text});
    EXPECT_EQ(outcome.err, "") << format;
    EXPECT_NE(outcome.out, text) << format;
    text = outcome.out;
  }
  EXPECT_EQ(text, kGraph);
}

TEST(Convert, WritesTheFlagsIntoTheGraph) {
  const Outcome outcome =
      run_remat({"convert", "-", "--budget", "100%", "--require", "all", "--once", "my*", "--unit-sizes"},
                {.input = kGraph});
  EXPECT_EQ(
      outcome.out,
      "out 1 require=all memory_unit=slots\n4 \"my load\" 0 0 1 10 once\n9 out 1 4 0 1 5 once inplace=4\n");
}

TEST(Convert, SaysThatIdentifiersAreLeftOut) {
  const Outcome outcome = run_remat({"convert", "-", "--json"}, {.input = "digraph { n1 [label=load] }"});
  EXPECT_CONTAINS(outcome.err, "the nodes' identifiers are left out");
}

TEST(Convert, TakesTheFormAndCompressionFromTheFileName) {
  const Folder folder;
  run_remat({"convert", "-", "--out", folder.path("g.dot")}, {.input = kGraph});
  EXPECT_TRUE(folder.read("g.dot").starts_with("digraph"));
  run_remat({"convert", folder.path("g.dot"), "--out", folder.path("g.json.gz")});
  EXPECT_TRUE(folder.read("g.json.gz").starts_with("\x1F\x8B"));
  EXPECT_EQ(run_remat({"convert", folder.path("g.json.gz")}).out, kGraph);
}

TEST(Convert, WritesNothingForBadInput) {
  const Folder folder;
  const Outcome outcome =
      run_remat({"convert", "-", "--out", folder.path("g.json")}, {.input = kGraph + "5 x"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_CONTAINS(outcome.err, "<stdin>:4:4: the line ends early");
  EXPECT_TRUE(folder.names().empty());
}

}  // namespace
}  // namespace remat::testing
