#include "remat/breakdown.hpp"

#include <gtest/gtest.h>

namespace remat {
namespace {

/// Two layers forward and back. Only the second needs the most memory while the first's relu waits.
Problem two_layers() {
  GraphBuilder builder;
  builder.add({.id = 0, .name = "mm", .output_mem = 10, .time_cost = 9, .scope = "net.0.fc"});
  builder.add({.id = 1, .name = "relu", .inputs = {0}, .output_mem = 100, .time_cost = 2, .scope = "net.0"});
  builder.add({.id = 2, .name = "mm_1", .inputs = {1}, .output_mem = 20, .time_cost = 9, .scope = "net.1"});
  builder.add({.id = 3, .name = "loss", .inputs = {2}, .run_mem = 500, .output_mem = 1, .scope = "head"});
  builder.add({.id = 4, .name = "grad", .inputs = {3, 1}, .output_mem = 1, .scope = "net.0.bias"});
  return {.graph = builder.build({.resident = 7})};
}

TEST(Breakdown, FindsTheKindInAName) {
  EXPECT_EQ(operator_kind("addmm_34"), "addmm");
  EXPECT_EQ(operator_kind("exp2_3"), "exp2");
  EXPECT_EQ(operator_kind("Conv2D-op12"), "Conv2D");
  EXPECT_EQ(operator_kind("/layer1/conv1/Conv_1"), "Conv");
  EXPECT_EQ(operator_kind("relu_"), "relu_");
  EXPECT_EQ(operator_kind("42"), "42");
  EXPECT_EQ(operator_kind(""), "");
}

TEST(Breakdown, NamesTheSplitModulesWithLikeLayersTogether) {
  GraphBuilder builder;
  Plan plan;
  for (const char* scope :
       {"net.0.mlp.piece 1 of 2.up", "net.0.mlp.piece 2 of 2", "net.11.mlp.piece 1 of 2",
        "net.12.mlp.piece 1 of 4", "head.piece 3 of 16", "piece 1 of 2", "tail.piece of cake"}) {
    plan.ops.push_back(static_cast<OpIndex>(plan.ops.size()));
    builder.add({.id = plan.ops.back(), .name = "mm", .output_mem = 1, .scope = scope});
  }
  const Breakdown result = breakdown({.graph = builder.build({})}, plan);
  EXPECT_EQ(result.split, "net.*.mlp (2 modules) in 2 pieces, net.12.mlp in 4 pieces, head in 16 pieces");
  EXPECT_EQ(result.modules[2].name, "net.0.mlp");
  EXPECT_EQ(result.modules[2].pieces, 2);
  EXPECT_EQ(breakdown(two_layers(), {{0, 1, 2, 3, 4}}).split, "");
}

TEST(Breakdown, SaysWhatIsSavedAndPaidByModuleAndByKind) {
  const Breakdown result = breakdown(two_layers(), {{0, 1, 2, 3, 1, 4}});
  EXPECT_EQ(result.run, 3);
  EXPECT_EQ(result.total.kept, 30);
  EXPECT_EQ(result.total.saved, 90);
  EXPECT_EQ(result.total.paid_time, 2);

  std::vector<std::string> outline;
  outline.reserve(result.modules.size());
  for (const BreakdownRow& row : result.modules) {
    outline.push_back((row.parent ? result.modules[*row.parent].name : "") + ">" + row.name + " " +
                      std::to_string(row.saved));
  }
  EXPECT_EQ(outline, (std::vector<std::string>{">net 90", "net>net.0 90", "net.0>net.0.fc -10",
                                               "net.0>net.0.bias 0", "net>net.1 0", ">head 0"}));
  ASSERT_EQ(result.kinds.size(), 4U);
  EXPECT_EQ(result.kinds[0].name, "relu");
  EXPECT_EQ(result.kinds[0].recomputed_operators, 1);
  EXPECT_EQ(result.kinds[0].saved, 100);
  EXPECT_EQ(result.kinds.back().name, "mm");
  EXPECT_EQ(result.kinds.back().operators, 2);
}

TEST(Breakdown, TakesAPlanAsFarAsItCanBeReplayed) {
  EXPECT_EQ(breakdown(two_layers(), {{0, 1, 3}}).total.operators, 2);
  EXPECT_TRUE(breakdown(two_layers(), {{9}}).kinds.empty());
}

TEST(MemoryFloor, NamesTheModuleAndTheLargestTensorsFirst) {
  const Problem problem = two_layers();
  const MemoryFloor at_peak = memory_floor(problem, {{0, 1, 2, 3, 4}});
  EXPECT_EQ(at_peak.module, "head");
  EXPECT_EQ(at_peak.tensors, (std::vector<ResultIndex>{1, 2, 3}));
  const std::vector<ResultIndex> held{0, 2};
  EXPECT_EQ(memory_floor(problem.graph, 3, held).tensors, (std::vector<ResultIndex>{2, 0, 3}));
  EXPECT_EQ(memory_floor(problem.graph, std::nullopt, held).module, "net.1");
}

TEST(Breakdown, GivesOperatorsOutsideAnyModuleARow) {
  GraphBuilder builder;
  builder.add({.id = 0, .name = "mm", .output_mem = 10, .scope = "net"});
  builder.add({.id = 1, .name = "softmax", .inputs = {0}, .output_mem = 60});
  builder.add({.id = 2, .name = "grad", .inputs = {0, 1}, .output_mem = 5, .scope = "net"});
  const Breakdown result = breakdown({.graph = builder.build({})}, {{0, 1, 2}});
  ASSERT_EQ(result.modules.size(), 2);
  EXPECT_EQ(result.modules[1].name, kNoModule);
  EXPECT_EQ(result.modules[1].kept, 60);
  EXPECT_EQ(result.modules[0].kept + result.modules[1].kept, result.total.kept);
}

}  // namespace
}  // namespace remat
