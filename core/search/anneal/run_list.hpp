#pragma once

#include <cstdint>
#include <vector>

#include "search/instance.hpp"

namespace remat::search {

/// A node of a RunList is either a run or the marker at the head of a segment.
using Node = std::int32_t;
/// Keys ascend along a RunList. The high bits are the segment.
using Key = std::int32_t;

/// This linked list is cut into segments, so that inserting and comparing positions take constant time.
///
/// Nodes 0 to segments - 1 head the segments, and node `segments` ends the list.
class RunList {
 public:
  static constexpr int kLabelBits = 18;
  static constexpr Key kSegmentSpan = Key{1} << kLabelBits;
  static constexpr std::int32_t kMaxSegments = 4096;

  RunList(std::int32_t segments, std::int32_t capacity)
      : segments_(segments), links_(capacity), keys_(capacity) {
    for (Node marker = 0; marker <= segments; ++marker) keys_[marker] = marker * kSegmentSpan;
  }

  [[nodiscard]] std::int32_t segments() const { return segments_; }
  [[nodiscard]] Node end() const { return segments_; }
  [[nodiscard]] bool is_marker(Node node) const { return node <= segments_; }
  [[nodiscard]] Node next(Node node) const { return links_[node].next; }
  [[nodiscard]] Node previous(Node node) const { return links_[node].previous; }
  [[nodiscard]] Key key(Node node) const { return keys_[node]; }
  [[nodiscard]] std::int32_t segment(Node node) const { return keys_[node] >> kLabelBits; }

  /// Returns the first node with a key above `key`, which must be below the end's.
  [[nodiscard]] Node after(Key key) const {
    Node node = next(key >> kLabelBits);
    while (keys_[node] <= key) node = next(node);
    return node;
  }

  /// Inserts a node. This may change the keys of the segment's other nodes, though never their order.
  void insert(Node node, Node before) {
    const Node after = previous(before);
    link(after, node);
    link(node, before);
    keys_[node] = keys_[after] + (keys_[before] - keys_[after]) / 2;
    if (keys_[node] == keys_[after]) relabel(segment(after));
  }

  void erase(Node node) { link(previous(node), next(node)); }

  /// Makes these runs the whole list, shared evenly among the segments.
  void assign(const std::vector<Node>& runs) {
    std::size_t placed = 0;
    for (Node marker = 0; marker < segments_; ++marker) {
      Node last = marker;
      const auto share = static_cast<std::size_t>(std::uint64_t{runs.size()} * (marker + 1) / segments_);
      for (; placed < share; last = runs[placed++]) link(last, runs[placed]);
      link(last, marker + 1);
      relabel(marker);
    }
  }

  void collect(std::vector<Node>& runs) const {
    runs.clear();
    for (Node node = 0; node != end(); node = next(node)) {
      if (!is_marker(node)) runs.push_back(node);
    }
  }

 private:
  struct Links {
    Node previous = kNone;
    Node next = kNone;
  };

  void link(Node first, Node second) {
    links_[first].next = second;
    links_[second].previous = first;
  }

  void relabel(Node marker) {
    std::int32_t count = 1;
    for (Node node = next(marker); !is_marker(node); node = next(node)) ++count;
    Key key = keys_[marker];
    for (Node node = next(marker); !is_marker(node); node = next(node))
      keys_[node] = key += kSegmentSpan / count;
  }

  std::int32_t segments_;
  std::vector<Links> links_;
  std::vector<Key> keys_;
};

}  // namespace remat::search
