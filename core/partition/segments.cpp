#include "partition/segments.hpp"

#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "graph/sort.hpp"
#include "partition/orders.hpp"
#include "partition/stage_graph.hpp"

namespace remat::stages {
namespace {

/// Pairs of cuts times operators.
constexpr double kPoolWork = 3e7;
constexpr std::int64_t kFewestCuts = 40;
constexpr std::int64_t kMostCuts = 300;

/// Measures a list of operators as a stage, as the replay of its StageGraph would.
class Gauge {
 public:
  explicit Gauge(const PartitionProblem& problem)
      : problem_(problem),
        graph_(problem.graph),
        results_(graph_.result_count()),
        resident_(graph_),
        alone_(memory_alone(problem)) {
    for (OpIndex op = 0; op < graph_.size(); ++op) alone_[op] -= resident_.of({&op, 1});
  }

  /// Nothing if no plan can fit. `before_end` has the stage's operators and all earlier ones.
  std::optional<Segment> measure(const Order& ops, const Ideal& before_end) {
    ++pass_;
    segment_ = {};
    const Bytes resident = resident_.of(ops);
    live_ = resident;
    for (const OpIndex op : ops) make(op, before_end);
    Bytes floor = live_;
    for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
      unmake(*op);
      floor = std::max(floor, resident + alone_[*op]);
    }
    if (std::max(floor, live_) > problem_.stage_budget) return std::nullopt;
    segment_.transferred += live_ - resident;
    segment_.peak = std::max(segment_.peak, live_);
    return segment_;
  }

 private:
  struct Held {
    /// The last pass that met it, and the last in which its storage became live.
    std::int32_t known = 0;
    std::int32_t live = 0;
    ResultIndex storage = 0;
    Bytes bytes = 0;
  };

  /// A result that the stage has not made is received.
  Held& storage_of(ResultIndex result) {
    Held& held = results_[result];
    if (held.known != pass_) held = {pass_, 0, result, sent_size(graph_, result)};
    return results_[held.storage];
  }

  void hold(ResultIndex result) {
    Held& storage = storage_of(result);
    if (std::exchange(storage.live, pass_) != pass_) live_ += storage.bytes;
  }

  /// Going forwards: finds the storage of each result, and holds those that outlast the stage.
  void make(OpIndex op, const Ideal& before_end) {
    segment_.time += graph_.time_cost(op);
    const auto in_stage = [&](OpIndex reader) { return before_end.has(reader); };
    std::optional<ResultIndex> viewed = graph_.view_of(op);
    for (const ResultIndex result : graph_.results(op)) {
      results_[result] = {pass_, 0, result, graph_.result_bytes(result)};
      if (const auto source = std::exchange(viewed, std::nullopt)) {
        const bool made_here = made_[graph_.producer(*source)] == pass_;
        if (made_here || reads(graph_, op, *source)) results_[result].storage = storage_of(*source).storage;
      }
      const bool sent = !std::ranges::all_of(graph_.result_readers(result), in_stage);
      if (sent) segment_.transferred += sent_size(graph_, result);
      if (sent || graph_.is_kept(result)) hold(result);
    }
    made_[op] = pass_;
  }

  [[nodiscard]] Bytes bytes_in_place(OpIndex op) {
    const std::optional<ResultIndex> spent = graph_.inplace_of(op);
    if (!spent) return 0;
    const Held& storage = storage_of(*spent);
    const auto on_it = [&](ResultIndex input) { return &storage_of(input) == &storage; };
    const bool taken = storage.live != pass_ && storage.bytes == results_[graph_.first_result(op)].bytes &&
                       std::ranges::count_if(graph_.reads(op), on_it) == 1;
    return taken ? storage.bytes : 0;
  }

  /// Going backwards: from what is live after the operator to what is live before it.
  void unmake(OpIndex op) {
    Bytes made = 0;
    for (const ResultIndex result : graph_.results(op)) {
      made += results_[result].bytes;
      if (results_[result].live == pass_) live_ -= results_[result].bytes;
    }
    segment_.peak = std::max(segment_.peak, live_ + made);
    const Bytes early = problem_.rule == MemoryRule::kAdditive ? made - bytes_in_place(op) : 0;
    for (const ResultIndex input : graph_.reads(op)) hold(input);
    segment_.peak = std::max(segment_.peak, live_ + graph_.run_mem(op) + early);
  }

  const PartitionProblem& problem_;
  const Graph& graph_;
  std::vector<Held> results_;
  /// For each operator, the last pass whose stage had it.
  std::vector<std::int32_t> made_ = std::vector<std::int32_t>(graph_.size());
  ResidentShare resident_;
  /// Without the resident bytes.
  std::vector<Bytes> alone_;
  std::int32_t pass_ = 0;
  Segment segment_;
  Bytes live_ = 0;
};

/// Adds the narrowest cut from each of about `count` stretches of an order, equal in time and length
/// together.
void add_narrow_cuts(const Graph& graph, const Order& order, std::int64_t count, std::vector<Ideal>& cuts) {
  double total_time = 1;
  for (const OpIndex op : order) total_time += static_cast<double>(graph.time_cost(op));
  std::vector<std::size_t> reads(graph.result_count());
  std::vector<std::pair<Bytes, std::size_t>> narrowest(count, {kMaxValue + 1, 0});
  Bytes live = 0;
  double share = 0;
  for (std::size_t position = 0; position < order.size(); ++position) {
    const OpIndex op = order[position];
    for (const ResultIndex result : graph.results(op)) {
      if (!graph.result_readers(result).empty()) live += sent_size(graph, result);
    }
    for (const ResultIndex input : graph.reads(op)) {
      if (++reads[input] == graph.result_readers(input).size()) live -= sent_size(graph, input);
    }
    share += (static_cast<double>(graph.time_cost(op)) / total_time + 1.0 / graph.size()) / 2;
    auto& best =
        narrowest[std::min(static_cast<std::int64_t>(share * static_cast<double>(count)), count - 1)];
    best = std::min(best, {live, position + 1});
  }
  Ideal cut(graph.size());
  for (const auto& [width, end] : narrowest) {
    while (std::cmp_less(cut.size(), end)) cut.add(order[cut.size()]);
    cuts.push_back(cut);
  }
}

/// Adds the cuts that divide the weights into about `count` equal shares, and those on both sides of any
/// operator that brings more than a share. Weights need not lie where the time is spent.
void add_weight_cuts(const Graph& graph, const Order& order, std::int64_t count, std::vector<Ideal>& cuts) {
  std::vector<Bytes> unread = graph.traits().weights;
  const Bytes share = (std::reduce(unread.begin(), unread.end()) / count) + 1;
  Ideal cut(graph.size());
  Bytes gathered = 0;
  for (const OpIndex op : order) {
    Bytes brought = 0;
    for (const std::int32_t weight : graph.weights(op)) brought += std::exchange(unread[weight], 0);
    if (gathered > 0 && gathered + brought > share) {
      cuts.push_back(cut);
      gathered = 0;
    }
    gathered += brought;
    cut.add(op);
  }
}

/// The cuts around each stage, from the empty one on. With more than `most`, an even selection of them.
std::vector<Ideal> cuts_of(const Order& by_stage, const Assignment& stage_of, std::int64_t most) {
  const std::int64_t stride = stage_of[by_stage.back()] / most + 1;
  Ideal cut(static_cast<Op>(by_stage.size()));
  std::vector<Ideal> cuts;
  for (const Op op : by_stage) {
    if (stage_of[op] >= stride * std::ssize(cuts)) cuts.push_back(cut);
    cut.add(op);
  }
  cuts.push_back(cut);
  return cuts;
}

}  // namespace

Order ops_between(const Order& lean, const Ideal& from, const Ideal& to) {
  Order ops;
  std::ranges::copy_if(lean, std::back_inserter(ops), [&](Op op) { return to.has(op) && !from.has(op); });
  return ops;
}

bool all_stages_fit(const PartitionProblem& problem, const Order& lean, const Assignment& stage_of) {
  Gauge gauge(problem);
  Ideal so_far(problem.graph.size());
  for (const Order& ops : split_by_stage(lean, stage_of)) {
    for (const Op op : ops) so_far.add(op);
    const std::optional<Segment> segment = gauge.measure(ops, so_far);
    if (!segment || segment->peak > problem.stage_budget) return false;
  }
  return true;
}

CutPool make_pool(const PartitionProblem& problem, const Order& lean, const Assignment& stage_of) {
  const Graph& graph = problem.graph;
  const std::int64_t count =
      std::clamp(static_cast<std::int64_t>(std::sqrt(kPoolWork / graph.size())), kFewestCuts, kMostCuts);
  const Order by_stage = grouped_by_stage(lean, stage_of);
  CutPool pool{cuts_of(by_stage, stage_of, count), problem.stages == 1};
  if (pool.complete) return pool;
  std::vector<Ideal> all = all_ideals(graph.size(), [&](OpIndex op) { return graph.inputs(op); }, count);
  if (!all.empty()) return {std::move(all), true};
  add_narrow_cuts(graph, lean, count, pool.cuts);
  add_narrow_cuts(graph, by_stage, count, pool.cuts);
  if (!graph.traits().weights.empty()) add_weight_cuts(graph, lean, count, pool.cuts);
  pool.cuts = sorted_distinct(std::move(pool.cuts));
  return pool;
}

std::vector<Segment> make_segments(const PartitionProblem& problem, const Order& lean, const CutPool& pool) {
  Gauge gauge(problem);
  std::vector<Segment> segments;
  for (std::int32_t to = 1; to < std::ssize(pool.cuts); ++to) {
    for (std::int32_t from = 0; from < to; ++from) {
      if (!pool.cuts[from].within(pool.cuts[to])) continue;
      std::optional<Segment> segment =
          gauge.measure(ops_between(lean, pool.cuts[from], pool.cuts[to]), pool.cuts[to]);
      if (!segment) continue;
      segment->from = from;
      segment->to = to;
      segments.push_back(*segment);
    }
  }
  return segments;
}

}  // namespace remat::stages
