#include <gtest/gtest.h>

#include <set>

#include "cases.hpp"
#include "search/tiling/tile.hpp"

namespace remat {
namespace {

using testing::expect_valid;
using testing::Row;

/// Stores each of these results, which takes no memory, and ends with an operator that awaits the stores.
Graph storing(std::vector<Row> rows, const std::vector<OpId>& results) {
  Row end{.output_mem = 0};
  for (const OpId result : results) {
    end.inputs.push_back(std::ssize(rows));
    rows.push_back({.inputs = {result}, .output_mem = 0});
  }
  rows.push_back(end);
  return testing::graph_of(rows);
}

constexpr Time kLoadTime = 10;

/// X A B ..., where X has `height` rows of blocks, and `widths` counts the columns of X and of each product.
Graph block_products(OpId height, const std::vector<OpId>& widths) {
  std::vector<Row> rows;
  const auto load = [&](OpId count) {
    std::vector<OpId> blocks(count);
    std::iota(blocks.begin(), blocks.end(), std::ssize(rows));
    rows.resize(rows.size() + count, {.time_cost = kLoadTime});
    return blocks;
  };
  std::vector<OpId> left = load(height * widths[0]);
  for (std::size_t i = 1; i < widths.size(); ++i) {
    const OpId terms = widths[i - 1];
    const OpId width = widths[i];
    const std::vector<OpId> right = load(terms * width);
    std::vector<OpId> sums;
    for (OpId cell = 0; cell < height * width; ++cell) {
      for (OpId term = 0; term < terms; ++term) {
        Row product{{left[cell / width * terms + term], right[term * width + cell % width]}};
        if (term > 0) product.inputs.push_back(std::ssize(rows) - 1);
        rows.push_back(product);
      }
      sums.push_back(std::ssize(rows) - 1);
    }
    left = sums;
  }
  return storing(rows, left);
}

Graph butterfly(int levels) {
  const OpId points = OpId{1} << levels;
  std::vector<Row> rows(points);
  for (int level = 0; level < levels; ++level) {
    for (OpId point = 0; point < points; ++point) {
      rows.push_back({{level * points + point, level * points + (point ^ OpId{1} << level)}});
    }
  }
  std::vector<OpId> last(points);
  std::iota(last.begin(), last.end(), levels * points);
  return storing(rows, last);
}

/// Leaves the orders, and tiling as the only way to recompute.
Solution solve_by_tiling(const Problem& problem, Effort effort = Effort::kQuick) {
  const Solution solution = solve(
      problem, {.effort = effort, .skip = {"min-cut", "chain", "exact", "least-peak", "windows", "anneal"}});
  if (solution.has_plan()) expect_valid(problem, solution);
  return solution;
}

TEST(Tiling, AShuffledBlockProductGetsSquareTiles) {
  for (const auto& [side, tile] : {std::pair<OpId, OpId>{6, 2}, {9, 3}, {12, 4}}) {
    // A tile's sums, one row of operands, one more operand, and the next sum.
    const Bytes budget = tile * tile + tile + 2;
    const Solution solution = solve_by_tiling(
        generate::shuffle({.graph = block_products(side, {side, side}), .budget = budget}, side));
    ASSERT_TRUE(solution.has_plan()) << side;
    const Time loads = 2 * side * side * (side / tile);
    EXPECT_LE(solution.time, loads * kLoadTime + side * side * (side + 1) + 1) << side;
  }
}

/// Expects a plan as fast as making `rows` rows at a time, which loads the right operands once for each tile.
void expect_fused(OpId height, const std::vector<OpId>& widths, OpId rows, Bytes budget, Effort effort) {
  const Graph graph = block_products(height, widths);
  Time time = 0;
  for (OpIndex op = 0; op < graph.size(); ++op) time += graph.time_cost(op);
  const OpId reloads = (height + rows - 1) / rows - 1;
  for (std::size_t i = 1; i < widths.size(); ++i) time += reloads * widths[i - 1] * widths[i] * kLoadTime;
  const Solution solution = solve_by_tiling(generate::shuffle({.graph = graph, .budget = budget}, 1), effort);
  ASSERT_TRUE(solution.has_plan()) << budget;
  EXPECT_LE(solution.time, time) << budget;
}

TEST(Tiling, ChainedProductsAreFusedSomeRowsAtATime) {
  // Two products hold the tile's rows of X A and a column more. A third needs its rows of X A B as well.
  expect_fused(6, {6, 6, 6}, 2, 2 * 7 + 2, Effort::kQuick);
  expect_fused(7, {7, 7, 7}, 3, 3 * 8 + 2 + 4, Effort::kQuick);
  expect_fused(6, {6, 6, 6, 6}, 2, 2 * 11 + 2, Effort::kQuick);
}

TEST(Tiling, AWideIntermediateProductIsStreamed) {
  // The tile's rows of X and of the result are held, with one column of X A.
  expect_fused(8, {4, 16, 4}, 2, 2 * 9 + 2, Effort::kNormal);
}

TEST(Tiling, FusesProductsWithoutRecomputation) {
  const Problem problem{.graph = block_products(6, {6, 6, 6}), .budget = 6 * 7 + 2, .recompute = false};
  const Solution solution = solve_by_tiling(generate::shuffle(problem, 1));
  ASSERT_TRUE(solution.has_plan());
  EXPECT_EQ(std::ssize(solution.plan.ops), problem.graph.size());
}

TEST(Tiling, AShuffledButterflyIsMadeInGroupsOfPoints) {
  // Eight points at a time: a tree of 15 runs for each, three more levels, and a store.
  const Solution solution = solve_by_tiling(generate::shuffle({.graph = butterfly(6), .budget = 12}, 1));
  ASSERT_TRUE(solution.has_plan());
  EXPECT_LE(solution.time, 64 * (15 + 3 + 1) + 1);
}

/// Outputs of unlike sizes that share sources, some of them through each other, with a tree of sums or no
/// end.
Problem random_wide_problem(std::uint64_t seed) {
  constexpr OpId kSources = 12;
  Random random(seed);
  std::vector<Row> rows;
  const auto add = [&](std::vector<OpId> inputs, Bytes size, bool once) {
    rows.push_back({std::move(inputs), random.below(10), size, random.below(20), once});
  };
  while (std::ssize(rows) < kSources) add({}, random.between(80, 100), false);
  while (std::ssize(rows) < 6 * kSources) {
    std::vector<OpId> inputs{random.below(kSources), random.below(kSources)};
    if (random.chance(0.2)) inputs.push_back(random.below(static_cast<std::int32_t>(rows.size())));
    add(inputs, random.below(random.chance(0.9) ? 3 : 30), random.chance(0.02));
  }
  for (OpId next = kSources; seed % 3 > 0 && next + 3 < std::ssize(rows); next += 3) {
    add({next, next + 1, next + 2, next + 3}, 1, random.chance(0.5));
  }
  return {.graph = testing::graph_of(rows),
          .budget = random.between(450, 700),
          .rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
}

TEST(Tiling, ItsPlansPassTheReplay) {
  int tiled = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    tiled += solve_by_tiling(random_wide_problem(seed)).phase == "tiling" ? 1 : 0;
  }
  EXPECT_GE(tiled, 30);
}

TEST(Tiling, OutputsThatShareAOnceOperatorShareATile) {
  // All the outputs but one need the first source.
  std::vector<Row> rows(3, {.output_mem = 10});
  rows[0].once = true;
  rows.insert(rows.end(), {{{0, 1}, 0, 1}, {{1, 2}, 0, 1}, {{0, 2}, 0, 1}});
  rows.insert(rows.end(), 6, {.inputs = {0}, .output_mem = 1});
  const search::Instance instance =
      search::make_instance({.graph = storing(rows, {3, 4, 5, 6, 7, 8, 9, 10, 11})});
  WorkLimit work(kMaxValue);
  const search::Cones cones = search::find_cones(instance, work).value();
  search::Tile tile(instance, cones, {}, work);
  std::multiset<std::size_t> sizes;
  while (tile.restart(tile.entries().size())) sizes.insert(tile.entries().size());
  EXPECT_EQ(sizes, (std::multiset<std::size_t>{1, 8}));
}

TEST(Tiling, LeavesAloneATrainingStep) {
  const search::Instance instance = search::make_instance(testing::at_share("resnet", 300, 50));
  EXPECT_FALSE(search::find_cones(instance, WorkLimit(kMaxValue)));
}

}  // namespace
}  // namespace remat
