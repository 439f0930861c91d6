#include <algorithm>

#include "remat/figures.hpp"
#include "remat/gap.hpp"
#include "remat/read.hpp"
#include "text/report/report.hpp"
#include "text/report/table.hpp"

namespace remat::report {
namespace {

TableRow sweep_row(const SweepPoint& point, Time best_time, TimeScale scale, MemoryText memory) {
  const Solution& solution = point.solution;
  const std::string status(status_word(solution.status));
  const std::string budget = grouped(point.budget);
  const std::string rounded = memory.counts_slots() || point.budget < 1024 ? "" : rounded_bytes(point.budget);
  if (!solution.has_plan()) return {budget, rounded, "-", "-", "-", "-", status};
  return {budget,
          rounded,
          duration(solution.time, scale),
          percent(solution.time - best_time, best_time),
          grouped(solution.peak),
          percent(gap(solution.time, solution.lower_bound)),
          status};
}

}  // namespace

void write_sweep_text(Writer& out, const Problem& problem, std::span<const SweepPoint> points) {
  const MemoryText memory(problem.graph);
  Time best_time = kMaxValue;
  for (const SweepPoint& point : points) {
    if (point.solution.has_plan()) best_time = std::min(best_time, point.solution.time);
  }
  std::vector<TableRow> rows = {{"Budget", "", "Time", "Slower", "Peak", "Gap", "Status"}};
  for (const SweepPoint& point : points)
    rows.push_back(sweep_row(point, best_time, problem.graph.time_scale(), memory));
  write_table(out, rows);
  out << "\nMemory is in " << memory.unit() << ", by the " << to_string(problem.rule)
      << " rule. Slower is against the fastest row.\n";
  if (problem.graph.traits().upper_bound) out << "Of the sizes, " << kUpperBoundNote << ".\n";
}

void write_sweep_csv(Writer& out, TimeScale scale, std::span<const SweepPoint> points) {
  out << "budget,status,time,peak,lower_bound\n";
  for (const auto& [budget, solution] : points) {
    out << budget << ',' << status_word(solution.status) << ',';
    if (solution.has_plan()) out << exact_time(solution.time, scale);
    out << ',';
    if (solution.has_plan()) out << solution.peak;
    out << ',' << exact_time(solution.lower_bound, scale) << '\n';
  }
}

}  // namespace remat::report
