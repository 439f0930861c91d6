#include "plan/checkpoint.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace remat {
namespace {

/// Two blocks of three operators, a loss, and a gradient for each block that reads its second operator.
Problem training(const std::string& first, const std::string& second, bool first_is_once = false) {
  GraphBuilder builder;
  OpId id = 0;
  const auto add = [&](const std::string& scope, std::vector<ResultRef> inputs, Bytes size,
                       bool once = false) {
    builder.add({.id = id++,
                 .name = "op",
                 .inputs = std::move(inputs),
                 .output_mem = size,
                 .time_cost = 1,
                 .once = once,
                 .scope = scope});
  };
  add(first + ".mlp.0", {}, 1, first_is_once);
  add(first + ".mlp.1", {0}, 100);
  add(first, {1}, 1);
  add(second + ".mlp.0", {2}, 1);
  add(second + ".mlp.1", {3}, 100);
  add(second, {4}, 1);
  add("", {5}, 1, true);
  add(second + ".mlp.1", {6, 4, 2}, 1);
  add(first + ".mlp.1", {7, 1}, 1);
  return {.graph = builder.build()};
}

TEST(Checkpoint, RunsEachBlockAgainAsFarAsItsBackwardPassReads) {
  const Problem problem = training("layers.9", "layers.10");
  const auto found = checkpoint_blocks(problem);
  ASSERT_TRUE(found);
  EXPECT_EQ(found->blocks, 2);
  EXPECT_EQ(found->plan.ops, (std::vector<OpIndex>{0, 1, 2, 3, 4, 5, 6, 3, 4, 7, 0, 1, 8}));
  const Replay figures = replay(problem, found->plan);
  EXPECT_FALSE(figures.violation);
  EXPECT_EQ(figures.peak, 103);
}

TEST(Checkpoint, KeepsWhatRunsOnlyOnce) {
  const auto found = checkpoint_blocks(training("0", "1", true));
  ASSERT_TRUE(found);
  EXPECT_EQ(found->plan.ops, (std::vector<OpIndex>{0, 1, 2, 3, 4, 5, 6, 3, 4, 7, 1, 8}));
}

TEST(Checkpoint, NeedsBlocksWithTwoPassesAndRecomputation) {
  Problem problem = training("layers.0", "layers.1");
  problem.output = 6;
  EXPECT_FALSE(checkpoint_blocks(problem));
  problem.output.reset();
  problem.recompute = false;
  EXPECT_FALSE(checkpoint_blocks(problem));

  GraphBuilder builder;
  builder.add({.id = 0, .name = "a", .scope = "layer1"});
  builder.add({.id = 1, .name = "loss", .inputs = {0}});
  builder.add({.id = 2, .name = "b", .inputs = {0, 1}, .scope = "layer1"});
  EXPECT_FALSE(checkpoint_blocks({.graph = builder.build()}));
}

}  // namespace
}  // namespace remat
