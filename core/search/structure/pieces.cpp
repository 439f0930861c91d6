#include "search/structure/pieces.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/disjoint_sets.hpp"

namespace remat::search {
namespace {

/// From this many readers or inputs, an operator is taken to serve several pieces.
constexpr std::size_t kHubDegree = 8;
/// A result is tiny when the mean result is this many times larger.
constexpr Bytes kTinyRatio = 256;
/// Smaller parts are not worth telling apart from a neighbour.
constexpr std::int32_t kSmallestPiece = 12;

/// Small parts join the one neighbour that they read, or else the one that reads them.
void absorb_small_parts(const Instance& instance, DisjointSets& sets) {
  const auto absorb = [&sets](Op op, std::span<const Op> neighbours) {
    if (neighbours.empty() || sets.size(op) >= kSmallestPiece) return;
    const Op first = sets.find(neighbours.front());
    if (std::ranges::all_of(neighbours, [&](Op other) { return sets.find(other) == first; })) {
      sets.join(op, first);
    }
  };
  for (Op op = 0; op < instance.count(); ++op) absorb(op, instance.inputs[op]);
  for (Op op = instance.count(); op-- > 0;) absorb(op, instance.readers[op]);
}

DisjointSets connect(const Instance& instance) {
  const Bytes total = std::accumulate(instance.size.begin(), instance.size.end(), Bytes{0});
  const Bytes tiny = total / std::max(instance.count(), 1) / kTinyRatio;
  DisjointSets sets(instance.count());
  for (Op op = 0; op < instance.count(); ++op) {
    if (instance.inputs[op].size() >= kHubDegree && instance.readers[op].empty()) continue;
    for (const Value value : instance.reads[op]) {
      if (instance.size[value] < tiny || instance.users[value].size() >= kHubDegree) continue;
      sets.join(instance.producer[value], op);
    }
  }
  absorb_small_parts(instance, sets);
  return sets;
}

/// Returns for each set's representative the sets that it reads.
Adjacency sets_read(const Instance& instance, DisjointSets& sets) {
  Adjacency set_of;
  for (Op op = 0; op < instance.count(); ++op) {
    set_of.push(sets.find(op));
    set_of.end_row();
  }
  const Adjacency members = set_of.reversed();
  Adjacency reads;
  for (Op set = 0; set < instance.count(); ++set) {
    for (const Op op : members[set]) {
      for (const Op input : instance.inputs[op]) {
        if (sets.find(input) != set) reads.push(sets.find(input));
      }
    }
    reads.end_row();
  }
  return reads;
}

/// Numbers the strongly connected components, each after those that it reaches, by Gabow's algorithm.
class ComponentFinder {
 public:
  explicit ComponentFinder(const Adjacency& edges)
      : edges_(edges), found_{.of = std::vector<std::int32_t>(edges.size(), kNone)}, depth_(found_.of) {}

  void search_from(Op start) {
    follow(start);
    while (!path_.empty()) {
      auto& [node, next] = path_.back();
      if (next < edges_[node].size()) {
        follow(edges_[node][next++]);
      } else {
        leave(node);
        path_.pop_back();
      }
    }
  }
  Pieces take() { return std::move(found_); }

 private:
  void follow(Op node) {
    if (depth_[node] == kNone) {
      depth_[node] = static_cast<std::int32_t>(open_.size());
      roots_.push_back(depth_[node]);
      open_.push_back(node);
      path_.emplace_back(node, 0);
    } else if (found_.of[node] == kNone) {
      while (roots_.back() > depth_[node]) roots_.pop_back();
    }
  }
  void leave(Op node) {
    if (roots_.back() != depth_[node]) return;
    roots_.pop_back();
    for (; std::cmp_greater(open_.size(), depth_[node]); open_.pop_back())
      found_.of[open_.back()] = found_.count;
    ++found_.count;
  }

  const Adjacency& edges_;
  Pieces found_;
  std::vector<std::int32_t> depth_;
  std::vector<Op> open_;
  std::vector<std::int32_t> roots_;
  std::vector<std::pair<Op, std::size_t>> path_;
};

}  // namespace

Pieces find_pieces(const Instance& instance) {
  DisjointSets sets = connect(instance);
  const Adjacency reads = sets_read(instance, sets);
  ComponentFinder finder(reads);
  for (Op op = 0; op < instance.count(); ++op) {
    if (instance.readers[op].empty()) finder.search_from(sets.find(op));
  }
  Pieces pieces = finder.take();
  for (Op op = 0; op < instance.count(); ++op) pieces.of[op] = pieces.of[sets.find(op)];
  return pieces;
}

}  // namespace remat::search
