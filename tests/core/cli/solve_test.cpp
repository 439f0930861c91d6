#include <set>

#include <iterator>
#include <map>
#include <sstream>

#include "cli/examples.hpp"

namespace remat::testing {
namespace {

TEST(Solve, TellsThePlanAsTheStatementDoes) {
  const Outcome outcome = run_on(kWorked, "solve");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_CONTAINS(outcome.out, "D, E, C′, F\n");
  EXPECT_CONTAINS(outcome.out,
                  "Time:     31\n"
                  "Runs:     7, with 1 recomputation (marked ′)\n"
                  "Extra:    recomputing adds 5 (19.2%) to the 26 of running each operator once\n"
                  "Peak:     350 bytes, 100% of the budget\n"
                  "Budget:   350 bytes\n"
                  "Rule:     overlap (a result counts from the end of its run)\n"
                  "Skipped:  nothing\n"
                  "Bound:    no plan takes less than 31; the gap is 0%\n"
                  "Status:   optimal (proved)\n");
}

TEST(Solve, JsonHasItsVersionTheFiguresAndStepsById) {
  const Json plan = json_of(kDiamond, "solve");
  const Json expected = Json::parse(R"({"format": "remat-plan", "version": 1, "status": "optimal", "time": 24,
      "peak": 450, "lower_bound": 24, "budget": 600, "rule": "additive", "require": "output", "output": 13,
      "lanes": 1, "recompute": true, "base_time": 24, "recomputations": 0, "skipped": 1})");
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(plan.at(key), value) << key;
  EXPECT_EQ(plan.at("steps").size(), 4);
  EXPECT_EQ(plan.at("steps").back(), Json::parse(R"({"op": 13, "start": 22, "lane": 0})"));
}

TEST(Solve, HierarchyHoldsEveryOperatorOnce) {
  const std::string graph = generated({"chain", "--size", "100"});
  const Words flags = {"--budget", "100%", "--effort", "quick", "--no-recompute"};
  const Json blocks = json_of(graph, "solve", flags).at("hierarchy");
  EXPECT_GT(blocks.size(), 1);
  std::multiset<int> ops;
  for (const Json& block : blocks) {
    EXPECT_EQ(block.at("kind") == "root", block.at("parent").is_null());
    EXPECT_LT(block.at("parent"), block.at("block"));
    EXPECT_GE(block.at("repeat"), 1);
    for (const Json& op : block.at("ops")) ops.insert(op.get<int>());
  }
  EXPECT_EQ(ops.size(), 202);
  EXPECT_EQ(std::set<int>(ops.begin(), ops.end()).size(), 202);
  EXPECT_FALSE(json_of(kDiamond, "solve", {"--no-hierarchy"}).contains("hierarchy"));
}

TEST(Solve, RequireAndOutputChooseWhatRuns) {
  EXPECT_CONTAINS(run_on(kDiamond, "solve").out, "Skipped:  1 operator that Return does not need: probe\n");
  EXPECT_EQ(json_of(kDiamond, "solve", {"--require", "all"}).at("time"), 123);
  EXPECT_EQ(json_of(kDiamond, "solve", {"--output", "left"}).at("time"), 15);
}

TEST(Solve, BudgetsTakeUnitsAndPercentages) {
  EXPECT_EQ(json_of(kWorked, "solve", {"--budget", "1.5KiB"}).at("budget"), 1536);
  EXPECT_EQ(json_of(kWorked, "solve", {"--budget", "100%"}).at("time"), 26);
  EXPECT_TRUE(json_of(kWorked, "solve", {"--budget", "unlimited"}).at("budget").is_null());
}

TEST(Solve, SequentialOverridesLanes) {
  EXPECT_EQ(json_of(kDiamond, "solve", {"--lanes", "2"}).at("time"), 19);
  EXPECT_EQ(json_of(kDiamond, "solve", {"--lanes", "unlimited"}).at("time"), 19);
  EXPECT_EQ(json_of(kDiamond, "solve", {"--sequential", "--lanes", "2"}).at("time"), 24);
  const std::string text = run_on(kDiamond, "solve", {"--lanes", "unlimited"}).out;
  EXPECT_CONTAINS(text, "  start=17 (lane 1)  Return\n");
  EXPECT_CONTAINS(text, "Time:     19 on 2 lanes\n");
}

TEST(Solve, OnceMovesTheRecomputationElsewhere) {
  EXPECT_CONTAINS(run_on(kWorked, "solve", {"--once", "C*"}).out, "A′");
  EXPECT_EQ(json_of(kWorked, "solve", {"--once", "C", "--once", "A"}, 3).at("status"), "infeasible");
}

TEST(Solve, UnitSizesCountSlots) {
  EXPECT_CONTAINS(run_on(kDiamond, "solve", {"--unit-sizes", "--budget", "3"}).out,
                  "Peak:     3 slots, 100%");
}

TEST(Solve, ThreadsDoNotChangeTheOutput) {
  const std::string graph = generated({"layered", "--size", "60"});
  const Json one = json_of(graph, "solve", {"--effort", "quick", "--seed", "7", "--threads", "1"});
  EXPECT_EQ(one, json_of(graph, "solve", {"--effort", "quick", "--seed", "7", "--threads", "2"}));
}

TEST(NoPlan, SaysWhyAndWhatWouldFit) {
  const Outcome outcome = run_on(kWorked, "solve", {"--rule", "additive"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_CONTAINS(outcome.out, "Status:   infeasible");
  EXPECT_CONTAINS(outcome.out, "at least 450 bytes around D, holding A, B, C\n");
  EXPECT_CONTAINS(outcome.out, "in a budget of 450 bytes\n");
  EXPECT_CONTAINS(outcome.out, "with --rule overlap\n");
  EXPECT_CONTAINS(run_on(kWorked, "solve", {"--no-recompute"}).out, "without --no-recompute\n");
}

TEST(NoPlan, JsonOffersABudgetThatWorks) {
  const Json refusal = json_of(kWorked, "solve", {"--budget", "0", "--rule", "additive"}, 3);
  EXPECT_EQ(refusal.at("status"), "infeasible");
  EXPECT_TRUE(refusal.at("time").is_null());
  EXPECT_EQ(refusal.at("steps"), Json::array());
  EXPECT_EQ(refusal.at("fits_by_overlap"), false);
  const std::string budget = refusal.at("working_budget").dump();
  EXPECT_EQ(json_of(kWorked, "solve", {"--budget", budget, "--rule", "additive"}).at("peak"), 450);
}

TEST(NoPlan, ExportsStayEmptyAndTheReasonGoesToStandardError) {
  const Outcome outcome = run_on(kWorked, "solve", {"--budget", "10", "--format", "ops"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "");
  EXPECT_CONTAINS(outcome.err, "every plan needs at least 350 bytes");
}

TEST(MinMemory, OffersTheKneeAsDoesTheAdvice) {
  const std::string graph = R"({"operators": [
    {"id": 0, "inputs": [], "output_mem": 1, "time_cost": 1000}, {"id": 1, "inputs": [0], "output_mem": 1, "time_cost": 1},
    {"id": 2, "inputs": [1], "run_mem": 10000, "output_mem": 1, "time_cost": 1},
    {"id": 3, "inputs": [0, 2], "output_mem": 1, "time_cost": 1}]})";
  EXPECT_EQ(json_of(graph, "min-memory").at("knee"), Json::parse(R"({"budget": 10003, "time": 1003})"));
  const std::string offer = "Faster:   in a budget of 10,003 bytes (9.77 KiB), a plan takes 1,003\n";
  EXPECT_CONTAINS(run_on(graph, "min-memory").out, offer);
  EXPECT_CONTAINS(run_on(graph, "solve", {"--budget", "5000"}).out, offer);
}

TEST(ProgressLog, EndsWithEachPhasesPlanAndBounds) {
  const std::string log = run_on(generated({"worked1"}), "solve", {"--progress", "log"}).err;
  std::istringstream table(log.substr(log.find("done\n") + 5));
  std::map<std::string, Words> rows;
  for (std::string line; std::getline(table, line);) {
    std::istringstream cells(line);
    const Words row{std::istream_iterator<std::string>(cells), {}};
    rows[row.at(0)] = row;
  }
  EXPECT_EQ(rows.at("phase").at(1), "tasks");
  EXPECT_EQ(rows.at("min-cut").at(3), "31");
  EXPECT_EQ(rows.at("bounds").at(5), "29");
  EXPECT_EQ(rows.at("exact").at(5), "31");
}

TEST(MinMemory, GivesBothFigures) {
  const std::string graph = generated({"slots17"});
  const Json least = json_of(graph, "min-memory");
  EXPECT_EQ(least.at("peak"), 4);
  EXPECT_EQ(least.at("memory_bound").at("bytes"), 4);
  EXPECT_EQ(least.at("no_recompute").at("peak"), 5);
  EXPECT_EQ(check_on(graph, least.dump()).status, 0);
  EXPECT_EQ(json_of(graph, "min-memory", {"--no-recompute"}).at("peak"), 5);
  EXPECT_CONTAINS(run_on(graph, "min-memory", {"--unit-sizes"}).out,
                  "Least:    4 slots with recomputation (proved least)\n"
                  "Least:    5 slots without recomputation (proved least)\n");
}

TEST(Sweep, ListsTheBudgetsAskedForInOrder) {
  const Outcome outcome =
      run_on(kWorked, "sweep", {"--budget", "100%", "--budget", "10", "--budget", "350", "--format", "csv"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_CONTAINS(outcome.out, "budget,status,time,peak,lower_bound\n10,infeasible,,,");
  EXPECT_CONTAINS(outcome.out, "\n350,optimal,31,350,31\n400,optimal,26,400,26\n");
  EXPECT_EQ(run_on(kWorked, "sweep", {"--budget", "10"}).status, 3);
  EXPECT_EQ(run_on(kWorked, "sweep", {"--budget", "lots"}).status, 2);
}

TEST(Sweep, SpreadsFromTheLeastBudgetToNoRecomputation) {
  const Json points = json_of(kWorked, "sweep").at("points");
  EXPECT_EQ(points.front().at("budget"), 350);
  EXPECT_EQ(points.front().at("time"), 31);
  EXPECT_EQ(points.back().at("time"), 26);
  EXPECT_CONTAINS(run_on(kWorked, "sweep").out, "   350    31   19.2%   350   0%  optimal\n");
}

}  // namespace
}  // namespace remat::testing
