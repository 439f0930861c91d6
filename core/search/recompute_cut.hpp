#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "search/instance.hpp"
#include "search/max_flow.hpp"

namespace remat::search {

/// Chooses between holding values and recomputing them by a minimum cut, as PyTorch's min-cut partitioner
/// does. A needed value is either held, which cuts its holding cost, or recomputed, which cuts its operator's
/// time and makes that operator's inputs needed. The network goes back only as far as flow can get.
class RecomputeCut {
 public:
  explicit RecomputeCut(const Instance& instance)
      : instance_(instance),
        ticks_per_time_(kTotalTicks / static_cast<double>(instance.total_time() + 1)),
        needs_(instance.value_count()),
        is_queued_(instance.count()) {}

  /// Makes a value needed in the next `choose`.
  void require(Value value) { need(value, MaxFlow::kSource); }

  /// Returns the operators to recompute, descending. `costs.is_free(value)` says that a value is there
  /// anyway, `costs.hold(value)` what time holding it is worth, and `costs.repeat(op)` the time that another
  /// run adds, or nothing if there may be none.
  template <typename Costs>
  [[nodiscard]] std::vector<Op> choose(const Costs& costs, WorkLimit& work) {
    MaxFlow flow;
    std::vector<std::pair<Op, MaxFlow::Node>> runs;
    while (!queue_.empty()) {
      std::ranges::pop_heap(queue_);
      const Op op = queue_.back();
      queue_.pop_back();
      is_queued_[op] = 0;
      work.spend(kStepsPerOp + kStepsPerEdge * std::ssize(instance_.reads[op]));

      const std::optional<double> repeat = costs.repeat(op);
      std::int64_t outflow = repeat ? -ticks(*repeat) : 0;
      for (const Value value : instance_.results(op)) {
        Need& need = needs_[value];
        if (need.node == kNone) continue;
        need.hold = ticks(costs.hold(value));
        outflow += need.node == MaxFlow::kSource ? need.hold : std::min(need.hold, need.inflow);
      }
      const bool may_run = repeat && outflow > 0;
      const MaxFlow::Node run = may_run ? runs.emplace_back(op, flow.add_node()).second : MaxFlow::kSink;
      for (const Value value : instance_.results(op)) {
        const Need need = std::exchange(needs_[value], {});
        if (need.node != kNone && (may_run || need.node != MaxFlow::kSource))
          flow.add_edge(need.node, run, need.hold);
      }
      if (!may_run) continue;
      for (const Value value : instance_.reads[op]) {
        if (needs_[value].node == MaxFlow::kSource || costs.is_free(value)) continue;
        if (needs_[value].node == kNone) need(value, flow.add_node());
        needs_[value].inflow += outflow;
        flow.add_edge(run, needs_[value].node);
      }
      flow.add_edge(run, MaxFlow::kSink, ticks(*repeat));
    }
    flow.solve(work);
    std::vector<Op> chosen;
    for (const auto& [op, run] : runs) {
      if (flow.is_with_source(run)) chosen.push_back(op);
    }
    return chosen;
  }

 private:
  /// The whole instance's time is this many units of flow. No holding cost needs to be much higher.
  static constexpr double kTotalTicks = 0x1p36;
  // Building the network takes this much work.
  static constexpr std::int64_t kStepsPerOp = 30;
  static constexpr std::int64_t kStepsPerEdge = 2;

  struct Need {
    MaxFlow::Node node = kNone;
    /// No more flow than this can reach the node.
    std::int64_t inflow = 0;
    std::int64_t hold = 0;
  };

  [[nodiscard]] std::int64_t ticks(double time) const {
    return static_cast<std::int64_t>(std::min(time * ticks_per_time_, 2 * kTotalTicks));
  }

  void need(Value value, MaxFlow::Node node) {
    needs_[value].node = node;
    if (std::exchange(is_queued_[instance_.producer[value]], 1) != 0) return;
    queue_.push_back(instance_.producer[value]);
    std::ranges::push_heap(queue_);
  }

  const Instance& instance_;
  double ticks_per_time_;
  std::vector<Need> needs_;
  std::vector<std::uint8_t> is_queued_;
  /// The queue is a heap, so that readers come before their inputs.
  std::vector<Op> queue_;
};

}  // namespace remat::search
