#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "partition/transfers.hpp"

namespace remat::stages {

/// Makes one stage into a memory problem of its own. Operators that take no time are added around the
/// stage's, so that all it receives is live when it starts and all it sends or keeps is live when it ends.
class StageGraph {
 public:
  /// `ops` must ascend. The problem must have a stage budget.
  StageGraph(const PartitionProblem& whole, std::vector<OpIndex> ops);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  /// Turns a plan for `problem` into runs of the whole graph's operators. `to_plan` does the reverse.
  [[nodiscard]] std::vector<OpIndex> to_runs(const Plan& plan) const;
  [[nodiscard]] Plan to_plan(std::span<const OpIndex> runs) const;

 private:
  std::vector<OpIndex> ops_;
  /// The stage's own operators begin here in the problem's graph.
  OpIndex first_own_ = 0;
  Problem problem_;
};

/// Finds the resident bytes of stages: the weights that a stage reads, and all that is not a weight.
class ResidentShare {
 public:
  /// The graph must outlive this.
  explicit ResidentShare(const Graph& graph);

  [[nodiscard]] Bytes of(std::span<const OpIndex> ops);

 private:
  const Graph& graph_;
  Bytes common_;
  /// For each weight, this names the last call that counted it.
  std::vector<std::int32_t> counted_;
  std::int32_t call_ = 0;
};

[[nodiscard]] inline bool reads(const Graph& graph, OpIndex op, ResultIndex result) {
  return std::ranges::find(graph.reads(op), result) != graph.reads(op).end();
}

}  // namespace remat::stages
