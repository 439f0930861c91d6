#include "search/proof/relaxation.hpp"

#include "search/reduction.hpp"

namespace remat::search {

Relaxation::Relaxation(const Request& request) : request_(request) {
  if (!is_exact_reduction(request.problem.graph)) own_ = make_instance(request.problem, Views::kRelaxed);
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
