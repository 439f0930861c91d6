#include "search/proof/view_search.hpp"

#include <map>
#include <queue>

#include "search/evaluate.hpp"
#include "search/reduction.hpp"

namespace remat::search {
namespace {

/// A state costs this many steps for each result and operator, so it takes at most a byte for each step.
constexpr std::int64_t kStepsPerEntry = 8;

/// Holds what the last runs of a plan ask of the earlier ones.
struct Demand {
  /// Gives each live result the lowest live result that shares its storage, and the others kNone.
  std::vector<ResultIndex> storage;
  /// Operators that must run although nothing reads them.
  std::vector<std::uint8_t> awaited;

  auto operator<=>(const Demand&) const = default;
};

class ViewSearch {
 public:
  ViewSearch(const Problem& problem, const Instance& relaxed, const PebbleGame& game, WorkLimit& work)
      : graph_(problem.graph),
        relaxed_(relaxed),
        op_of_(reduced_ops(graph_, relaxed)),
        game_(game),
        work_(work) {}

  Answer run() {
    Demand last{std::vector<ResultIndex>(graph_.result_count(), kNone),
                std::vector<std::uint8_t>(graph_.size())};
    for (const Op op : relaxed_.inputs[relaxed_.count() - 1]) last.awaited[relaxed_.origin[op]] = 1;
    read(last, graph_.outputs(), [&](const Demand& demand) { reach(demand, {}); });
    while (!work_.exhausted()) {
      if (open_.empty()) return {game_.max_extra + 1};
      const std::int32_t number = open_.top().second;
      const Node node = nodes_[number];
      open_.pop();
      if (node.extra > node.entry->second) continue;
      if (!expand(node.entry->first, node.extra, number)) return {node.extra, order_from(number)};
    }
    return {};
  }

 private:
  struct Node {
    Time extra = 0;
    std::int32_t parent = kNone;
    OpIndex op = kNone;
    std::map<Demand, Time>::iterator entry;
  };

  [[nodiscard]] Bytes held(const Demand& demand) const {
    Bytes bytes = 0;
    for (ResultIndex result = 0; result < graph_.result_count(); ++result) {
      if (demand.storage[result] == result) bytes += graph_.result_bytes(graph_.base(result));
    }
    return bytes;
  }

  /// Puts the result in the storage that `other` has, or in none, and names each storage anew.
  static void move(Demand& demand, ResultIndex result, ResultIndex other) {
    demand.storage[result] = other;
    std::vector<ResultIndex> lowest(demand.storage.size(), kNone);
    for (ResultIndex each = 0; each < std::ssize(lowest); ++each) {
      ResultIndex& storage = demand.storage[each];
      if (storage != kNone) storage = lowest[storage] = lowest[storage] == kNone ? each : lowest[storage];
    }
  }

  /// Visits each way to make the results live: in storage of their own, or in that of another view of their
  /// base.
  template <typename Visit>
  void read(const Demand& demand, std::span<const ResultIndex> results, const Visit& visit) {
    while (!results.empty() && demand.storage[results[0]] != kNone) results = results.subspan(1);
    work_.spend(kStepsPerEntry * (graph_.result_count() + graph_.size()));
    if (results.empty()) return visit(demand);
    const ResultIndex base = graph_.base(results[0]);
    for (ResultIndex other = base; other < graph_.result_count() && !work_.exhausted(); ++other) {
      if (other != results[0] && (demand.storage[other] != other || graph_.base(other) != base)) continue;
      Demand next = demand;
      move(next, results[0], other);
      read(next, results.subspan(1), visit);
    }
  }

  /// Tries each run that could come just before. Returns false if nothing is left to run.
  bool expand(const Demand& demand, Time extra, std::int32_t number) {
    std::vector<bool> runs_earlier(graph_.size());
    bool any = false;
    for (OpIndex op = graph_.size(); op-- > 0;) {
      const auto is_live = [&](ResultIndex result) { return demand.storage[result] != kNone; };
      const bool is_wanted = demand.awaited[op] != 0 || std::ranges::any_of(graph_.results(op), is_live);
      if (!is_wanted && !runs_earlier[op]) continue;
      any = true;
      for (const OpIndex input : graph_.inputs(op)) runs_earlier[input] = true;
      if (!is_wanted || (runs_earlier[op] && relaxed_.once[op_of_[op]] != 0)) continue;
      const Time cost = runs_earlier[op] && game_.timed ? graph_.time_cost(op) : 0;
      if (extra + cost <= game_.max_extra) prepend(demand, {extra + cost, number, op});
    }
    return any;
  }

  /// Reaches the states before the node's run, if it can make what is live and fits.
  void prepend(Demand demand, const Node& node) {
    const OpIndex op = node.op;
    for (const ResultIndex result : graph_.results(op)) {
      const ResultIndex storage = demand.storage[result];
      if (storage == kNone) continue;
      if (graph_.base(result) == result) {
        if (std::ranges::count(demand.storage, storage) > 1) return;
      } else if (const ResultIndex shown = *graph_.view_of(op); demand.storage[shown] != storage) {
        if (demand.storage[shown] != kNone) return;
        demand.storage[shown] = storage;
      }
      move(demand, result, kNone);
    }
    demand.awaited[op] = 0;
    for (const OpIndex input : graph_.inputs(op)) demand.awaited[input] = 1;
    for (const ResultIndex result : graph_.reads(op)) demand.awaited[graph_.producer(result)] = 0;
    const Bytes kept = held(demand);
    const auto target = graph_.inplace_of(op);
    // Working in place saves the first result's bytes, as far as the step counts them beside scratch memory.
    const Bytes saving = std::min(graph_.result_bytes(graph_.first_result(op)),
                                  relaxed_.step_mem[op_of_[op]] - graph_.run_mem(op));
    read(demand, graph_.reads(op), [&](const Demand& before) {
      const bool overwrites = target && demand.storage[*target] == kNone &&
                              std::ranges::count(before.storage, before.storage[*target]) == 1;
      const RunMemory memory = run_memory(relaxed_, op_of_[op], held(before), overwrites ? saving : 0, kept);
      if (memory.peak() <= game_.room) reach(before, node);
    });
  }

  void reach(const Demand& demand, Node node) {
    node.entry = least_.try_emplace(demand, kNever).first;
    if (node.entry->second <= node.extra) return;
    node.entry->second = node.extra;
    open_.emplace(-node.extra, static_cast<std::int32_t>(nodes_.size()));
    nodes_.push_back(node);
  }

  [[nodiscard]] Order order_from(std::int32_t number) const {
    Order order;
    for (; nodes_[number].parent != kNone; number = nodes_[number].parent) order.push_back(nodes_[number].op);
    return order;
  }

  const Graph& graph_;
  const Instance& relaxed_;
  std::vector<Op> op_of_;
  const PebbleGame& game_;
  WorkLimit& work_;
  std::map<Demand, Time> least_;
  std::vector<Node> nodes_;
  /// The node with the least extra time comes first, and among those the newest.
  std::priority_queue<std::pair<Time, std::int32_t>> open_;
};

}  // namespace

Answer search_with_views(const Problem& problem, const Instance& relaxed, const PebbleGame& game,
                         WorkLimit& work) {
  return ViewSearch(problem, relaxed, game, work).run();
}

}  // namespace remat::search
