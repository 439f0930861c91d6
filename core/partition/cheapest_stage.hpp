#pragma once

#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// Finds the least that a stage can cost if it has some chosen operators, as a minimum cut. Flow leaves those
/// operators, passes through results up to their transfer costs, and drains into operators up to their times.
/// Any flow is a lower bound, so running out of work only weakens the answers. The caller must `allow` some
/// work first.
class CheapestStage {
 public:
  explicit CheapestStage(const Model& model);

  void allow(std::int64_t work) { work_ += work; }
  [[nodiscard]] bool exhausted() const { return work_ <= 0; }

  /// Starts afresh with no operator chosen.
  void clear();
  /// Chooses one more operator, and returns the cost for all that are chosen.
  Cost include(Op op);
  /// Returns whether the operator has been inside the cheapest stage of any earlier choice.
  [[nodiscard]] bool ever_enclosed(Op op) const { return nodes_[op].enclosed > 0; }

 private:
  /// An arc's reverse is its neighbour in the list.
  struct Arc {
    std::int32_t to = 0;
    Cost capacity = 0;
    Cost flow = 0;
  };
  /// There is a node for each operator, and then two for each result. The counters say when each thing last
  /// happened to it.
  struct Node {
    Cost drain = 0;
    Cost drained = 0;
    std::int32_t came_by = 0;
    std::int32_t searched = 0;
    std::int32_t cleared = 0;
    std::int32_t enclosed = 0;
  };

  void add_arc(std::int32_t from, std::int32_t to, Cost capacity);
  void visit(std::int32_t at, std::int32_t came_by);
  bool drain(std::int32_t at);
  void search_from(Op source);

  std::vector<Arc> arcs_;
  std::vector<std::vector<std::int32_t>> arcs_at_;
  std::vector<Node> nodes_;
  std::vector<std::int32_t> queue_;
  Cost flow_ = 0;
  std::int64_t work_ = 0;
  std::int32_t problem_ = 1;
  std::int32_t search_ = 0;
};

}  // namespace remat::stages
