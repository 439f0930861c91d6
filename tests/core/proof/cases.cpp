#include "proof/cases.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <tuple>

#include "proof/exhaustive.hpp"
#include "support/graphs.hpp"

namespace remat::testing {
namespace {

/// A spine whose later operators read early results, which is what makes recomputation pay.
Graph folded_graph(Random& random, int count, double once_rate) {
  const int largest = random.chance(0.5) ? 4 : 100;
  std::vector<Row> rows(count);
  for (int op = 0; op < count; ++op) {
    Row& row = rows[op];
    if (op > 0 && random.chance(0.85)) row.inputs.push_back(op - 1);
    if (op > 1 && random.chance(0.2)) row.inputs.push_back(random.below(op));
    if (2 * op >= count && random.chance(0.8)) row.inputs.push_back(count - 1 - op);
    row.run_mem = random.chance(0.25) ? random.below(2 * largest) : 0;
    row.output_mem = random.chance(0.05) ? 0 : random.between(1, largest);
    row.time_cost = random.below(largest);
    row.once = random.chance(once_rate);
  }
  return graph_of(rows);
}

/// The same shape with several results, views, overwriting, ignored inputs, kept outputs and resident bytes.
Graph with_every_field(const Graph& plain, Random& random, Time longest) {
  const double view_rate = random.chance(0.5) ? 0.4 : 0.1;
  std::vector<std::vector<Bytes>> sizes;
  const auto some_result = [&](OpId op) {
    return ResultRef{op, random.below(static_cast<std::int32_t>(sizes[op].size()))};
  };
  GraphBuilder builder;
  GraphTraits traits{.resident = random.chance(0.3) ? random.below(50) : 0};
  for (OpIndex index = 0; index < plain.size(); ++index) {
    Operator op{.id = index, .name = "op", .run_mem = plain.run_mem(index), .once = plain.once(index)};
    op.time_cost = plain.time_cost(index) % (longest + 1);
    op.results = {plain.output_mem(index)};
    while (op.results.size() < 3 && random.chance(0.25))
      op.results.push_back(plain.output_mem(random.below(plain.size())));
    for (const OpIndex input : plain.inputs(index)) op.inputs.push_back(some_result(input));
    if (!op.inputs.empty()) {
      if (random.chance(0.15)) op.inputs.push_back(some_result(op.inputs[0].op));
      const ResultRef input = op.inputs[random.below(static_cast<std::int32_t>(op.inputs.size()))];
      if (random.chance(view_rate)) {
        op.marks.identity = input;
        op.results[0] = sizes[input.op][input.result];
        if (random.chance(0.5)) op.run_mem = op.time_cost = 0;
      } else if (random.chance(0.3)) {
        op.marks.inplace = input;
        if (random.chance(0.9)) op.results[0] = sizes[input.op][input.result];
      } else if (random.chance(0.2)) {
        op.marks.ignores.push_back(input);
      }
    }
    op.marks.external = random.chance(0.05);
    sizes.push_back(op.results);
    builder.add(op);
  }
  if (random.chance(0.4)) traits.outputs.push_back(some_result(plain.size() - 1));
  while (!traits.outputs.empty() && random.chance(0.5))
    traits.outputs.push_back(some_result(random.below(plain.size())));
  return builder.build(traits);
}

Case random_case(std::uint64_t seed, Problem problem) {
  Random random(mix(seed, 1));
  const Bytes least = exhaustive_least_memory(problem);
  const Bytes spare = std::max<Bytes>(file_order_peak(problem.graph, problem.rule) - least, 0);
  problem.budget =
      least + random.below(static_cast<std::int32_t>(random.chance(0.8) ? spare / 2 : spare) + 1);
  if (random.chance(0.15)) problem.budget = std::max<Bytes>(0, least - random.between(1, 3));
  return {seed, problem, least, exhaustive_best(problem)};
}

}  // namespace

Problem random_problem(std::uint64_t seed, int op_count, Time longest) {
  Random random(seed);
  const double once_rate = random.chance(0.3) ? 0.25 : 0;
  Problem problem;
  problem.graph = random.chance(0.3) ? random_graph(seed, op_count, once_rate)
                                     : folded_graph(random, op_count, once_rate);
  if (random.chance(0.75) || longest < kLongestTime)
    problem.graph = with_every_field(problem.graph, random, longest);
  problem.require_all = random.chance(0.3);
  problem.rule = random.chance(0.5) ? MemoryRule::kAdditive : MemoryRule::kOverlap;
  problem.recompute = random.chance(0.9);
  if (random.chance(0.2)) problem.output = op_count - 1;
  return problem;
}

int case_count() {
  const char* asked = std::getenv("REMAT_PROOF_CASES");
  return asked != nullptr ? std::stoi(asked) : 1000;
}

Case one_lane_case(std::uint64_t seed) {
  return random_case(seed, random_problem(seed, static_cast<int>(seed % 32 == 0 ? 9 : 5 + seed % 4)));
}

Case two_lane_case(std::uint64_t seed) {
  // The exhaustive search tries every start, so times stay short.
  Problem problem = random_problem(seed, 4 + static_cast<int>(seed % 3), 3);
  problem.lanes = 2;
  Case made = random_case(seed, problem);
  if (seed % 2 == 0) return made;
  made.problem.budget += made.problem.budget / 2;
  made.best = exhaustive_best(made.problem);
  return made;
}

Graph training_chain(int layers) {
  std::vector<Row> rows(1);
  for (int op = 1; op < layers; ++op) rows.push_back({{op - 1}});
  for (int op = layers; op < 2 * layers; ++op) rows.push_back({{op - 1, 2 * layers - 1 - op}});
  return graph_of(rows);
}

}  // namespace remat::testing
