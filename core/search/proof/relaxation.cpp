#include "search/proof/relaxation.hpp"

#include <utility>

#include "search/reduction.hpp"

namespace remat::search {
namespace {

Operator without_views(const Graph& graph, OpIndex op) {
  Operator copy{
      .id = graph.id(op), .name = "op", .run_mem = graph.run_mem(op), .time_cost = graph.time_cost(op)};
  copy.once = graph.once(op);
  for (const ResultIndex result : graph.results(op)) copy.results.push_back(graph.result_bytes(result));
  std::vector<OpIndex> read_from;
  for (const ResultIndex result : graph.reads(op)) {
    for (const ResultIndex input : {result, graph.base(result)}) {
      copy.inputs.push_back(graph.reference(input));
      read_from.push_back(graph.producer(input));
    }
  }
  if (!graph.marks(op).ignores.empty()) {
    for (const OpIndex input : graph.inputs(op)) {
      if (std::ranges::count(read_from, input) > 0) continue;
      copy.inputs.push_back(graph.id(input));
      copy.marks.ignores.push_back(graph.id(input));
    }
  }
  if (const auto target = graph.inplace_of(op)) {
    const auto shares = [&](ResultIndex result) { return graph.base(result) == graph.base(*target); };
    if (std::ranges::count_if(graph.reads(op), shares) > 1) return copy;
    copy.marks.inplace = graph.reference(graph.base(*target));
  }
  return copy;
}

}  // namespace

Relaxation::Relaxation(const Request& request) : request_(request) {
  const Graph& graph = request.problem.graph;
  if (is_exact_reduction(graph)) return;
  GraphBuilder builder;
  for (OpIndex op = 0; op < graph.size(); ++op) builder.add(without_views(graph, op));
  GraphTraits traits = graph.traits();
  for (const ResultIndex result : graph.outputs())
    traits.outputs.push_back(graph.reference(graph.base(result)));
  Problem relaxed = request.problem;
  relaxed.graph = builder.build(traits);
  own_ = make_instance(relaxed);
}

Order Relaxation::first_runs(const Plan& plan) const {
  std::vector<bool> has_run(instance().count());
  Order order;
  for (const Op op : to_order(request_.problem, instance(), plan)) {
    if (!has_run[op]) order.push_back(op);
    has_run[op] = true;
  }
  return order;
}

MemoryBound Relaxation::in_graph_terms(MemoryBound bound) const {
  const Graph& graph = request_.problem.graph;
  bound.bytes += graph.resident();
  if (bound.op) bound.op = instance().origin[*bound.op];
  if (bound.op == kNone) bound.op.reset();
  std::erase_if(bound.held, [&](Value value) { return instance().size[value] == 0; });
  for (Value& value : bound.held) {
    const Op op = instance().producer[value];
    value += graph.first_result(instance().origin[op]) - instance().first_result[op];
  }
  return bound;
}

bool has_sequential_bounds(const Problem& problem) {
  return problem.lanes == 1 || problem.rule == MemoryRule::kAdditive || is_exact_reduction(problem.graph);
}

}  // namespace remat::search
