#pragma once

#include <vector>

#include "partition/filling.hpp"
#include "partition/ideals.hpp"
#include "partition/stage_meter.hpp"

// Under a stage budget, stages are chosen from a pool of cuts: any two that nest enclose a possible stage.
namespace remat::stages {

struct CutPool {
  /// Smallest first, from no operator to all of them.
  std::vector<Ideal> cuts;
  /// Every partition can be made from these cuts.
  bool complete = false;
  /// Some chain of these cuts is known to fit with this bottleneck, so no slower stage is of use.
  double known_bottleneck = std::numeric_limits<double>::infinity();
};

/// The operators between two cuts of a pool.
struct Segment {
  std::int32_t from = 0;
  std::int32_t to = 0;
  /// It is measured in the order with the low peak.
  StageUsage usage;
};

/// Whether each stage fits the stage budget when run once through in the order of `lean`.
[[nodiscard]] bool all_stages_fit(const PartitionProblem& problem, const Order& lean,
                                  const Assignment& stage_of);

/// All cuts of a small graph. Otherwise those of `stage_of`, and narrow ones spread along `lean`, a
/// topological order with a low peak.
[[nodiscard]] CutPool make_pool(const PartitionProblem& problem, const Order& lean,
                                const Assignment& stage_of, const Filling& filling);

/// By ascending `to`. Leaves out those that cannot fit the stage budget in any order.
[[nodiscard]] std::vector<Segment> make_segments(const PartitionProblem& problem, const Order& lean,
                                                 const CutPool& pool);

/// In the lean order.
[[nodiscard]] Order ops_between(const Order& lean, const Ideal& from, const Ideal& to);

}  // namespace remat::stages
