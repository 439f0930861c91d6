#pragma once

#include "remat/partition.hpp"

namespace remat::stages {

/// Returns the bytes that cross a cut with a result. A view travels as the data that it shows, and one
/// written with no size shows all of its base.
[[nodiscard]] inline Bytes sent_size(const Graph& graph, ResultIndex result) {
  const ResultIndex base = graph.base(result);
  if (base == result) return graph.result_bytes(result);
  if (graph.marks(graph.producer(base)).external || graph.marks(graph.producer(result)).external) return 0;
  return graph.result_size(graph.result_size(result) > 0 ? result : base);
}

/// Returns the time to send the bytes in the Graph's whole units, of which several may make up the unit that
/// the bandwidth refers to.
[[nodiscard]] inline double transfer_time(const PartitionProblem& problem, Bytes bytes) {
  if (!problem.bandwidth) return 0;
  double time = static_cast<double>(bytes) / *problem.bandwidth;
  for (std::int32_t i = 0; i < problem.graph.time_scale().decimals; ++i) time *= 10;
  return time;
}

/// Returns what a stage costs, which is its time plus that of its transfers.
[[nodiscard]] inline double stage_cost(const PartitionProblem& problem, Time time, Bytes transferred) {
  return static_cast<double>(time) + transfer_time(problem, transferred);
}

}  // namespace remat::stages
