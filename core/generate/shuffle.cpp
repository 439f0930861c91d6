#include <numeric>
#include <utility>

#include "graph/random.hpp"
#include "graph/topological.hpp"
#include "remat/generate.hpp"

namespace remat::generate {
namespace {

std::vector<OpIndex> random_topological_order(const Graph& graph, Random& random) {
  std::vector<OpIndex> ready;
  const auto take_any = [&] {
    std::swap(ready[random.below(static_cast<std::int32_t>(ready.size()))], ready.back());
    const OpIndex op = ready.back();
    ready.pop_back();
    return op;
  };
  return topological_order(
      graph.size(), [&](OpIndex op) { return graph.readers(op); }, [&](OpIndex op) { ready.push_back(op); },
      take_any);
}

}  // namespace

Shuffled shuffle(const Graph& graph, std::uint64_t seed) {
  Random random(seed);
  std::vector<OpId> new_ids(graph.size());
  std::iota(new_ids.begin(), new_ids.end(), 0);
  random.shuffle(new_ids);
  const auto renumber = [&](OpId& id) { id = new_ids[graph.find_id(id).value_or(0)]; };

  GraphBuilder builder;
  std::vector<OpIndex> position(graph.size());
  OpIndex next = 0;
  for (const OpIndex index : random_topological_order(graph, random)) {
    Operator op = graph.describe(index);
    renumber(op.id);
    op.name = 'n' + std::to_string(op.id);
    op.scope.clear();
    random.shuffle(op.inputs);
    for (ResultRef& input : op.inputs) renumber(input.op);
    for (ResultRef& ignored : op.marks.ignores) renumber(ignored.op);
    if (op.marks.inplace) renumber(op.marks.inplace->op);
    if (op.marks.identity) renumber(op.marks.identity->op);
    builder.add(op);
    position[index] = next++;
  }
  GraphTraits traits = graph.traits();
  for (ResultRef& output : traits.outputs) renumber(output.op);
  return {builder.build(traits), std::move(position)};
}

Problem shuffle(const Problem& problem, std::uint64_t seed) {
  const Shuffled shuffled = shuffle(problem.graph, seed);
  Problem result = problem;
  result.graph = shuffled.graph;
  if (problem.output) result.output = shuffled.position[*problem.output];
  return result;
}

}  // namespace remat::generate
