#include "read/reading.hpp"
#include "support/graphs.hpp"
#include "text/read/formats.hpp"

namespace remat::testing {
namespace {

using Ops = std::vector<OpIndex>;

PlanFile plan_in(const std::string& text, std::string_view diagnostic = "",
                 const Problem& problem = worked1()) {
  SCOPED_TRACE(text);
  PlanFile file = read_plan(text, problem);
  expect_diagnostic(file.diagnostics, diagnostic);
  return file;
}

std::string flaw_in(const std::string& text, const Problem& problem = worked1()) {
  const PlanFile file = plan_in(text, "", problem);
  return file.flaw ? listed({&*file.flaw, 1}) : "";
}

const Problem kOddNames = make_problem(read_graph(R"(0 x 0 0 1 1
1 x' 0 0 1 1
2 Add 0 0 1 1
3 Add 0 0 1 1
4 "a, b #1" 0 0 1 1
5 y[0] 0 0 1 1
6 2 0 0 1 1
7 "en–dash" 0 0 1 1)"))
                              .problem;

TEST(ReadPlan, ReadsAnOrderInAnySpelling) {
  for (const char* text :
       {"0 1 2 3 4 2 5", "0,1,2\r\n3;4\t2\n5\n", "[0, 1, 2, 3, 4, 2, 5]", "{a, b, c, d, e, c', f}",
        "A→B→C->D -> E→C′→F", R"(["A", "B", "C", "D", "E", "C'", "F"])",
        "['A', 'B', 'C', 'D', 'E', 'C', 'F']", "Order: a b c d e c’ f # best",
        "std::vector<Node> order = {a, b, c, d, e, c, f};", "```\n# mine\n0 1 2 D E 2″ F (id 5)\n```",
        R"({"steps": [0, 1, 2, "D", {"op": 4}, {"op": "C"}, 5]})",
        "RUN a, run b\nrun c\nrun 3\nrun e\nrun c'\nrun f"}) {
    EXPECT_EQ(plan_in(text).plan, (Plan{{0, 1, 2, 3, 4, 2, 5}})) << text;
  }
  EXPECT_EQ(plan_in("a b\n\nc").lines, (std::vector<std::int32_t>{1, 1, 3}));
}

TEST(ReadPlan, DoesNotGuessBetweenOperators) {
  EXPECT_EQ(plan_in(R"(x "x'" "a, b #1" y[0] "2" 3)", "", kOddNames).plan.ops, (Ops{0, 1, 4, 5, 6, 3}));
  plan_in("x Add", "1:3: several operators are called 'Add'; give its id", kOddNames);
  plan_in("x x'", "1:3: 'x'' is an operator's name, but also 'x' run again", kOddNames);
  EXPECT_EQ(plan_in("2", "1:1: warning: '2' is an id and also another operator's name", kOddNames).plan.ops,
            Ops{2});
}

TEST(ReadPlan, SaysWhatIsWrong) {
  plan_in(" \n", "2:1: the plan has no runs");
  plan_in("a b z", "1:5: 'z' is not the id or name of any operator");
  plan_in("A (id 1)", "1:3: the graph has no operator with this id and the name before it");
  plan_in(R"({"steps": [{"op": 9}]})", "1:13: no operator has the id 9");
  plan_in(R"({"steps": [{"op": 0, "start": 0}, {"op": 1}]})",
          "1:35: either every run has a start or none has");
  plan_in(R"({"operators": []})", "1:1: a JSON plan needs \"steps\"");
  plan_in("run 0\nwalk 1", "2:1: expected 'run X' or 'free X', found 'walk'");
  plan_in("# remat ops 3\nrun 0", "1:1: only versions 1 and 2");
  expect_diagnostic(text::read_plan("0 1 2 3", worked1(), {.runs = 2}).diagnostics,
                    "1:5: there are more runs than the limit of 2");
}

TEST(ReadPlan, ReadsTheReportOfASolve) {
  EXPECT_EQ(plan_in("Order:\r\n  x, x′, Add″ (id 3), a, b #1 (id 4),\r\n  x'′ (id 1), x′4, 2 (id 6), "
                    "en–dash\r\n\r\nTime: 8\r\n",
                    "", kOddNames)
                .plan.ops,
            (Ops{0, 0, 3, 4, 1, 0, 6, 7}));
  const PlanFile timed = plan_in("Order:\n  start=0 lane=0  A\n  start=3 lane=1  B\n");
  EXPECT_EQ(timed.plan, (Plan{{0, 1}, {0, 3}}));
  EXPECT_EQ(timed.lanes, 2);
  plan_in("Order:\n  A,\n  … 900 more runs …\n  F\n", "3:3: this order was shortened");
}

TEST(ReadPlan, ChecksTheClaimsOfJson) {
  const std::string json =
      R"({"lanes": 2, "time": 21, "peak": 400, "steps": [{"op": 0, "start": 0}, {"op": 1, "start": 0},
      {"op": 2, "start": 5}, {"op": 3, "start": 15}, {"op": 4, "start": 17}, {"op": 5, "start": 19}]})";
  Problem problem = worked1();
  problem.budget = 400;
  const PlanFile file = plan_in(json, "", problem);
  EXPECT_EQ(file.plan, (Plan{{0, 1, 2, 3, 4, 5}, {0, 0, 5, 15, 17, 19}}));
  EXPECT_EQ(file.lanes, 2);
  EXPECT_EQ(flaw_in(json, problem), "");
  EXPECT_EQ(flaw_in(replaced(json, "21", "20"), problem),
            "1:14: the plan claims a time of 20, but its replay gives 21\n");
  EXPECT_EQ(flaw_in(replaced(json, "400", "9"), problem),
            "1:26: the plan claims a peak of 9, but its replay gives 400\n");
  EXPECT_EQ(flaw_in(replaced(json, "400", R"(9, "rule": "additive")"), problem), "");
}

const std::string kOperations = "run A\nrun B\nrun C\nrun D\nfree B\nfree C\nrun E\nfree D\nrun C\nrun F\n";

TEST(ReadPlan, ChecksFrees) {
  EXPECT_EQ(flaw_in(kOperations), "");
  EXPECT_EQ(flaw_in(replaced(kOperations, "free D", "free D\nfree A")),
            "11:1: F (id 5) reads A (id 0), which was freed on line 9\n");
  EXPECT_EQ(flaw_in(kOperations + "free B"), "11:1: B (id 1) is freed twice\n");
  EXPECT_EQ(flaw_in("free A\n" + kOperations), "1:1: A (id 0) is freed before it has run\n");
}

TEST(ReadPlan, CountsWhatIsFreedLateOrNever) {
  const std::string leaky = replaced(kOperations, "free C\n", "");
  const std::string flaw =
      "6:1: E (id 4) needs 400 bytes, 50 over the budget of 350, because C (id 2) has not been freed\n";
  EXPECT_EQ(flaw_in(leaky), flaw);
  EXPECT_EQ(flaw_in(replaced(leaky, "free D", "free D\nfree C")), flaw);
  Problem roomy = worked1();
  roomy.budget = 450;
  EXPECT_FALSE(plan_in(leaky,
                       "0:0: warning: some results are freed later than they could be, so the peak as "
                       "written is 450, not 350",
                       roomy)
                   .flaw);
}

TEST(ReadPlan, LetsAFreeOnLanesWaitForItsReaders) {
  const Problem problem{
      .graph = graph_of({{{}, 0, 10, 1}, {{0}, 0, 1, 5}, {{}, 0, 1, 1}}), .budget = 12, .lanes = 2};
  const std::string text =
      "run A start=0 lane=0\nrun B start=1 lane=0\nfree A\nfree B\nrun C start=2 lane=1\n";
  EXPECT_EQ(flaw_in(text, problem), "");
  EXPECT_EQ(plan_in(text, "", problem).plan, (Plan{{0, 1, 2}, {0, 1, 2}}));
}

TEST(ReadPlan, TakesTheStatementsAnswersWhichAreNoGraphs) {
  std::string listing;
  for (const char* node : {"a", "b", "c", "d", "e", "c'", "f"})
    listing += std::string("Node ") + node + "{\"X\", {}, 100, 100, 5};\n";
  const std::string list = "{a, b, c, d, e, c', f}";
  for (const std::string& text : {list, listing, listing + "std::vector<Node> order = " + list + ";\n"}) {
    EXPECT_EQ(plan_in(text).plan, (Plan{{0, 1, 2, 3, 4, 2, 5}}));
    const GraphFile file = read_graph(text);
    EXPECT_TRUE(file.origin.is_plan) << text;
    EXPECT_TRUE(listed(file.diagnostics).ends_with("Check my order\n")) << text;
  }
  EXPECT_FALSE(read_graph("# {a, b}\n0 a one").origin.is_plan);
}

TEST(ReadPlan, ALargeOverrunHasUnits) {
  const Problem problem = make_problem(read_graph("a 1GiB\n0 a 0 0 3GiB 1")).problem;
  EXPECT_EQ(replay(problem, {{0}}).violation.value_or(Violation{}).message,
            "step 1, a (id 0), needs 3,221,225,472 bytes (3.00 GiB), 2.00 GiB over the budget of 1.00 GiB");
}

}  // namespace
}  // namespace remat::testing
