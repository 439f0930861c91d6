#include <gtest/gtest.h>

#include <algorithm>

#include "chain/fixtures.hpp"
#include "search/chain/chain_builder.hpp"
#include "search/chain/long_chain.hpp"

namespace remat::search {
namespace {

/// Too little for dynamic programming over more than a few layers, and enough for all of a short chain.
constexpr std::int64_t kLittleWork = 20'000;
constexpr std::int64_t kAmpleWork = 1'000'000'000;

/// A whole graph as one chain.
struct WholeChain {
  explicit WholeChain(const Problem& problem)
      : line(timeline_for(make_instance(problem))),
        builder(line),
        links(builder.build(
            cut_into_layers(line, find_reversals(line, 0, line.size(), kMaxValue).front(), kUsualGrain))) {}

  Timeline line;
  ChainBuilder builder;
  std::vector<Link> links;
};

TEST(LayerOptions, KeepingNothingButTheInputsIsOneAndSoIsRecomputingNothing) {
  const WholeChain chain(stacks({.layers = 5}));
  const LayerOptions& layer = *chain.links[3].layer;
  EXPECT_EQ(layer.inputs, 2000);
  EXPECT_EQ(layer.best_at(0).through, layer.pass_cost);
  EXPECT_EQ(layer.best_at(1e-9).kept, 36'000);
  EXPECT_EQ(layer.best_at(1e9).kept, layer.inputs);
}

/// Griewank's count of the passes that reverse `steps` like steps with this many checkpoints.
std::int64_t binomial_passes(std::int64_t steps, std::int64_t checkpoints) {
  std::int64_t passes = 0;
  for (std::int64_t repeats = 1, reach = 1; reach < steps;
       reach = reach * (checkpoints + repeats) / repeats, ++repeats) {
    passes += steps - reach;
  }
  return passes;
}

/// The cost of reversing like layers that need two units of memory to run and one for each checkpoint.
double uniform_cost(std::int32_t layers, Bytes checkpoints, std::int64_t work) {
  const Option only{.kept = 1, .forward_peak = 2, .backward_peak = 2, .through = 1};
  const LayerOptions layer{
      .options = {only}, .inputs = 1, .least_peak = 2, .pass_cost = 1, .pass_peak = 1, .held_pass_peak = 2};
  const std::optional<ChainPlan> plan =
      plan_chain(std::vector<Link>(layers, {&layer}), checkpoints + 2, work);
  return plan ? plan->cost : -1;
}

TEST(Chain, AShortUniformOneGetsTheBinomialSchedule) {
  for (const std::int32_t layers : {1, 2, 10, 35, 60}) {
    for (const Bytes checkpoints : {1, 2, 5, 20}) {
      EXPECT_EQ(uniform_cost(layers, checkpoints, kAmpleWork), binomial_passes(layers, checkpoints));
    }
  }
  EXPECT_EQ(uniform_cost(10, 0, kAmpleWork), -1);
}

TEST(Chain, ALongUniformOneDoesToo) {
  for (const Bytes checkpoints : {5, 10, 40, 300, 3000}) {
    EXPECT_EQ(uniform_cost(5000, checkpoints, 10'000'000), binomial_passes(5000, checkpoints)) << checkpoints;
  }
}

TEST(Chain, PricesComeCloseToDynamicProgrammingOnUnlikeLayers) {
  const WholeChain chain(generated("chain", 900));
  const Bytes peak = peak_of(chain.line);
  for (const Bytes memory : {peak / 2, peak / 5, peak / 12}) {
    const double by_prices = plan_chain(chain.links, memory, 10 * kLittleWork).value().cost;
    EXPECT_LE(by_prices, 1.02 * plan_chain(chain.links, memory, kAmpleWork).value().cost);
  }
}

}  // namespace
}  // namespace remat::search
