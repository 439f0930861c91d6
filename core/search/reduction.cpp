#include "search/reduction.hpp"

#include <algorithm>
#include <utility>

namespace remat::search {
namespace {

class Reducer {
 public:
  Reducer(const Problem& problem, Views views)
      : problem_(problem),
        graph_(problem.graph),
        relaxes_(views == Views::kRelaxed),
        required_(required_ops(problem)),
        host_(graph_.size(), kNone),
        awaited_(graph_.size()),
        value_of_(graph_.result_count(), kNone) {}

  Instance reduce() && {
    find_hosts();
    for (const OpIndex op : required_) host_[op] == op ? add_operator(op) : add_view(op);
    if (relaxes_ || !graph_.outputs().empty()) add_sink();
    instance_.link();
    return std::move(instance_);
  }

 private:
  [[nodiscard]] bool is_once(OpIndex op) const { return graph_.once(op) || !problem_.recompute; }
  [[nodiscard]] auto folded_view_of(OpIndex op) const { return relaxes_ ? std::nullopt : graph_.view_of(op); }
  /// Returns the value that holds the result's bytes.
  [[nodiscard]] Value storage_of(ResultIndex result) const {
    return value_of_[relaxes_ ? graph_.base(result) : result];
  }
  /// Returns whether the added last operator may have to wait for this one.
  [[nodiscard]] bool may_be_last(OpIndex op) const {
    if (!relaxes_) return !graph_.outputs().empty();
    return std::ranges::all_of(graph_.readers(op), [&](OpIndex reader) { return host_[reader] == kNone; });
  }

  /// A view that does nothing else runs after each run of its host, the operator that makes its base.
  void find_hosts() {
    for (const OpIndex op : required_) {
      host_[op] = op;
      const auto base = folded_view_of(op);
      if (base && graph_.inputs(op).size() == 1 && graph_.reads(op).size() == 1 &&
          graph_.results(op).size() == 1 && graph_.run_mem(op) == 0) {
        const OpIndex host = host_[graph_.producer(*base)];
        if (!is_once(op) || is_once(host)) host_[op] = host;
      }
      if (graph_.marks(op).ignores.empty()) continue;
      for (const OpIndex input : graph_.inputs(op)) awaited_[host_[input]] = true;
    }
  }

  void add_view(OpIndex op) {
    const Value base = value_of_[graph_.first_result(op)] = value_of_[*graph_.view_of(op)];
    instance_.time[instance_.producer[base]] += graph_.time_cost(op);
  }

  /// Makes the operator being built read the value, and returns false if it did so already.
  bool read(Value value) {
    reader_.resize(instance_.value_count(), kNone);
    if (std::exchange(reader_[value], instance_.count()) == instance_.count()) return false;
    instance_.reads.push(value);
    return true;
  }

  /// Makes the operator being built wait for `op`, whose last result is empty and only says that it has run.
  void await(Op op) { read(instance_.first_result[op + 1] - 1); }

  void add_operator(OpIndex op) {
    // Any other view is planned as a copy that may take its base's place, which never understates memory.
    const auto base = folded_view_of(op);
    const auto target = base ? base : graph_.inplace_of(op);
    Value overwrites = target ? storage_of(*target) : kNone;
    const auto size_of = [&](ResultIndex result) {
      const bool is_view = base && result == graph_.first_result(op);
      return is_view ? instance_.size[value_of_[*base]] : graph_.result_bytes(result);
    };
    for (const ResultIndex result : graph_.reads(op)) {
      if (value_of_[result] != storage_of(result)) read(value_of_[result]);
      if (!read(storage_of(result)) && storage_of(result) == overwrites) overwrites = kNone;
    }
    // A view holds its base even if it ignores it.
    if (base) read(value_of_[*base]);
    if (!graph_.marks(op).ignores.empty()) {
      for (const OpIndex input : graph_.inputs(op)) {
        await(instance_.producer[value_of_[graph_.first_result(input)]]);
      }
    }
    Instance::Costs costs{.step_mem = graph_.run_mem(op), .time = graph_.time_cost(op), .once = is_once(op)};
    if (problem_.rule == MemoryRule::kAdditive) {
      for (const ResultIndex result : graph_.results(op)) costs.step_mem += size_of(result);
      costs.overwrites = overwrites;
    }
    instance_.add(costs, op);
    for (const ResultIndex result : graph_.results(op)) {
      value_of_[result] = instance_.add_result(size_of(result));
    }
    if (awaited_[op] || may_be_last(op)) instance_.add_result(0);
  }

  /// Adds an operator that waits for every one that nothing else does, and so runs last.
  void add_sink() {
    std::vector<bool> is_read(instance_.count());
    reader_.resize(instance_.value_count(), kNone);
    for (const ResultIndex result : graph_.outputs()) {
      for (const Value value : {value_of_[result], storage_of(result)}) read(value);
    }
    for (Value value = 0; value < instance_.value_count(); ++value) {
      if (reader_[value] != kNone) is_read[instance_.producer[value]] = true;
    }
    for (Op op = 0; op < instance_.count(); ++op) {
      if (!is_read[op]) await(op);
    }
    instance_.add({.once = true});
    instance_.has_sink = true;
  }

  const Problem& problem_;
  const Graph& graph_;
  bool relaxes_;
  std::vector<OpIndex> required_;
  std::vector<OpIndex> host_;
  std::vector<bool> awaited_;
  std::vector<Value> value_of_;
  /// Holds the last operator that read each value.
  std::vector<Op> reader_;
  Instance instance_;
};

}  // namespace

std::vector<Op> reduced_ops(const Graph& graph, const Instance& instance) {
  std::vector<Op> reduced(graph.size(), kNone);
  for (Op op = 0; op < instance.count(); ++op) {
    if (instance.origin[op] != kNone) reduced[instance.origin[op]] = op;
  }
  return reduced;
}

Instance make_instance(const Problem& problem, Views views) {
  return Reducer(problem, views).reduce();
}

bool is_exact_reduction(const Graph& graph) {
  return graph.is_plain() || std::ranges::none_of(std::views::iota(0, graph.size()),
                                                  [&](OpIndex op) { return graph.view_of(op).has_value(); });
}

Plan to_plan(const Problem& problem, const Instance& instance, const Order& order) {
  const Graph& graph = problem.graph;
  if (is_exact_reduction(graph)) return {.ops = origins(instance, order)};
  std::vector<Op> host = reduced_ops(graph, instance);
  // Going backwards, this marks the views still to be made. At first they are the unread and the kept ones.
  std::vector<bool> wanted(graph.size());
  std::vector<std::vector<OpIndex>> views(instance.count());
  for (const OpIndex op : required_ops(problem)) {
    for (const OpIndex input : graph.inputs(op)) wanted[input] = graph.is_kept(graph.first_result(input));
    if (host[op] != kNone) continue;
    views[host[op] = host[graph.inputs(op).front()]].push_back(op);
    wanted[op] = true;
  }
  Plan plan;
  const auto write = [&](OpIndex op) {
    plan.ops.push_back(op);
    wanted[op] = false;
    for (const OpIndex input : graph.inputs(op)) wanted[input] = true;
  };
  for (const Op op : std::views::reverse(order)) {
    for (const OpIndex view : std::views::reverse(views[op])) {
      if (wanted[view]) write(view);
    }
    if (instance.origin[op] != kNone) write(instance.origin[op]);
  }
  std::ranges::reverse(plan.ops);
  return plan;
}

Order to_order(const Problem& problem, const Instance& instance, const Plan& plan) {
  const std::vector<Op> reduced = reduced_ops(problem.graph, instance);
  Order order;
  for (const OpIndex op : plan.ops) {
    if (reduced[op] != kNone) order.push_back(reduced[op]);
  }
  if (instance.count() > 0 && instance.origin.back() == kNone) order.push_back(instance.count() - 1);
  return order;
}

}  // namespace remat::search
