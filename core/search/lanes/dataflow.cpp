#include "search/lanes/dataflow.hpp"

#include "search/reduction.hpp"

namespace remat::search::lanes {

Dataflow::Dataflow(const Problem& source)
    : Instance(make_instance(source, Views::kRelaxed)),
      problem(source),
      op_of(reduced_ops(source.graph, *this)),
      live_at_end(value_count()),
      kept_at_end(source.graph.resident()) {
  const Graph& graph = source.graph;
  for (Value value = 0; value < value_count(); ++value, bases.end_row()) {
    const auto viewed = graph.view_of(origin[producer[value]]);
    if (!viewed || value != first_result[producer[value]]) continue;
    const OpIndex maker = graph.producer(graph.base(*viewed));
    bases.push(first_result[op_of[maker]] + graph.base(*viewed) - graph.first_result(maker));
  }
  views = bases.reversed();
  step_back(*this, count() - 1, kept_at_end, live_at_end);
}

std::vector<MeasuredRun> Dataflow::measure(const FinishOrder& order) const {
  std::vector<MeasuredRun> runs;
  runs.reserve(order.size());
  std::vector<std::uint8_t> live = live_at_end;
  for (const Run run : std::views::reverse(order)) {
    const Bytes kept = runs.empty() ? kept_at_end : runs.back().before;
    const MeasuredRun measured = measure(run, kept, [&](Value value) { return live[value] != 0; });
    if (measured.needless) continue;
    pass(run.op, [&](Value value, bool is_live) { live[value] = is_live ? 1 : 0; });
    runs.push_back(measured);
  }
  std::ranges::reverse(runs);
  return runs;
}

FinishOrder Dataflow::finish_order(const Plan& plan) const {
  const Lifetimes lived = lifetimes(problem, plan);
  FinishOrder order;
  for (const RunIndex run : lived.replay.finish_order) {
    const bool in_place = lived.copies[lived.copy_begin[run]].kind == Copy::Kind::kInPlace;
    if (const Op op = op_of[plan.ops[run]]; op != kNone)
      order.push_back({op, !plan.starts.empty() && !in_place});
  }
  return order;
}

}  // namespace remat::search::lanes
