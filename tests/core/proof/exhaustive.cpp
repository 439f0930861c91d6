#include "proof/exhaustive.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <queue>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace remat::testing {
namespace {

constexpr int kMostResults = 32;
constexpr int kMostReads = 6;
/// 0 for none, and otherwise 1 + the result that it was made for + kMostResults for each other copy in use
/// then.
using Storage = std::uint8_t;

struct Run {
  std::uint8_t op = 0;
  std::uint8_t time_left = 0;
  std::uint8_t overwrites = 0;
  std::array<Storage, kMostReads> reads{};

  bool operator==(const Run&) const = default;
};

struct State {
  std::uint16_t done = 0;
  std::uint16_t running = 0;
  /// By start.
  std::array<Run, 2> runs{};
  /// The latest copy of each result, if a later run will read it.
  std::array<Storage, kMostResults> latest{};

  bool operator==(const State&) const = default;
};

struct Hash {
  std::size_t operator()(const State& state) const {
    const auto bytes = std::bit_cast<std::array<char, sizeof(State)>>(state);
    return std::hash<std::string_view>{}({bytes.data(), bytes.size()});
  }
};

struct Node {
  Time time = 0;
  Bytes peak = 0;
  State state;

  bool operator<(const Node& other) const {
    return std::pair(time, peak) > std::pair(other.time, other.peak);
  }
};

struct Facts {
  std::vector<int> reads;
  std::vector<int> results;
  unsigned after = 0;
  Bytes made = 0;
  /// Positions in `reads`, or -1.
  int view = -1;
  int target = -1;
};

/// Dijkstra's algorithm. A move starts a run, lets time pass or finishes a run, and says what nobody reads
/// again.
class Search {
 public:
  Search(const Problem& problem, bool timed) : problem_(problem), graph_(problem.graph), timed_(timed) {
    for (const OpIndex op : required_ops(problem)) required_ |= 1U << op;
    for (OpIndex op = 0; op < graph_.size(); ++op) facts_.push_back(facts_of(graph_.describe(op), op));
    for (const ResultRef output : graph_.traits().outputs)
      kept_.push_back(graph_.find_result(output).value());
    for (const int result : kept_) is_read_.at(result) = true;
  }

  std::optional<std::pair<Time, Bytes>> run() {
    for (offer({}, graph_.resident()); !open_.empty();) {
      const Node node = open_.top();
      open_.pop();
      if (!seen_.insert(node.state).second) continue;
      const State& state = node.state;
      const auto is_held = [&](int result) { return state.latest[result] != 0; };
      if (state.done == required_ && state.running == 0 && std::ranges::all_of(kept_, is_held)) {
        return std::pair{node.time, node.peak};
      }
      expand(node);
    }
    return std::nullopt;
  }

 private:
  Facts facts_of(const Operator& written, OpIndex op) {
    Facts facts;
    const BufferMarks& marks = written.marks;
    for (const ResultRef input : written.inputs) {
      facts.after |= 1U << graph_.find_id(input.op).value();
      const bool is_ignored = std::ranges::count(marks.ignores, input) > 0;
      const int result = graph_.find_result(input).value();
      if (is_ignored || std::ranges::count(facts.reads, result) > 0) continue;
      const auto position = static_cast<int>(facts.reads.size());
      if (marks.identity == input) facts.view = position;
      if (marks.inplace == input) facts.target = position;
      is_read_.at(facts.reads.emplace_back(result)) = true;
    }
    for (const ResultIndex result : graph_.results(op)) {
      const bool is_view = facts.view >= 0 && facts.results.empty();
      facts.made += bytes_.at(result) = marks.external || is_view ? 0 : graph_.result_size(result);
      facts.results.push_back(result);
    }
    return facts;
  }

  [[nodiscard]] Bytes size_of(Storage storage) const {
    return storage == 0 ? 0 : bytes_[(storage - 1) % kMostResults];
  }

  static int uses(const State& state, Storage storage) {
    auto count = std::ranges::count(state.latest, storage);
    for (const Run& run : state.runs) count += std::ranges::count(run.reads, storage);
    return static_cast<int>(count);
  }

  [[nodiscard]] Bytes memory(const State& state) const {
    Bytes total = graph_.resident();
    std::array<bool, 256> counted{};
    const auto add = [&](Storage storage) {
      total += std::exchange(counted[storage], true) ? 0 : size_of(storage);
    };
    std::ranges::for_each(state.latest, add);
    for (int lane = 0; lane < state.running; ++lane) {
      const Run& run = state.runs[lane];
      std::ranges::for_each(run.reads, add);
      total += graph_.run_mem(run.op);
      if (problem_.rule == MemoryRule::kOverlap) continue;
      total += facts_[run.op].made - (run.overwrites != 0 ? bytes_[facts_[run.op].results[0]] : 0);
    }
    return total;
  }

  void offer(Node node, Bytes memory) {
    node.peak = std::max(node.peak, memory);
    if (node.peak <= problem_.budget && !seen_.contains(node.state)) open_.push(node);
  }

  void expand(const Node& node) {
    const State& state = node.state;
    unsigned unfinished = 0;
    for (int lane = 0; lane < state.running; ++lane) {
      if (state.runs[lane].time_left == 0) return finish(node, lane);
      unfinished |= 1U << state.runs[lane].op;
    }
    if (state.running > 0) {
      const int passed = problem_.lanes == 1 ? state.runs[0].time_left : 1;
      Node later{node.time + (timed_ ? passed : 0), node.peak, state};
      for (int lane = 0; lane < state.running; ++lane) later.state.runs[lane].time_left -= passed;
      offer(later, 0);
    }
    for (OpIndex op = 0; op < graph_.size() && state.running < problem_.lanes; ++op) {
      const auto is_held = [&](int result) { return state.latest[result] != 0; };
      if (((required_ & ~unfinished) >> op & 1U) == 0 || (facts_[op].after & (unfinished | ~state.done)) != 0)
        continue;
      if ((state.done >> op & 1U) != 0 && (graph_.once(op) || !problem_.recompute)) continue;
      if (std::ranges::all_of(facts_[op].reads, is_held) &&
          std::ranges::none_of(facts_[op].results, is_held)) {
        start(node, op);
      }
    }
  }

  void start(const Node& node, OpIndex op) {
    const Facts& facts = facts_[op];
    for (unsigned spent = 0; spent < 1U << facts.reads.size(); ++spent) {
      Node next = node;
      Run& run = next.state.runs.at(next.state.running++);
      run = {static_cast<std::uint8_t>(op), static_cast<std::uint8_t>(graph_.time_cost(op))};
      for (std::size_t i = 0; i < facts.reads.size(); ++i) {
        run.reads.at(i) = node.state.latest[facts.reads[i]];
        if ((spent >> i & 1U) != 0) next.state.latest[facts.reads[i]] = 0;
      }
      run.overwrites = facts.target >= 0 && uses(next.state, run.reads[facts.target]) == 1 &&
                       size_of(run.reads[facts.target]) == bytes_[facts.results[0]];
      offer(next, memory(next.state));
    }
  }

  void finish(Node node, int lane) {
    const Run run = node.state.runs[lane];
    const Facts& facts = facts_[run.op];
    if (lane == 0) node.state.runs[0] = node.state.runs[1];
    node.state.runs[1] = {};
    --node.state.running;
    node.state.done |= 1U << run.op;
    for (unsigned held = 0; held < 1U << facts.results.size(); ++held) {
      Node next = node;
      Bytes unread = 0;
      for (std::size_t i = 0; i < facts.results.size(); ++i) {
        const int result = facts.results[i];
        Storage storage = 1 + result;
        while (uses(node.state, storage) > 0) storage += kMostResults;
        if ((held >> i & 1U) == 0 || !is_read_[result]) {
          unread += bytes_[result];
        } else {
          next.state.latest[result] = i == 0 && facts.view >= 0 ? run.reads[facts.view] : storage;
        }
      }
      offer(next, memory(next.state) + unread);
    }
  }

  const Problem& problem_;
  const Graph& graph_;
  bool timed_;
  unsigned required_ = 0;
  std::vector<Facts> facts_;
  std::vector<int> kept_;
  std::array<Bytes, kMostResults> bytes_{};
  std::array<bool, kMostResults> is_read_{};
  std::unordered_set<State, Hash> seen_;
  std::priority_queue<Node> open_;
};

}  // namespace

std::optional<std::pair<Time, Bytes>> exhaustive_best(const Problem& problem) {
  return Search(problem, true).run();
}

Bytes exhaustive_least_memory(Problem problem) {
  problem.budget = kMaxValue;
  return Search(problem, false).run().value().second;
}

}  // namespace remat::testing
