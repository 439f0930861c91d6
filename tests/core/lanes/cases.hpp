#pragma once

#include "search/lanes/dispatcher.hpp"
#include "support/graphs.hpp"

namespace remat::search::lanes {

/// Small sizes and times, so that ties and work in place are common, and every field of the model.
inline Graph graph_with_every_field(Random& random, int count) {
  GraphBuilder builder;
  std::vector<std::pair<ResultRef, Bytes>> results;
  for (OpId id = 0; id < count; ++id) {
    Operator op{.id = id, .name = "op" + std::to_string(id)};
    op.run_mem = random.chance(0.6) ? 0 : random.between(1, 6);
    op.time_cost = random.chance(0.15) ? 0 : random.between(1, 4);
    op.once = random.chance(0.15);
    op.marks.external = random.chance(0.05);
    for (int i = random.chance(0.25) ? 2 : 1; i > 0; --i) op.results.push_back(random.below(9));
    const auto known = static_cast<std::int32_t>(results.size());
    for (int i = id == 0 || random.chance(0.2) ? 0 : random.between(1, 3); i > 0; --i) {
      const auto [input, size] =
          results[known - 1 - random.below(random.chance(0.5) ? std::min(known, 4) : known)];
      op.inputs.push_back(input);
      const double use = random.unit();
      if (op.inputs.size() > 1) {
        if (use < 0.15 && input != op.inputs[0]) op.marks.ignores.push_back(input);
      } else if (use < 0.2 && !op.marks.external) {
        op.marks.identity = input;
        op.results[0] = size;
      } else if (use < 0.5 && !op.marks.external) {
        op.marks.inplace = input;
        op.results[0] = size;
      }
    }
    for (std::int32_t k = 0; k < std::ssize(op.results); ++k) results.push_back({{id, k}, op.results[k]});
    builder.add(op);
  }
  GraphTraits traits{.resident = random.chance(0.3) ? 7 : 0};
  for (int i = random.below(3); i > 0; --i) {
    traits.outputs.push_back(results[random.below(static_cast<std::int32_t>(results.size()))].first);
  }
  return builder.build(traits);
}

/// A seeded problem with a sequential plan that fits it, often exactly.
struct Case {
  Problem problem;
  Plan plan;

  [[nodiscard]] Limits limits() const { return {problem.lanes, problem.budget}; }
  [[nodiscard]] FinishOrder order() const { return Dataflow(problem).finish_order(plan); }
};

/// The plan is the file order, with some inputs computed again just before a reader.
inline Case random_case(std::uint64_t seed, int count) {
  Random random(mix(seed, 1));
  Case made{.problem = {.graph = graph_with_every_field(random, count)}};
  Problem& problem = made.problem;
  problem.rule = random.chance(0.5) ? MemoryRule::kAdditive : MemoryRule::kOverlap;
  problem.lanes = random.chance(0.2) ? kUnlimitedLanes : random.between(2, 4);
  problem.output = count - 1;
  problem.require_all = random.chance(0.8);
  for (const OpIndex op : required_ops(problem)) {
    for (const OpIndex input : problem.graph.inputs(op)) {
      if (!problem.graph.once(input) && random.chance(0.15)) made.plan.ops.push_back(input);
    }
    made.plan.ops.push_back(op);
  }
  problem.budget = replay(problem, made.plan).peak + (random.chance(0.5) ? 0 : random.below(20));
  return made;
}

/// Fastest if E starts before C and finishes after it. Run in that order on one lane, they do not fit.
inline Problem handover() {
  const Graph graph =
      testing::graph_of({{{}, 5, 6, 4}, {{0}, 0, 0, 9}, {{0, 1}, 1, 1, 2}, {{}, 0, 5, 5}, {{0}, 0, 9, 9}});
  return {.graph = graph, .budget = 12, .rule = MemoryRule::kOverlap, .lanes = 2};
}

}  // namespace remat::search::lanes
