#include "partition/stage_graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/sort.hpp"

namespace remat::stages {
namespace {

std::int32_t position_in(const std::vector<std::int32_t>& sorted, std::int32_t item) {
  return static_cast<std::int32_t>(std::ranges::lower_bound(sorted, item) - sorted.begin());
}

// A stage's graph lists the received results, a gate that reads them all, the stage's operators, a marker for
// each of those that nothing else would wait for, and an end that reads the markers and all that is sent or
// kept.
class StageBuilder {
 public:
  StageBuilder(const Graph& whole, const std::vector<OpIndex>& ops) : whole_(whole), ops_(ops) {
    for (const OpIndex op : ops) {
      for (const ResultIndex input : whole.reads(op)) {
        if (!inside(whole.producer(input))) received_.push_back(input);
      }
    }
    received_ = sorted_distinct(std::move(received_));
  }

  [[nodiscard]] OpIndex first_own() const { return static_cast<OpIndex>(received_.size()) + 1; }

  [[nodiscard]] Graph build() {
    Operator gate{.once = true};
    for (const ResultIndex result : received_) {
      gate.inputs.push_back(add({.output_mem = sent_size(whole_, result), .once = true}));
    }
    add(gate);
    const auto is_inside = [&](OpIndex op) { return inside(op); };
    Operator end{.once = true};
    std::vector<OpId> loose;
    for (const OpIndex op : ops_) {
      const OpId id = add(own(op));
      const std::size_t held_before = end.inputs.size();
      for (const ResultIndex result : whole_.results(op)) {
        if (whole_.is_kept(result) || !std::ranges::all_of(whole_.result_readers(result), is_inside)) {
          end.inputs.push_back(reference(result));
        }
      }
      if (end.inputs.size() == held_before && std::ranges::none_of(whole_.readers(op), is_inside)) {
        loose.push_back(id);
      }
    }
    for (const OpId id : loose) end.inputs.push_back(add(marker(id)));
    add(end);
    return builder_.build({.resident = ResidentShare(whole_).of(ops_)});
  }

 private:
  [[nodiscard]] bool inside(OpIndex op) const { return std::ranges::binary_search(ops_, op); }

  OpId add(Operator op) {
    op.id = next_id_++;
    builder_.add(op);
    return op.id;
  }

  [[nodiscard]] Operator marker(OpId id) const {
    Operator marker{.inputs = {id}, .once = true};
    // Reading a view would keep its base alive.
    if (whole_.view_of(ops_[id - first_own()])) marker.marks.ignores.push_back(id);
    return marker;
  }

  /// The stage must make or receive the result.
  [[nodiscard]] ResultRef reference(ResultIndex result) const {
    const OpIndex op = whole_.producer(result);
    if (!inside(op)) return {position_in(received_, result)};
    return {first_own() + position_in(ops_, op), result - whole_.first_result(op)};
  }

  [[nodiscard]] Operator own(OpIndex op) const {
    Operator own{.run_mem = whole_.run_mem(op), .time_cost = whole_.time_cost(op), .once = whole_.once(op)};
    for (const ResultIndex result : whole_.results(op)) own.results.push_back(whole_.result_bytes(result));
    for (const ResultIndex input : whole_.reads(op)) own.inputs.push_back(reference(input));
    if (!received_.empty() &&
        std::ranges::none_of(whole_.inputs(op), [&](OpIndex input) { return inside(input); })) {
      own.inputs.push_back(first_own() - 1);
    }
    if (!whole_.is_plain()) add_marks(op, own);
    return own;
  }

  void add_marks(OpIndex op, Operator& own) const {
    BufferMarks& marks = own.marks;
    const BufferMarks& written = whole_.marks(op);
    for (const ResultRef ignored : written.ignores) {
      const ResultIndex input = *whole_.find_result(ignored);
      if (!inside(whole_.producer(input))) continue;
      own.inputs.push_back(reference(input));
      marks.ignores.push_back(reference(input));
    }
    if (const auto viewed = whole_.view_of(op);
        viewed && (inside(whole_.producer(*viewed)) || reads(whole_, op, *viewed))) {
      marks.identity = reference(*viewed);
    }
    if (const auto spent = whole_.inplace_of(op)) marks.inplace = reference(*spent);
  }

  const Graph& whole_;
  const std::vector<OpIndex>& ops_;
  std::vector<ResultIndex> received_;
  GraphBuilder builder_;
  OpId next_id_ = 0;
};

}  // namespace

ResidentShare::ResidentShare(const Graph& graph)
    : graph_(graph),
      common_(graph.resident() - std::reduce(graph.traits().weights.begin(), graph.traits().weights.end())),
      counted_(graph.traits().weights.size()) {}

Bytes ResidentShare::of(std::span<const OpIndex> ops) {
  Bytes total = common_;
  if (counted_.empty()) return total;
  ++call_;
  for (const OpIndex op : ops) {
    for (const std::int32_t weight : graph_.weights(op)) {
      if (std::exchange(counted_[weight], call_) != call_) total += graph_.traits().weights[weight];
    }
  }
  return total;
}

StageGraph::StageGraph(const PartitionProblem& whole, std::vector<OpIndex> ops) : ops_(std::move(ops)) {
  StageBuilder builder(whole.graph, ops_);
  first_own_ = builder.first_own();
  problem_ = {.graph = builder.build(),
              .budget = whole.stage_budget.value_or(kMaxValue),
              .rule = whole.rule,
              .recompute = whole.recompute};
}

std::vector<OpIndex> StageGraph::to_runs(const Plan& plan) const {
  std::vector<OpIndex> runs;
  for (const OpIndex op : plan.ops) {
    if (op >= first_own_ && op - first_own_ < std::ssize(ops_)) runs.push_back(ops_[op - first_own_]);
  }
  return runs;
}

Plan StageGraph::to_plan(std::span<const OpIndex> runs) const {
  const Graph& graph = problem_.graph;
  const OpIndex end = graph.size() - 1;
  Plan plan;
  for (OpIndex op = 0; op < first_own_; ++op) plan.ops.push_back(op);
  for (const OpIndex run : runs) {
    plan.ops.push_back(first_own_ + position_in(ops_, run));
    const OpIndex reader = graph.readers(plan.ops.back()).front();
    if (reader != end && reader - first_own_ >= std::ssize(ops_)) plan.ops.push_back(reader);
  }
  plan.ops.push_back(end);
  return plan;
}

}  // namespace remat::stages

namespace remat {

std::vector<Bytes> memory_alone(const PartitionProblem& problem) {
  const Graph& graph = problem.graph;
  // Holding a result takes at least this much, since a stage may receive any view between it and its base.
  std::vector<Bytes> least(graph.result_count());
  // The operator in hand needs this much of each base.
  std::vector<Bytes> needed(graph.result_count());
  stages::ResidentShare resident(graph);
  std::vector<Bytes> alone;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    Bytes during = graph.run_mem(op);
    for (const ResultIndex input : graph.reads(op)) {
      Bytes& of_base = needed[graph.base(input)];
      of_base = std::max(of_base, least[input]);
    }
    for (const ResultIndex input : graph.reads(op)) during += std::exchange(needed[graph.base(input)], 0);
    Bytes made = 0;
    for (const ResultIndex result : graph.results(op)) made += least[result] = graph.result_bytes(result);
    const ResultIndex first = graph.first_result(op);
    if (problem.rule == MemoryRule::kAdditive) during += made - (graph.inplace_of(op) ? least[first] : 0);
    alone.push_back(resident.of({&op, 1}) + std::max(during, made));
    if (const auto viewed = graph.view_of(op); viewed && stages::reads(graph, op, *viewed)) {
      least[first] = std::min(least[*viewed], stages::sent_size(graph, first));
    }
  }
  return alone;
}

}  // namespace remat
