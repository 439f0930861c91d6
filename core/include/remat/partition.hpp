#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "remat/control.hpp"
#include "remat/plan.hpp"
#include "remat/solve.hpp"

// Cutting a graph into pipeline stages; see docs/partition.md.
namespace remat {

inline constexpr double kLeastBandwidth = 1e-18;
inline constexpr double kMostBandwidth = 1e18;

/// Says how a graph may be cut into stages. Every operator is placed, whatever the graph's output is.
struct PartitionProblem {
  Graph graph;
  /// No more than this many stages may be used.
  std::int32_t stages = 1;
  /// This many bytes pass between stages in one unit of time as it is written (see TimeScale). Without a
  /// bandwidth, transfers are free.
  std::optional<double> bandwidth;
  /// Each stage has this much memory. It holds its share of the resident bytes (see GraphTraits::weights),
  /// all that it receives when it starts, and all that it sends or keeps when it ends.
  std::optional<Bytes> stage_budget;
  /// These two matter only with a stage budget.
  MemoryRule rule = MemoryRule::kAdditive;
  bool recompute = true;
};

struct PipelineStage {
  /// The operators are in ascending order.
  std::vector<OpIndex> ops;
  /// Running each of them once takes this long.
  Time compute = 0;
  Bytes received = 0;
  Bytes sent = 0;
  /// With a stage budget, these give its runs in order, the time of those that are repeats, and their peak.
  std::vector<OpIndex> plan;
  Time recompute = 0;
  Bytes peak = 0;
  /// The cost is compute + recompute + (received + sent) / bandwidth.
  double cost = 0;

  bool operator==(const PipelineStage&) const = default;
};

struct CurvePoint {
  std::int32_t stages = 0;
  double bottleneck = 0;

  bool operator==(const CurvePoint&) const = default;
};

struct Partition {
  /// kOptimal means that no partition has a lower bottleneck. Only a stage budget can leave none at all.
  Status status = Status::kUnknown;
  /// The stages are in pipeline order, and none is empty. There are none unless found() is true.
  std::vector<PipelineStage> stages;
  /// This is the highest cost of a stage, so the pipeline finishes one item in this time.
  double bottleneck = 0;
  /// This is the sum of the stages' costs, which one item takes to pass through.
  double latency = 0;
  /// No valid partition has a lower bottleneck.
  double lower_bound = 0;
  /// The curve gives the least bottleneck found for fewer and more stages, without regard to a stage budget.
  /// It never rises, and is empty until near the end of the search.
  std::vector<CurvePoint> curve;
  /// If the status is kInfeasible because an operator does not fit the stage budget even alone, this is it.
  std::optional<OpIndex> too_large;

  [[nodiscard]] bool found() const { return status == Status::kOptimal || status == Status::kFeasible; }
  bool operator==(const Partition&) const = default;
};

/// Returns the memory that each operator needs in any stage, even with nothing else alive.
[[nodiscard]] std::vector<Bytes> memory_alone(const PartitionProblem& problem);

/// The search calls this, on the caller's thread, whenever a partition has been found or has improved.
using PartitionListener = std::function<void(const Partition&)>;

/// Finds the partition with the least bottleneck. Throws std::invalid_argument for no stages, a negative
/// stage budget, or a bandwidth outside the limits above.
[[nodiscard]] Partition partition(const PartitionProblem& problem, const SearchOptions& options = {},
                                  const RunControl& control = {}, const PartitionListener& on_partition = {});

}  // namespace remat
