#include "search/proof/a_star.hpp"

#include <queue>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"
#include "search/proof/knapsack.hpp"
#include "search/proof/suffix.hpp"

namespace remat::search {
namespace {

constexpr std::int64_t kStepsPerMove = 25;
constexpr std::int64_t kStepsPerState = 60;
/// More pivots than this cost more for each state than they save in states.
constexpr int kPivotsPerState = 2;
/// These parts of the work go to choosing pivots, and to solving up to narrow cuts.
constexpr int kPivotsPart = 4;
constexpr int kCutsPart = 3;

/// These are the bytes that the states may take. The heuristic's tables may take as many again. Arrays grow
/// by doubling, so each may in fact take twice this.
Bytes memory_for(const WorkLimit& work) {
  return std::clamp<Bytes>(work.left() / 3, Bytes{4} << 20, Bytes{256} << 20);
}

/// A lower bound on the time recomputed in making a set of values. What is recomputed before a pivot's first
/// run and what is recomputed after it add up.
class Heuristic {
 public:
  /// Finds the pivots that force recomputation, as far as the work goes. `learn` puts them to use.
  Heuristic(const PebbleGame& game, Bytes max_bytes, WorkLimit work)
      : game_(game), max_bytes_(max_bytes), extra_before_(game.small.count()), pivots_(game.small.count()) {
    if (!game.timed && std::ranges::count(game.small.once, 1) == 0) return;
    std::vector<std::pair<Bytes, Op>> overfull;
    for (Op op = 0; op < game.small.count() && !work.exhausted(); ++op) {
      work.spend(4 * std::int64_t{game.small.value_count()});
      if (const Bytes excess = Knapsack(game, op).excess(); excess > 0) overfull.emplace_back(-excess, op);
    }
    sort_stably(overfull);
    for (const auto& [unused, op] : overfull) {
      Knapsack knapsack(game, op);
      const std::optional<Time> cost = consult(knapsack, game.small.ends, work);
      if (cost > 0) pivots_[op] = {std::move(knapsack), *cost};
      if (!cost || cost == kNever) break;
    }
  }

  /// Takes in a time known to be recomputed before the operator's first run. The caller must do so for every
  /// operator, in ascending order.
  void learn(Op op, Time extra_before, WorkLimit& work) {
    for (const Op input : game_.small.inputs[op]) extra_before = std::max(extra_before, extra_before_[input]);
    extra_before_[op] = extra_before;
    if (!pivots_[op]) return;
    extra_before_[op] = (*this)(game_.small.own[op], game_.max_extra, work);
    pivots_[op]->strength += extra_before_[op];
    const auto stronger = [&](Op a, Op b) { return pivots_[a]->strength > pivots_[b]->strength; };
    ranked_.insert(std::ranges::upper_bound(ranked_, op, stronger), op);
  }

  /// Bounds the time recomputed in making the live values. It may stop at any bound above `enough`.
  Time operator()(const BitSet& live, Time enough, WorkLimit& work) {
    Time bound = 0;
    live.for_each([&](Value value) { bound = std::max(bound, extra_before_[game_.small.producer[value]]); });
    int consulted = 0;
    for (const Op op : ranked_) {
      if (bound > enough || consulted == kPivotsPerState) break;
      if (!live.meets(game_.small.descendants[op]) && !live.meets(game_.small.own[op])) continue;
      ++consulted;
      bound = std::max(bound, extra_before_[op] + consult(pivots_[op]->knapsack, live, work).value_or(0));
    }
    return std::min(bound, kNever);
  }

 private:
  struct Pivot {
    Knapsack knapsack;
    /// The pivot gives this bound for a whole plan.
    Time strength = 0;
  };

  std::optional<Time> consult(Knapsack& knapsack, const BitSet& live, WorkLimit& work) {
    if (grown_ > max_bytes_) {
      for (std::optional<Pivot>& pivot : pivots_) {
        if (pivot) pivot->knapsack.forget();
      }
      grown_ = 0;
    }
    // A step adds at most four bytes to a table.
    WorkLimit for_table = work.part(max_bytes_ / 4);
    grown_ -= knapsack.bytes();
    const std::optional<Time> cost = knapsack.cost(live, for_table);
    grown_ += knapsack.bytes();
    return cost;
  }

  const PebbleGame& game_;
  Bytes max_bytes_;
  Bytes grown_ = 0;
  std::vector<Time> extra_before_;
  std::vector<std::optional<Pivot>> pivots_;
  /// Lists the pivots learnt so far, strongest first.
  std::vector<Op> ranked_;
};

class Search {
 public:
  Search(const PebbleGame& game, Heuristic& heuristic, WorkLimit& work)
      : game_(game), small_(game.small), heuristic_(heuristic), work_(work), sets_(small_.value_count()) {}

  Answer make(const BitSet& values) {
    const Bytes max_bytes = memory_for(work_);
    reach(Suffix(small_, values), {}, {});
    const Time first = open_.empty() ? 0 : open_.top().bound;
    while (!open_.empty()) {
      const Entry entry = open_.top();
      open_.pop();
      if (std::exchange(nodes_[entry.node].expanded, true)) continue;
      const BitSet live = sets_[entry.node];
      if (live.empty()) return {nodes_[entry.node].extra, order_to(entry.node, values)};
      expand(entry, Suffix(small_, live));
      const Bytes bytes = sets_.bytes() + 16 * std::ssize(nodes_) + 24 * std::ssize(open_);
      if (work_.exhausted() || bytes > max_bytes) return {.extra = entry.bound, .first_extra = first};
    }
    return {game_.max_extra + 1};
  }

 private:
  struct Node {
    Time extra = 0;
    std::int32_t parent = kNone;
    /// The run prepended to the parent, before any dominant ones.
    std::int16_t op = kNone;
    bool expanded = false;
  };
  struct Entry {
    Time bound = 0;
    /// Among equal bounds the search dives: it prefers what has recomputed most, then most first runs.
    Time extra = 0;
    std::int32_t depth = 0;
    std::int32_t node = 0;

    bool operator<(const Entry& other) const {
      return std::tie(other.bound, extra, depth, other.node) <
             std::tie(bound, other.extra, other.depth, node);
    }
  };

  /// Reaches the states one run earlier. The caller must end if the work runs out, as some are left out.
  void expand(const Entry& entry, const Suffix& suffix) {
    const Time extra = nodes_[entry.node].extra;
    work_.spend(kStepsPerState);
    small_.for_each_producer(suffix.live, [&](Op op) {
      work_.spend(2);
      const bool first = suffix.is_first_run(small_, op);
      const Node node{extra + (first ? 0 : game_.repeat_cost(op)), entry.node, static_cast<std::int16_t>(op)};
      if (node.extra > game_.max_extra || work_.exhausted()) return;
      Suffix next = suffix;
      if (next.prepend(small_, op) > game_.room) return;
      reach(next, node, {entry.bound, node.extra, entry.depth + (first ? 1 : 0)});
    });
  }

  void reach(Suffix suffix, const Node& node, Entry entry) {
    runs_.clear();
    prepend_dominant_runs(game_, suffix, runs_, work_);
    work_.spend(kStepsPerMove);
    for (const Op op : runs_)
      entry.depth += !suffix.live.meets(small_.own[op]) && suffix.is_first_run(small_, op);
    entry.node = sets_.find(suffix.live);
    if (entry.node != kNone && nodes_[entry.node].extra <= node.extra) return;
    entry.bound =
        std::max(entry.bound, node.extra + heuristic_(suffix.live, game_.max_extra - node.extra, work_));
    if (entry.bound > game_.max_extra) return;
    if (entry.node == kNone) {
      entry.node = sets_.add(suffix.live);
      nodes_.emplace_back();
    }
    nodes_[entry.node] = node;
    open_.push(entry);
  }

  [[nodiscard]] Order order_to(std::int32_t last, const BitSet& values) const {
    Order choices;
    for (std::int32_t node = last; node != kNone; node = nodes_[node].parent)
      choices.push_back(nodes_[node].op);
    Order runs;
    Suffix suffix(small_, values);
    for (const Op op : std::views::reverse(choices)) {
      if (op != kNone) suffix.prepend(small_, runs.emplace_back(op));
      prepend_dominant_runs(game_, suffix, runs, work_);
    }
    std::ranges::reverse(runs);
    return runs;
  }

  const PebbleGame& game_;
  const SmallInstance& small_;
  Heuristic& heuristic_;
  WorkLimit& work_;
  SetTable sets_;
  std::vector<Node> nodes_;
  std::priority_queue<Entry> open_;
  Order runs_;
};

/// Tells whether the operator joins branches, and at most one of its ancestors has a reader that it does not
/// wait for.
bool is_narrow_cut(const SmallInstance& small, Op cut) {
  if (small.readers[cut].empty() || small.inputs[cut].size() < 2) return false;
  const auto is_outside = [&](Op reader) { return reader != cut && !small.is_ancestor(reader, cut); };
  int escaping = 0;
  for (Op op = 0; op < cut && escaping < 2; ++op) {
    escaping += small.is_ancestor(op, cut) && std::ranges::any_of(small.readers[op], is_outside);
  }
  return escaping < 2;
}

}  // namespace

Answer a_star(const PebbleGame& game, WorkLimit& work) {
  Heuristic heuristic(game, memory_for(work), work.part(work.left() / kPivotsPart));
  // Solving up to each narrow cut makes the heuristic exact for all that lies before it.
  WorkLimit for_cuts = work.part(work.left() / kCutsPart);
  for (Op op = 0; op < game.small.count(); ++op) {
    Time extra_before = 0;
    if (!for_cuts.exhausted() && is_narrow_cut(game.small, op)) {
      extra_before = Search(game, heuristic, for_cuts).make(game.small.own[op]).extra;
      if (extra_before > game.max_extra) return {extra_before};
    }
    heuristic.learn(op, extra_before, for_cuts);
  }
  return Search(game, heuristic, work).make(game.small.ends);
}

}  // namespace remat::search
