#pragma once

#include <gtest/gtest.h>

#include "remat/generate.hpp"
#include "remat/solve.hpp"
#include "search/evaluate.hpp"
#include "search/reduction.hpp"
#include "support/storage_graphs.hpp"

namespace remat::testing {

/// Both rules and both kinds of requirement come up as the seed runs on.
inline Problem random_problem(std::uint64_t seed, int count, double once_rate = 0) {
  Problem problem{.graph = random_graph(seed, count, once_rate),
                  .rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
  if (seed % 3 == 0) problem.output = count - 1;
  return problem;
}

/// The same with every field of the model.
inline Problem random_storage_problem(std::uint64_t seed, int count) {
  return {.graph = random_storage_graph(seed, count),
          .rule = seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
}

/// A generated graph of about this many operators, with a share of its file order's peak as the budget.
inline Problem at_share(std::string_view shape, std::int32_t operators, int percent) {
  Problem problem = generate::make(shape, generate::find_shape(shape)->size_for(operators));
  problem.budget = file_order_peak(problem.graph, problem.rule) * percent / 100;
  return problem;
}

/// Unit sizes and times. Each backward step reads the one after it and its own forward result.
inline Problem reversal(OpId steps, Bytes budget = kMaxValue) {
  std::vector<Row> rows(2 * steps);
  for (OpId id = 1; id < 2 * steps; ++id) {
    rows[id].inputs.push_back(id - 1);
    if (id > steps) rows[id].inputs.push_back(2 * steps - 1 - id);
  }
  return {.graph = graph_of(rows), .budget = budget};
}

inline SearchOptions quick() {
  return {.effort = Effort::kQuick};
}

inline void expect_valid(const Problem& problem, const Solution& solution) {
  ASSERT_TRUE(solution.has_plan());
  const Replay checked = replay(problem, solution.plan);
  EXPECT_FALSE(checked.violation);
  EXPECT_EQ(checked.time, solution.time);
  EXPECT_EQ(checked.peak, solution.peak);
  EXPECT_LE(solution.lower_bound, solution.time);
}

/// Checks the order with the replay, which knows nothing of instances, and gives the replay's figures.
inline search::Score replayed(const Problem& problem, const search::Instance& instance,
                              const search::Order& order) {
  const Replay result = replay(problem, search::to_plan(problem, instance, order));
  EXPECT_FALSE(result.violation) << result.violation->message;
  return {result.time, result.peak};
}

}  // namespace remat::testing
