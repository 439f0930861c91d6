#pragma once

#include <vector>

#include "partition/filling.hpp"
#include "partition/ideals.hpp"
#include "partition/stage_meter.hpp"

// Under a stage budget, stages are chosen from a pool of cuts: any two that nest enclose a possible stage.
namespace remat::stages {

struct CutPool {
  /// The cuts ascend in size, from no operator to all of them.
  std::vector<Ideal> cuts;
  /// Every partition can be made from these cuts.
  bool complete = false;
  /// Some chain of these cuts is known to fit with this bottleneck, so no slower stage is of use.
  double known_bottleneck = std::numeric_limits<double>::infinity();
};

/// A segment is a possible stage: the operators between two cuts of a pool.
struct Segment {
  std::int32_t from = 0;
  std::int32_t to = 0;
  /// It is measured in the order with the low peak.
  StageUsage usage;
};

/// Returns whether each stage fits the stage budget when its operators run once each, as `order` orders them.
[[nodiscard]] bool all_stages_fit(const PartitionProblem& problem, const Order& order,
                                  const Assignment& stage_of);

/// Returns all cuts of a small graph. For a larger one it returns those of `stage_of` and `filling`, and some
/// that few bytes cross. `order` must be a topological order, should have a low peak, and is the one that
/// `filling` cuts.
[[nodiscard]] CutPool make_pool(const PartitionProblem& problem, const Order& order,
                                const Assignment& stage_of, const Filling& filling);

/// Returns the pool's segments by ascending `to`, but for those that are too slow to be of use or cannot fit
/// the stage budget in any order.
[[nodiscard]] std::vector<Segment> make_segments(const PartitionProblem& problem, const Order& order,
                                                 const CutPool& pool);

/// Returns the operators between two cuts, as `order` orders them.
[[nodiscard]] Order ops_between(const Order& order, const Ideal& from, const Ideal& to);

}  // namespace remat::stages
