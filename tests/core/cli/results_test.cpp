#include <algorithm>
#include <fstream>

#include "cli/examples.hpp"
#include "text/link/link.hpp"

namespace remat::testing {
namespace {

constexpr const char* kModel = R"({"version": 2, "budget": 1300, "resident": 1000, "time_unit": "ns",
"outputs": [[1, 1], 5], "operators": [
{"name": "conv", "output_mem": 100, "time_cost": 9000, "scope": "net.0", "shapes": ["u8[10,10]"]},
{"name": "norm", "inputs": [0], "results": [100, 4], "time_cost": 3000, "scope": "net.0"},
{"name": "relu", "inputs": [1], "output_mem": 100, "time_cost": 500, "inplace": 1, "scope": "net.0"},
{"name": "conv_1", "inputs": [2], "output_mem": 180, "time_cost": 20000, "scope": "net.1"},
{"name": "loss", "inputs": [3], "output_mem": 1, "time_cost": 1000, "scope": "head"},
{"name": "grad", "inputs": [4, 0], "output_mem": 10, "time_cost": 2000, "scope": "net.0"}]})";
constexpr const char* kOrder = "0 1 2 3 4 0 5";

std::string fixture(const std::string& name) {
  return std::string(REMAT_FIXTURES "/") + name;
}

TEST(Results, TheReportSpeaksOfModulesAndUnits) {
  const Outcome outcome = check_on(kModel, kOrder);
  EXPECT_CONTAINS(outcome.out, "104 B  100 B      1 of 4       9 µs  net.0\n");
  EXPECT_CONTAINS(outcome.out, "    -  100 B      1 of 2       9 µs  conv\n");
  EXPECT_CONTAINS(outcome.out, "Time:     44,500 ns (44.5 µs)\n");
  EXPECT_CONTAINS(outcome.out, "Resident: 1,000 bytes");
  EXPECT_EQ(check_on(kModel, outcome.out).out, outcome.out);
}

TEST(Results, ExportsNameThem) {
  const auto as = [](const char* format) { return check_on(kModel, kOrder, {"--format", format}).out; };
  const Json plan = Json::parse(as("json"));
  EXPECT_EQ(plan.at("version"), 2);
  EXPECT_EQ(plan.at("peak"), 1284);
  EXPECT_EQ(plan.at("outputs"), Json::parse("[[1,1],5]"));
  EXPECT_EQ(plan.at("steps").at(2),
            Json::parse(R"({"op":2,"start":12000,"lane":0,"inplace":true,"frees":[[1,0]]})"));
  EXPECT_EQ(plan.at("breakdown").at("modules").at(1).at("saved"), 100);
  EXPECT_CONTAINS(as("csv"), ",1104,1104,1104,1[0],net.0\n");
  EXPECT_CONTAINS(as("dot"), "step2 -> step3 [label=\"[0]\"]");
  EXPECT_CONTAINS(as("trace"), R"("ts":12,"dur":0.5,)");
  EXPECT_CONTAINS(as("ops"), "run 2  # relu\nfree 1[0]\n");
  for (const char* format : {"json", "ops"}) EXPECT_EQ(check_on(kModel, as(format)).err, "") << format;
}

TEST(Results, AllocationHoldsWhatThePlanHolds) {
  const Folder folder;
  const Words plan{"--plan", folder.write("plan", kOrder)};
  const Json layout = json_of(kModel, "allocate", plan);
  EXPECT_EQ(layout.at("lower_bound"), layout.at("peak"));
  EXPECT_EQ(layout.at("steps").at(1).at("results").at(1).at("buffer"), "1[1]");
  EXPECT_CONTAINS(run_on(kModel, "allocate", plan).out, "2. norm: [0] allocate 100 bytes at ");
}

TEST(Results, ConvertRefusesToLoseThem) {
  const Outcome refused = run_on(kModel, "convert");
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "cannot hold this graph's operators with several results");
  const Outcome warned = run_on(generated({"unet", "--format", "json"}), "convert");
  EXPECT_EQ(warned.status, 0);
  EXPECT_CONTAINS(warned.err,
                  "warning: the challenge form cannot hold this graph's scopes, shapes or time unit");
  const Outcome kept = run_on(kDiamond, "convert", {"--keep", "left", "--format", "json"});
  EXPECT_EQ(Json::parse(kept.out).at("outputs"), Json::parse("[11]"));
}

TEST(Results, ASecondOutputPointsToKeep) {
  EXPECT_CONTAINS(run_on(kDiamond, "convert", {"--output", "left", "--output", "right"}).err, "--keep");
}

// The fixtures were written by version 0.1.0, and are never made again.
TEST(Version1, PlansShowTheFiguresThatTheyShowed) {
  const std::string graph = fixture("plans/marks.txt");
  for (const char* name : {"plans/v1-marks.json", "plans/v1-marks.ops"}) {
    const Outcome outcome = run_remat({"check", graph, fixture(name), "--json"});
    EXPECT_CONTAINS(outcome.err, "this is a version 1 plan");
    const Json plan = Json::parse(outcome.out);
    EXPECT_EQ(Json({plan.at("valid"), plan.at("version"), plan.at("peak"), plan.at("budget")}),
              Json({true, 1, 270, 333}));
  }
  const Outcome layout = run_remat({"allocate", graph, "--plan", fixture("plans/v1-marks.json")});
  EXPECT_CONTAINS(layout.out, "1. conv: allocate 120 bytes");
  EXPECT_CONTAINS(layout.out, "3. relu: in place");
}

TEST(Version1, ItsGraphIsConvertedAsItIsRead) {
  const auto read = [](const std::string& text, Version1 purpose) {
    return read_graph(text, {.version_1 = purpose});
  };
  const std::string text = "view 50%\n0 big 0 0 100 1 device=1\n1 view 1 0 0 120 1 identity=0 device=1\n";
  const GraphFile plain = read(text, Version1::kForPlans);
  EXPECT_TRUE(plain.graph.is_plain());
  EXPECT_EQ(plain.graph.marks(1), BufferMarks{.device = 1});
  EXPECT_EQ(plain.budget, 110);
  const Graph stored = read(text, Version1::kForAllocation).graph;
  EXPECT_EQ(stored.view_of(1), 0);
  EXPECT_EQ(stored.result_bytes(0), 120);

  // Version 1 could not describe resident bytes, so such a graph's marks have always counted.
  const std::string newer =
      R"({"version": 2, "resident": 1, "operators": [{"id": 0, "name": "a", "output_mem": 4},
      {"id": 1, "name": "b", "inputs": [0], "output_mem": 4, "identity": 0}]})";
  EXPECT_EQ(read(newer, Version1::kForPlans).graph.view_of(1), 0);
}

TEST(Version1, OnlyItsLinksSayThatMarksCountInAllocation) {
  const auto marks_in = [](const Words& flags) {
    const link::State state = link::read(run_remat(flags).out);
    return std::ranges::count(state.fields, std::pair<std::string, std::string>("marks", "allocation"));
  };
  const std::string graph = fixture("plans/marks.txt");
  const Folder folder;
  EXPECT_EQ(marks_in({"link", graph, "--plan", fixture("plans/v1-marks.json")}), 1);
  EXPECT_EQ(marks_in({"link", graph, "--budget", "999", "--plan", folder.write("plan", "0 1 2 3 4 5")}), 0);
  std::ifstream file(fixture("plans/v1-marks.link"));
  std::string address;
  file >> address;
  EXPECT_EQ(link::read(address).fields.back().second, "allocation");
}

}  // namespace
}  // namespace remat::testing
