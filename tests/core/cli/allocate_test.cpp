#include "cli/examples.hpp"

namespace remat::testing {
namespace {

/// Every moment holds 4 bytes, yet no arena of 4 exists.
constexpr const char* kFragmenting =
    "id,lower,upper,size\na,0,1,2\nb,0,2,2\nc,1,3,1\nd,1,4,1\ne,2,3,1\nf,2,4,1\ng,3,5,2\nh,4,5,2\n";

/// Keeping A for E takes 300 bytes, and making it again 200.
constexpr const char* kSkip =
    "E 300\n0 A 0 0 100 1\n1 B 1 0 0 100 1\n2 C 1 1 0 100 1\n3 D 1 2 0 1 1\n4 E 2 0 3 0 1 1\n";

/// The cache example of 17 operators, with sizes that --unit-sizes must disregard.
std::string texture_graph() {
  const std::vector<std::string> inputs{"0",      "1 0", "0",    "1 2",     "2 3 1",  "0",
                                        "1 5",    "1 6", "1 7",  "2 8 6",   "0",      "2 10 9",
                                        "2 1 10", "1 4", "1 13", "2 12 14", "2 15 11"};
  std::string text = "op16 5\n";
  for (std::size_t id = 0; id < inputs.size(); ++id) {
    text += std::to_string(id) + " op" + std::to_string(id) + " " + inputs[id] + " 7 4096 1\n";
  }
  return text;
}

TEST(Allocate, WritesATableWithOffsetsAsJsonAndCsv) {
  const std::string table = "id,lower,end,size\nx,0,1,5\ny,1,2,3\n";
  const Json json = json_of(table, "allocate", {"--alignment", "4"});
  EXPECT_EQ(json["status"], "optimal");
  EXPECT_EQ(json["arena"], 9);
  EXPECT_EQ(json["lower_bound"], 8);
  EXPECT_EQ(json["buffers"][0],
            Json::parse(R"({"id":"x","lower":0,"upper":2,"size":5,"offset":4,"device":0})"));
  EXPECT_EQ(run_on(table, "allocate", {"--alignment", "4", "--format", "csv"}).out,
            "id,lower,upper,size,offset\nx,0,2,5,4\ny,1,3,3,0\n");
}

TEST(Allocate, SaysWhetherAMissedCapacityIsOutOfReach) {
  EXPECT_EQ(json_of(kFragmenting, "allocate", {"--capacity", "4"}, 3)["status"], "infeasible");
  EXPECT_EQ(json_of(kFragmenting, "allocate", {"--capacity", "5", "--strategy", "pool", "--range", "0"},
                    3)["status"],
            "unknown");
  EXPECT_CONTAINS(run_on(kFragmenting, "allocate", {"--capacity", "1KiB"}).out, "it fits");
}

TEST(Allocate, KeepsAnEarlierFileWhenNothingFits) {
  const Folder folder;
  const Outcome outcome =
      run_on(kFragmenting, "allocate", {"--capacity", "4", "-o", folder.write("out", "earlier")});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_CONTAINS(outcome.err, "no layout fits in 4 bytes; the best takes 5 bytes");
  EXPECT_EQ(folder.read("out"), "earlier");
}

TEST(Allocate, SuggestsABudgetThatLeavesRoomForTheWaste) {
  EXPECT_CONTAINS(run_on(kSkip, "allocate", {"--alignment", "128"}).out,
                  "fragmentation puts the arena 56 bytes over");
  const Json over = json_of(kSkip, "allocate", {"--alignment", "128"});
  EXPECT_EQ(over["over_budget"], 56);
  EXPECT_LE(
      json_of(kSkip, "allocate", {"--alignment", "128", "--budget", over["tighter_budget"].dump()})["arena"],
      300);
}

TEST(Allocate, TakesAParallelPlanFromAFileAndRefusesAnInvalidOne) {
  const Folder folder;
  const std::string plan = folder.write("plan", run_on(kDiamond, "solve", {"--lanes", "2", "--json"}).out);
  const Json json = json_of(kDiamond, "allocate", {"--plan", plan});
  EXPECT_EQ(json["time"], 19);
  EXPECT_EQ(json["arena"], 470);
  EXPECT_EQ(check_on(kDiamond, json.dump()).status, 0) << "a layout is a plan too";

  const Outcome outcome = run_on(kDiamond, "allocate", {"--plan", folder.write("bad", "10\n13\n")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_CONTAINS(outcome.err, "bad:2:1: step 2");
  EXPECT_EQ(run_on(kDiamond, "allocate", {"--budget", "10"}).status, 3);
}

TEST(Allocate, ReportsEachResultsStorageAndEachDevicesArena) {
  const Json json =
      json_of("D 99\n0 A 0 0 8 1\n1 B 1 0 0 8 1 inplace=0\n2 C 1 1 0 4 1 device=1\n3 D 1 2 0 8 1 external\n",
              "allocate", {"--strategy", "pool", "--range", "auto"});
  EXPECT_EQ(
      json["steps"][1],
      Json::parse(R"({"op":1,"start":1,"lane":0,"kind":"inplace","buffer":"0","offset":0,"storage":0})"));
  EXPECT_EQ(json["steps"][3]["kind"], "external");
  EXPECT_EQ(json["arenas"][1]["arena"], 4);
  EXPECT_EQ(json["arena"], 12);
}

TEST(Allocate, ListsWhatEachStepAllocatesAndDeletesInItsSlots) {
  for (const auto& [budget, recomputations] : {std::pair(5, 0), std::pair(4, 1)}) {
    const Json json = json_of(texture_graph(), "allocate",
                              {"--strategy", "slots", "--unit-sizes", "--budget", std::to_string(budget)});
    EXPECT_EQ(json["slots"], budget);
    EXPECT_EQ(json["recomputations"], recomputations);
    std::vector<Json> held(budget);
    for (const Json& step : json["steps"]) {
      for (const Json& made : step["allocate"])
        EXPECT_EQ(std::exchange(held.at(made["slot"]), made["buffer"]), Json());
      for (const Json& gone : step["delete"])
        EXPECT_EQ(std::exchange(held.at(gone["slot"]), Json()), gone["buffer"]);
    }
    EXPECT_EQ(held, std::vector<Json>(budget));
  }
  EXPECT_CONTAINS(run_on(kSkip, "allocate", {"--strategy", "slots"}).out,
                  "3. C: allocate in slot 2; then delete B in slot 1\n");
}

TEST(Allocate, RefusesFlagsThatItWouldNotHonour) {
  for (const Words& flags :
       {Words{"--budget", "4"}, {"--range", "2"}, {"--alignment", "0"}, {"--capacity", "50%"}}) {
    const Outcome outcome = run_on(kFragmenting, "allocate", flags);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, flags[0]);
  }
}

TEST(Allocate, NamesTheTensorsInItsCsvAndReadsThemBack) {
  const std::string graph = "B 300\n0 \"a, b\" 0 0 100 1\n1 B 1 0 7 100 1\n";
  const std::string csv = run_on(graph, "allocate", {"--format", "csv"}).out;
  EXPECT_TRUE(csv.starts_with("id,lower,upper,size,offset,name\n0,0,2,100,")) << csv;
  for (const char* name : {",\"a, b\"\n", ",B\n", ",B.scratch\n"}) EXPECT_CONTAINS(csv, name);
  EXPECT_EQ(run_on(csv, "allocate", {"--format", "csv"}).out, csv);
}

}  // namespace
}  // namespace remat::testing
