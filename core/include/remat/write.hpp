#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "remat/solve.hpp"

// Plans as text; see docs/cli.md for each format. Link remat::text.

namespace remat {

/// Receives UTF-8 text in pieces. A piece may end in the middle of a character.
using TextSink = std::function<void(std::string_view)>;

enum class PlanFormat : std::uint8_t {
  /// Shows people the order and a summary.
  kText,
  kJson,
  /// Has one row for each run. No name in it is taken for a formula by a spreadsheet.
  kCsv,
  /// Draws a Graphviz graph with one node for each run.
  kDot,
  /// Lists trace events, which Perfetto opens.
  kTrace,
  /// Lists `run` and `free` operations.
  kOps,
};

/// Reads "text", "json", "csv", "dot", "trace" or "ops", and returns nothing for any other word.
[[nodiscard]] std::optional<PlanFormat> parse_plan_format(std::string_view word);

struct WriteOptions {
  /// If true, kText shows only the two ends of a long order.
  bool shorten = false;
  /// If true, kJson of a solution includes the graph's blocks, which costs a call of find_hierarchy.
  bool hierarchy = true;
};

/// Writes what `solve` found. Without a plan, kText and kJson say why, and the others list no runs.
void write_solution(const Problem& problem, const Solution& solution, PlanFormat format, const TextSink& sink,
                    const WriteOptions& options = {});

/// Writes any plan, as far as it can be replayed. kText and kJson say whether it is valid.
void write_plan(const Problem& problem, const Plan& plan, PlanFormat format, const TextSink& sink,
                const WriteOptions& options = {});

/// Writes time against budget. Throws std::invalid_argument for formats other than kText, kJson and kCsv.
void write_sweep(const Problem& problem, std::span<const SweepPoint> points, PlanFormat format,
                 const TextSink& sink);

}  // namespace remat
