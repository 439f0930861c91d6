#pragma once

#include <cstdint>
#include <string>

#include "remat/partition.hpp"
#include "text/report/writer.hpp"

namespace remat::report {

enum class PartitionFormat : std::uint8_t {
  kText,
  kJson,
  /// The table has one row for each operator.
  kCsv,
  /// The Graphviz graph has a cluster for each stage.
  kDot,
};

struct PartitionStyle {
  PartitionFormat format = PartitionFormat::kText;
  /// kText shows only the two ends of a long list of operators.
  bool shorten = false;
  /// The search was cut short.
  bool stopped = false;
};

/// A cost for people: `1,234`, `12.50` or `0.03125`.
[[nodiscard]] std::string readable(double number);

/// The unit must not be kNone.
[[nodiscard]] double units_in_a_second(TimeUnit unit);

/// `25 GB/s (25 B per ns)`, or for a graph without a time unit `40 B per unit of time`.
[[nodiscard]] std::string bandwidth_text(double bandwidth, const Graph& graph);

/// Does not flush.
void write_partition(Writer& out, const PartitionProblem& problem, const Partition& partition,
                     PartitionStyle style);

}  // namespace remat::report
