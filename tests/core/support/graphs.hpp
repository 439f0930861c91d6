#pragma once

#include <string>
#include <vector>

#include "graph/random.hpp"
#include "remat/plan.hpp"

namespace remat::testing {

struct Row {
  std::vector<OpId> inputs;
  Bytes run_mem = 0;
  Bytes output_mem = 1;
  Time time_cost = 1;
  bool once = false;
};

/// Ids count from 0, and names from A.
inline Graph graph_of(const std::vector<Row>& rows) {
  GraphBuilder builder;
  OpId id = 0;
  for (const Row& row : rows) {
    const std::string name =
        id < 26 ? std::string(1, static_cast<char>('A' + id)) : "op" + std::to_string(id);
    builder.add({id++,
                 name,
                 {row.inputs.begin(), row.inputs.end()},
                 row.run_mem,
                 row.output_mem,
                 row.time_cost,
                 row.once});
  }
  return builder.build();
}

/// The statement's first example: time 31 at best.
inline Problem worked1() {
  const Graph graph = graph_of({{{}, 100, 100, 10},
                                {{}, 100, 100, 5},
                                {{}, 100, 100, 5},
                                {{0, 1, 2}, 50, 100, 2},
                                {{3}, 100, 100, 2},
                                {{0, 2, 4}, 50, 100, 2}});
  return {.graph = graph, .budget = 350, .rule = MemoryRule::kOverlap, .output = 5};
}

/// The statement's second example: time 95 at best.
inline Problem worked2() {
  const Graph graph = graph_of({{{}, 100, 100, 10},
                                {{}, 100, 100, 10},
                                {{}, 100, 25, 10},
                                {{}, 100, 25, 10},
                                {{0, 1}, 100, 100, 5},
                                {{2, 3}, 100, 100, 10},
                                {{4, 5}, 100, 100, 10},
                                {{6}, 100, 100, 10},
                                {{4, 5, 7}, 50, 100, 10}});
  return {.graph = graph, .budget = 350, .rule = MemoryRule::kOverlap, .output = 8};
}

/// Up to three inputs each, mostly nearby, with some zero sizes and times, and `once` at the given rate.
inline Graph random_graph(std::uint64_t seed, int count, double once_rate = 0) {
  Random random(seed);
  std::vector<Row> rows(count);
  for (int op = 0; op < count; ++op) {
    Row& row = rows[op];
    for (int i = op == 0 || random.chance(0.15) ? 0 : random.between(1, 3); i > 0; --i) {
      row.inputs.push_back(op - 1 - random.below(random.chance(0.6) && op > 3 ? 3 : op));
    }
    row.run_mem = random.chance(0.5) ? 0 : random.below(60);
    row.output_mem = random.chance(0.05) ? 0 : random.between(1, 100);
    row.time_cost = random.below(30);
    row.once = random.chance(once_rate);
  }
  return graph_of(rows);
}

}  // namespace remat::testing
