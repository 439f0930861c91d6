#pragma once

#include <cstdint>
#include <vector>

#include "job/work.hpp"

namespace remat::search {

/// Runs Dinic's algorithm on a network whose shape is fixed first and whose capacities may then change.
class MaxFlow {
 public:
  using Node = std::int32_t;
  using Edge = std::int32_t;

  static constexpr Node kSource = 0;
  static constexpr Node kSink = 1;
  /// No capacity may be larger. No more flow is sought once the total has reached this.
  static constexpr std::int64_t kUnbounded = std::int64_t{1} << 61;

  [[nodiscard]] Node add_node();
  Edge add_edge(Node from, Node to, std::int64_t capacity = kUnbounded);
  /// Sets a capacity, which takes effect with the next `solve`.
  void set_capacity(Edge edge, std::int64_t capacity);

  /// Returns the size of the largest flow, found afresh. If the work runs out, a smaller valid flow remains.
  std::int64_t solve(WorkLimit& work);
  [[nodiscard]] std::int64_t flow(Edge edge) const { return arcs_[edge ^ 1].room; }
  /// Returns whether the node is on the source's side of the least cut. `solve` must have finished.
  [[nodiscard]] bool is_with_source(Node node) const { return level_[node] >= 0; }
  [[nodiscard]] bool is_cut(Edge edge) const {
    return is_with_source(arcs_[edge ^ 1].to) && !is_with_source(arcs_[edge].to);
  }

 private:
  /// An edge is an even arc, and the next arc undoes its flow.
  struct Arc {
    Node to = 0;
    std::int32_t next = 0;
    std::int64_t room = 0;
  };

  bool find_levels(WorkLimit& work);
  std::int64_t push_along_levels(WorkLimit& work);
  std::int64_t augment(std::vector<std::int32_t>& path);

  std::vector<Arc> arcs_;
  std::vector<std::int32_t> first_arc_{-1, -1};
  std::vector<std::int32_t> level_;
  std::vector<std::int32_t> next_arc_;
  std::vector<Node> queue_;
};

}  // namespace remat::search
