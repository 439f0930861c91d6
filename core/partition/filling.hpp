#pragma once

#include <limits>
#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// Cuts of one order that make good use of the stage budget.
struct Filling {
  /// Each cut is given as the number of operators before it. They ascend.
  std::vector<std::int32_t> cuts;
  /// The cuts give this bottleneck with no recomputation. It is infinite if some stage needs any.
  double bottleneck = std::numeric_limits<double>::infinity();
  /// No plan of the stage in the middle has a lower peak than this.
  Bytes middle_peak = 0;
};

/// Cuts a topological order greedily into stages that fit the stage budget as they are, and balances their
/// costs.
///
/// If the stages are too few for that, all but one are filled from the two ends, and the last gets the
/// middle. In a training step, that is the only stage with both passes of its layers, and so the only one
/// that can save memory by recomputing. The problem must have a stage budget.
[[nodiscard]] Filling fill_stages(const PartitionProblem& problem, const Order& order);

/// Rearranges the part of a topological order before its widest cut, so that what is read last is made first.
/// The stages at the two ends then exchange results with each other, and not with the middle.
[[nodiscard]] Order nest_lifetimes(const Graph& graph, const Order& order);

/// Returns the bytes that cross the cut after each operator of a topological order.
[[nodiscard]] std::vector<Bytes> cut_widths(const Graph& graph, const Order& order);

}  // namespace remat::stages
