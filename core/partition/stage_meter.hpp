#pragma once

#include <span>
#include <vector>

#include "partition/stage_graph.hpp"

namespace remat::stages {

/// Holds what a stage takes when each of its operators runs once, in a given order.
struct StageUsage {
  Time time = 0;
  Bytes received = 0;
  Bytes sent = 0;
  Bytes peak = 0;
  /// The stage holds this much at its start and at its end, in any order and whatever it recomputes.
  Bytes at_start = 0;
  Bytes at_end = 0;
  /// No plan has a lower peak than this.
  Bytes least_peak = 0;

  [[nodiscard]] double cost(const PartitionProblem& problem) const {
    return stage_cost(problem, time, received + sent);
  }
};

/// Measures stages as the replay of their StageGraph would, but without building it, so that a search can
/// afford thousands of them.
class StageMeter {
 public:
  /// The problem must outlive the meter.
  explicit StageMeter(const PartitionProblem& problem);

  /// `ops` must be in topological order, and include every operator on a path between two of them.
  [[nodiscard]] StageUsage measure(std::span<const OpIndex> ops);

 private:
  struct Held {
    /// These name the last call that met the result, and the last in which its storage became live.
    std::int32_t known = 0;
    std::int32_t live = 0;
    ResultIndex storage = 0;
    Bytes bytes = 0;
  };

  Held& storage_of(ResultIndex result);
  void hold(ResultIndex result);
  void step_forwards(OpIndex op);
  [[nodiscard]] Bytes bytes_in_place(OpIndex op);
  void step_backwards(OpIndex op);

  const PartitionProblem& problem_;
  const Graph& graph_;
  std::vector<Held> results_;
  /// For each operator, this names the last call whose stage had it.
  std::vector<std::int32_t> member_;
  ResidentShare resident_;
  /// This is `memory_alone` without the resident bytes.
  std::vector<Bytes> alone_;
  std::int32_t call_ = 0;
  StageUsage usage_;
  Bytes live_ = 0;
};

}  // namespace remat::stages
