#include "read/reading.hpp"

namespace remat::testing {
namespace {

/// The two times, and the graph's decimals.
std::string times_in(const std::string& text, std::string_view diagnostic = "") {
  SCOPED_TRACE(text);
  const GraphFile file = read_graph(text);
  expect_diagnostic(file.diagnostics, diagnostic);
  if (file.graph.size() != 2) return "";
  return std::to_string(file.graph.time_cost(0)) + " " + std::to_string(file.graph.time_cost(1)) + " e-" +
         std::to_string(file.graph.time_scale().decimals);
}

std::string times_of(const std::string& first, const std::string& second, std::string_view diagnostic = "") {
  return times_in("0 a 0 0 1 " + first + "\n1 b 0 0 1 " + second, diagnostic);
}

TEST(Times, AreKeptExactlyInEveryForm) {
  for (const char* text :
       {"0 a 0 0 1 3\n1 b 0 0 1 0.25", "node a 0 1 3\nnode b 0 1 .25",
        R"(Node a{"a", {}, 0, 1, 1 + 2}; Node b{"b", {}, 0, 1, 0.25};)",
        R"([{"output_mem": 1, "time_cost": 3.000}, {"output_mem": 1, "time_cost": 2.5e-1}])",
        "digraph { node [output_mem=1] a [time_cost=3] b [time_cost=0.250] }",
        "0;a;0;0;1;3\n1;b;0;0;1;0,25"}) {
    EXPECT_EQ(times_in(text), "300 25 e-2");
  }
  EXPECT_EQ(times_in("digraph { node [output_mem=1, time_cost=1] a; b [time_cost=1.125] }"), "1000 1125 e-3");
  EXPECT_EQ(times_of("2.0", "1e3"), "2 1000 e-0");
}

TEST(Times, TellDecimalsFromThousandsByTheirNeighbours) {
  EXPECT_EQ(times_of("1.125", "0.5"), "1125 500 e-3");
  EXPECT_EQ(times_of("1,125", "0,5"), "1125 500 e-3");
  EXPECT_EQ(times_of("1.125", "0,5"), "11250 5 e-1");
  EXPECT_EQ(times_of("1,125", "0.5"), "11250 5 e-1");
  EXPECT_EQ(times_of("1,125", "2"), "1125 2 e-0");
  EXPECT_EQ(times_of("1.125", "2", "1:11: warning: the point in this time was taken to mark decimals"),
            "1125 2000 e-3");
}

TEST(Times, AreRoundedOnlyWithAWarning) {
  EXPECT_EQ(times_of("0.30000000000000004", "1000", "1:11: warning: times were rounded to 11 decimals"),
            "30000000000 100000000000000 e-11");
  times_of("1", "2ms", "2:11: time_cost '2ms' must be a number with no unit");
  times_of("1", "-0.5", "2:11: time_cost '-0.5' is negative");
}

TEST(Times, OfAPlanAreInTheGraphsUnits) {
  const Problem problem = make_problem(read_graph("0 a 0 0 1 0.25\n1 b 1 0 0 1 1.5")).problem;
  const std::string plan = R"({"time": 1.75, "steps": [{"op": 0, "start": 0}, {"op": 1, "start": 0.25}]})";
  EXPECT_EQ(read_plan(plan, problem).plan.starts, (std::vector<Time>{0, 25}));
  EXPECT_FALSE(read_plan(plan, problem).flaw);
  EXPECT_EQ(read_plan(replaced(plan, "1.75", "2"), problem).flaw.value().message,
            "the plan claims a time of 2, but its replay gives 1.75");
  expect_diagnostic(read_plan(replaced(plan, "0.25", "0.2501"), problem).diagnostics,
                    "1:59: start '0.2501' has more decimals than the graph's times");
}

}  // namespace
}  // namespace remat::testing
