#include <algorithm>

#include "cli/examples.hpp"

namespace remat::testing {
namespace {

std::string worked_as(const std::string& format) {
  return check_on(kWorked, "0 1 2 3 4 2 5", {"--format", format}).out;
}

/// A graph of one operator, in the JSON form so that its name can be anything.
std::string named_as(const std::string& name, const std::string& format) {
  const Json op = {{"id", 0},      {"name", name},    {"inputs", Json::array()},
                   {"run_mem", 0}, {"output_mem", 1}, {"time_cost", 1}};
  const Json graph = {{"budget", 9}, {"operators", Json::array({op})}};
  const Outcome outcome = run_on(graph.dump(), "solve", {"--format", format});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

TEST(Formats, AGraphWithNoSizesNeverSpeaksOfBytes) {
  const std::string bare = "digraph { a -> b -> c -> d; a -> d }";
  for (Words words : std::vector<Words>{{"solve"},
                                        {"solve", "--budget", "1"},
                                        {"solve", "--format", "trace"},
                                        {"min-memory"},
                                        {"sweep"},
                                        {"allocate"},
                                        {"partition", "--stages", "2", "--stage-budget", "9"}}) {
    words.insert(words.begin() + 1, "-");
    const std::string report = run_remat(words, {.input = bare}).out;
    EXPECT_CONTAINS(report, "slot");
    EXPECT_FALSE(contains(report, "byte")) << report;
  }
  EXPECT_EQ(json_of(bare, "solve").at("memory_unit"), "slots");
  EXPECT_FALSE(json_of(kDiamond, "solve").contains("memory_unit"));
  EXPECT_EQ(run_on(bare, "solve", {"--budget", "4MiB"}).status, 2);
}

TEST(Formats, AnUpperBoundIsLabelled) {
  const std::string graph = R"({"upper_bound": true, "operators": [{"output_mem": 80, "time_cost": 1}]})";
  EXPECT_CONTAINS(run_on(graph, "solve").out, "Peak:     at most 80 bytes");
  EXPECT_CONTAINS(run_on(graph, "min-memory").out, "upper bound");
  EXPECT_EQ(json_of(graph, "solve").at("upper_bound"), true);
}

TEST(Formats, CsvHasTheReplay) {
  EXPECT_EQ(worked_as("csv"),
            "step,id,name,repeat,start,end,lane,memory_before,memory_during,memory_after,frees\n"
            "1,0,A,0,0,10,0,0,100,100,\n2,1,B,0,10,15,0,100,200,200,\n3,2,C,0,15,20,0,200,300,300,\n"
            "4,3,D,0,20,22,0,300,350,200,1|2\n5,4,E,0,22,24,0,200,300,200,3\n"
            "6,2,C,1,24,29,0,200,300,300,\n7,5,F,0,29,31,0,300,350,100,0|4|2|5\n");
}

TEST(Formats, OpsFreeEachResultAfterItsLastReader) {
  EXPECT_EQ(worked_as("ops"),
            "# remat ops 1\nrun 0  # A\nrun 1  # B\nrun 2  # C\nrun 3  # D\nfree 1\nfree 2\nrun 4  # E\n"
            "free 3\nrun 2  # C′\nrun 5  # F\nfree 0\nfree 4\nfree 2\n");
}

TEST(Formats, DotLeadsEachReaderToTheCopyItReads) {
  const std::string dot = worked_as("dot");
  EXPECT_CONTAINS(dot, R"(step6 [label="C′\nstep 6, id 2", style=dashed];)");
  EXPECT_CONTAINS(dot, "step3 -> step4;");
  EXPECT_CONTAINS(dot, "step6 -> step7;");
  EXPECT_FALSE(contains(dot, "step3 -> step7;"));
}

TEST(Formats, TraceHasASliceForEachRunAndMemoryInTimeOrder) {
  const std::string plan =
      "run 10 start=0 lane=0\nrun 12 start=10 lane=0\nrun 11 start=10 lane=1\nrun 13 start=17 lane=0\n";
  const Json trace = Json::parse(check_on(kDiamond, plan, {"--format", "trace", "--lanes", "2"}).out);
  Json slices;
  Json memory;
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X")
      slices.push_back({event.at("name"), event.at("ts"), event.at("dur"), event.at("tid")});
    if (event.at("name") == "Memory") memory.push_back({event.at("ts"), event.at("args").at("bytes")});
  }
  EXPECT_EQ(slices, Json::parse(R"([["load",0,10,1],["right",10,7,1],["left",10,5,2],["Return",17,2,1]])"));
  EXPECT_EQ(memory,
            Json::parse("[[0,100],[10,100],[10,250],[10,470],[15,450],[17,350],[17,400],[19,50],[19,0]]"));
}

TEST(Names, CannotSteerATerminalInAnyFormat) {
  const Words dangers = {"\x1b", "\r", "\a", "\x7f", "\u009b", "\u202e", "\u202c", "\u2028"};
  std::string name = "a";
  for (const std::string& danger : dangers) name += danger + "b";
  for (const char* const format : {"text", "json", "csv", "dot", "trace", "ops"}) {
    const std::string text = named_as(name, format);
    for (const std::string& danger : dangers) EXPECT_FALSE(contains(text, danger)) << format;
  }
  EXPECT_CONTAINS(named_as(name, "text"), R"(a\x1bb\x0db\x07b\x7fb\x9bb\u202eb)");
}

TEST(Names, SurviveATraceExactly) {
  const std::string name = "Größe \"卷积\" \\ </script>\n\x1b😀";
  const Json events = Json::parse(named_as(name, "trace")).at("traceEvents");
  EXPECT_EQ(std::ranges::count_if(events, [&](const Json& event) { return event.at("name") == name; }), 1);
}

TEST(Names, AreNoFormulasInCsv) {
  EXPECT_CONTAINS(named_as("=1+2", "csv"), "\n1,0,'=1+2,0,");
  EXPECT_CONTAINS(named_as("@SUM(A1,\"x\")", "csv"), R"csv(,"'@SUM(A1,""x"")",)csv");
  EXPECT_CONTAINS(named_as("a; -1", "csv"), R"(,"a; '-1",)");
  EXPECT_CONTAINS(named_as("conv-1", "csv"), ",conv-1,");
}

TEST(Names, StayInsideTheirDotLabelAndOpsComment) {
  EXPECT_CONTAINS(named_as(R"(a"]; \N &lt;)", "dot"), R"(label="a\"]; \\N &amp;lt;\n)");
  EXPECT_EQ(named_as("a\nrun 7", "ops"), "# remat ops 1\nrun 0  # a\\x0arun 7\n");
}

TEST(Names, GetTheirIdsWhenTheyAreSharedOrLookLikeOne) {
  const std::string graph = "end 9\n0 Add 0 0 1 1\n1 Add 1 0 0 1 1\n2 7 1 1 0 1 1\n3 end 1 2 0 1 1\n";
  EXPECT_CONTAINS(run_on(graph, "solve").out, "  Add (id 0), Add (id 1), 7 (id 2), end\n");
}

TEST(Names, InMessagesAreSpelledOutToo) {
  EXPECT_CONTAINS(run_remat({"solve", "no\x1b[2J\xff\xe2\x80"}).err, R"(cannot read no\x1b[2J\xff\xe2\x80:)");
}

}  // namespace
}  // namespace remat::testing
