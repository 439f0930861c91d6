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

/// Every operator of the graph is placed, whatever its output is.
struct PartitionProblem {
  Graph graph;
  /// The most stages that may be used.
  std::int32_t stages = 1;
  /// Bytes for each unit of time as it is written (see TimeScale). Without one, transfers are free.
  std::optional<double> bandwidth;
  /// The memory that each stage has. It holds its share of the resident bytes (see GraphTraits::weights), all
  /// that it receives when it starts, and all that it sends or keeps when it ends.
  std::optional<Bytes> stage_budget;
  /// These two matter only with a stage budget.
  MemoryRule rule = MemoryRule::kAdditive;
  bool recompute = true;
};

struct PipelineStage {
  /// Ascending.
  std::vector<OpIndex> ops;
  /// The time of running each of them once.
  Time compute = 0;
  Bytes received = 0;
  Bytes sent = 0;
  /// With a stage budget: its runs in order, the time of those that are repeats, and their peak.
  std::vector<OpIndex> plan;
  Time recompute = 0;
  Bytes peak = 0;
  /// compute + recompute + (received + sent) / bandwidth.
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
  /// In pipeline order, none of them empty.
  std::vector<PipelineStage> stages;
  /// The highest cost of a stage: the pipeline finishes one item in this time.
  double bottleneck = 0;
  /// The costs of all stages: the time that one item takes to pass through.
  double latency = 0;
  /// No valid partition has a lower bottleneck.
  double lower_bound = 0;
  /// The least bottleneck found for fewer and more stages, without regard to a stage budget. It never rises.
  /// Empty until near the end of the search.
  std::vector<CurvePoint> curve;
  /// For kInfeasible: an operator that does not fit the stage budget even alone, if that is the reason.
  std::optional<OpIndex> too_large;

  [[nodiscard]] bool found() const { return status == Status::kOptimal || status == Status::kFeasible; }
  bool operator==(const Partition&) const = default;
};

/// For each operator, the memory that it needs in any stage, even with nothing else live.
[[nodiscard]] std::vector<Bytes> memory_alone(const PartitionProblem& problem);

/// Called on the calling thread whenever a partition has been found or has improved.
using PartitionListener = std::function<void(const Partition&)>;

/// Finds the partition with the least bottleneck. Throws std::invalid_argument for no stages, a negative
/// stage budget, or a bandwidth outside the limits above.
[[nodiscard]] Partition partition(const PartitionProblem& problem, const SearchOptions& options = {},
                                  const RunControl& control = {}, const PartitionListener& on_partition = {});

}  // namespace remat
