#include <gtest/gtest.h>

#include "cli/run_remat.hpp"

namespace remat::testing {
namespace {

/// Keeping B while C and D run takes 300 bytes; making it again takes 201.
constexpr std::string_view kPipeline =
    "E 0\n10 A 0 0 1 1\n11 =B 1 10 0 100 10\n12 C 1 11 0 100 2\n13 D 1 12 99 1 3\n14 E 2 11 13 0 1 4\n";

Outcome run_partition(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"partition", "-"});
  return run_remat(flags, {.input = std::string(kPipeline)});
}

TEST(PartitionCommand, WritesEveryFormat) {
  const auto written = [](const std::string& format) {
    return run_partition({"--stages", "2", "--bandwidth", "40", "--format", format}).out;
  };
  EXPECT_CONTAINS(written("text"), "13.50  bottleneck\n");
  EXPECT_CONTAINS(written("text"), "Bottleneck: 13.50, optimal\n");
  EXPECT_CONTAINS(written("json"), "\"bottleneck\": 13.5,\n  \"lower_bound\": 13.5,");
  EXPECT_CONTAINS(written("json"), R"("received":100,"sent":0,"ops":[12,13,14]})");
  EXPECT_CONTAINS(written("csv"), "\n2,12,C,2,100\n");
  EXPECT_FALSE(contains(written("csv"), ",=B"));
  EXPECT_CONTAINS(written("dot"), "subgraph cluster2");
}

TEST(PartitionCommand, TakesMoreStagesThanOperators) {
  EXPECT_CONTAINS(run_partition({"--stages", "9000000000"}).out, "Bottleneck: 10, optimal\n");
}

TEST(PartitionCommand, ShowsEachStagesPlanOrWhyThereIsNone) {
  EXPECT_CONTAINS(run_partition({"--stages", "1", "--stage-budget", "201"}).out, "A =B C D =B′ E\n");
  const Outcome none = run_partition({"--stages", "3", "--stage-budget", "150"});
  EXPECT_EQ(none.status, 3);
  EXPECT_CONTAINS(none.out, "C (id 12) alone needs 200 bytes");
}

TEST(PartitionCommand, NamesTheFlagAtFault) {
  const auto expect_refused = [](const std::vector<std::string>& flags, std::string_view word) {
    const Outcome outcome = run_partition(flags);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_CONTAINS(outcome.err, word);
  };
  expect_refused({}, "--stages");
  for (const char* stages : {"0", "-1", "2.5", "many"}) expect_refused({"--stages", stages}, "--stages");
  for (const char* bandwidth : {"0", "-3", "nan", "inf", "fast", "1e99", "5x"}) {
    expect_refused({"--stages", "2", "--bandwidth", bandwidth}, "--bandwidth");
  }
  expect_refused({"--stages", "2", "--stage-budget", "lots"}, "budget");
}

TEST(PartitionCommand, TakesARateForAGraphWithATimeUnit) {
  const auto at = [](const std::string& bandwidth) {
    return run_remat(
        {"partition", "-", "--stages", "2", "--bandwidth", bandwidth},
        {.input = R"({"time_unit": "ns", "operators": [{"name": "a", "output_mem": 50, "time_cost": 9},
                                   {"name": "b", "inputs": [0], "output_mem": 1, "time_cost": 9}]})"});
  };
  const Outcome bare = at("25");
  EXPECT_CONTAINS(bare.out, "Transfers:  25 GB/s (25 B per ns)\n");
  EXPECT_CONTAINS(bare.out, "Bottleneck: 11 ns");
  for (const char* same : {"25 GB/s", "25GB/S", " 25 GBps", "200 Gbit/s", "200 Gb/s", "200Gbps", "25e9 B/s",
                           "25e9/sec", "25,000 MB per second", "25 kB/µs", "0,025 TB/s"}) {
    const Outcome outcome = at(same);
    EXPECT_EQ(outcome.out + outcome.err, bare.out) << same;
  }
  EXPECT_CONTAINS(at("25e9").err, "for that many a second, write 25e9 B/s");
  EXPECT_CONTAINS(at("25 gb/s").err, "may mean bytes or bits");
  EXPECT_CONTAINS(at("25 GB").err, "needs a time");
  EXPECT_CONTAINS(at("25 GB/day").err, "as in 25 GB/s");
  EXPECT_CONTAINS(run_partition({"--stages", "2", "--bandwidth", "25 GB/s"}).err,
                  "needs a graph with a time unit");
}

}  // namespace
}  // namespace remat::testing
