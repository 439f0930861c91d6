#include "text/report/partition.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string>

#include "remat/figures.hpp"
#include "remat/gap.hpp"
#include "remat/read.hpp"
#include "text/report/escape.hpp"
#include "text/report/report.hpp"
#include "text/report/table.hpp"

namespace remat::report {
namespace {

constexpr int kExactDigits = 17;
constexpr std::size_t kLongestStage = 12;

bool is_whole(double number) {
  return number < 1e18 && number == static_cast<double>(static_cast<std::int64_t>(number));
}

std::string significant(double number, int digits) {
  if (is_whole(number)) return std::to_string(static_cast<std::int64_t>(number));
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::snprintf(buffer.data(), buffer.size(), "%.*g", digits, number));
  std::ranges::replace(text, ',', '.');  // In case the host program has set a locale.
  return text;
}

/// Writes a cost for people to read.
std::string cost_text(double cost, const Graph& graph) {
  const TimeScale scale = graph.time_scale();
  if (scale.unit != TimeUnit::kNone && cost >= 1000 && cost < 1e18)
    return duration(std::llround(cost), scale);
  return readable(in_units(cost, scale)) +
         (scale.unit == TimeUnit::kNone ? "" : " " + std::string(to_string(scale.unit)));
}

std::string unit_name(const Graph& graph) {
  return std::string(graph.time_scale().unit == TimeUnit::kNone ? "unit of time"
                                                                : to_string(graph.time_scale().unit));
}

JsonNumber json_cost(double cost, const Graph& graph) {
  if (is_whole(cost)) return json_time(static_cast<Time>(cost), graph);
  return {significant(in_units(cost, graph.time_scale()), kExactDigits)};
}

void write_json_stage(JsonWriter& json, const PartitionProblem& problem, const PipelineStage& stage) {
  const Graph& graph = problem.graph;
  json.object()
      .member("cost", json_cost(stage.cost, graph))
      .member("compute", json_time(stage.compute, graph))
      .member("recompute", json_time(stage.recompute, graph))
      .member("received", stage.received)
      .member("sent", stage.sent);
  if (problem.stage_budget) write_ids(json.member("peak", stage.peak).key("plan"), graph, stage.plan);
  write_ids(json.key("ops"), graph, stage.ops);
  json.end();
}

void write_json(Writer& out, const PartitionProblem& problem, const Partition& partition, bool stopped) {
  constexpr auto kLines = JsonWriter::Layout::kLines;
  const Graph& graph = problem.graph;
  JsonWriter json(out);
  json.object(kLines)
      .member("format", "remat-partition")
      .member("version", plan_version(graph))
      .member("max_stages", problem.stages)
      .member_or_null("bandwidth", problem.bandwidth.has_value(),
                      JsonNumber{significant(problem.bandwidth.value_or(0), kExactDigits)})
      .member("stage_budget", problem.stage_budget)
      .member("rule", to_string(problem.rule))
      .member("recompute", problem.recompute);
  if (const TimeUnit unit = graph.time_scale().unit; unit != TimeUnit::kNone)
    json.member("time_unit", to_string(unit));
  write_memory_meaning(json, graph);
  json.member("status", status_word(partition.status));
  if (stopped) json.member("stopped", true);
  if (partition.too_large) json.member("too_large", graph.id(*partition.too_large));
  json.member_or_null("bottleneck", partition.found(), json_cost(partition.bottleneck, graph))
      .member("lower_bound", json_cost(partition.lower_bound, graph))
      .member_or_null("latency", partition.found(), json_cost(partition.latency, graph));
  json.key("curve").array(kLines);
  for (const CurvePoint& point : partition.curve)
    json.object()
        .member("stages", point.stages)
        .member("bottleneck", json_cost(point.bottleneck, graph))
        .end();
  json.end().key("stages").array(kLines);
  for (const PipelineStage& stage : partition.stages) write_json_stage(json, problem, stage);
  json.end().end();
}

void write_csv(Writer& out, const Graph& graph, const Partition& partition) {
  out << "stage,op,name,time,output_mem\n";
  for (std::size_t stage = 0; stage < partition.stages.size(); ++stage) {
    for (const OpIndex op : partition.stages[stage].ops) {
      out << stage + 1 << ',' << graph.id(op) << ',' << csv_field(graph.name(op)) << ','
          << exact_time(graph.time_cost(op), graph.time_scale()) << ',' << graph.output_mem(op) << '\n';
    }
  }
}

void write_dot(Writer& out, const Graph& graph, const Partition& partition) {
  out << "digraph pipeline {\n  node [shape=box];\n";
  for (std::size_t stage = 0; stage < partition.stages.size(); ++stage) {
    out << "  subgraph cluster" << stage + 1 << " {\n    label=\"Stage " << stage + 1 << "\";\n";
    for (const OpIndex op : partition.stages[stage].ops) {
      out << "    op" << op << " [label=\"" << dot_label(graph.name(op)) << "\\nid " << graph.id(op)
          << "\"];\n";
    }
    out << "  }\n";
  }
  for (OpIndex op = 0; op < graph.size() && partition.found(); ++op) {
    for (const OpIndex input : graph.inputs(op)) out << "  op" << input << " -> op" << op << ";\n";
  }
  out << "}\n";
}

Writer& line(Writer& out, std::string_view label) {
  constexpr std::size_t kLabelWidth = 11;
  return out << label << ':' << std::string(kLabelWidth - std::min(label.size(), kLabelWidth - 1), ' ');
}

void write_stage_table(Writer& out, const PartitionProblem& problem, const Partition& partition) {
  const auto if_budget = [&](std::string text) { return problem.stage_budget ? std::move(text) : ""; };
  const TimeScale scale = problem.graph.time_scale();
  const MemoryText memory(problem.graph);
  std::vector<TableRow> rows{{"Stage", "Operators", "Compute", if_budget("Recompute"), "Received", "Sent",
                              if_budget("Peak"), "Cost", ""}};
  for (const PipelineStage& stage : partition.stages) {
    rows.push_back({std::to_string(rows.size()), grouped(std::ssize(stage.ops)),
                    duration(stage.compute, scale), if_budget(duration(stage.recompute, scale)),
                    memory.rounded(stage.received), memory.rounded(stage.sent),
                    if_budget(memory.rounded(stage.peak)), cost_text(stage.cost, problem.graph),
                    stage.cost == partition.bottleneck ? "bottleneck" : ""});
  }
  write_table(out, rows);
}

/// Each stage's operators, or its plan if it has one.
void write_stage_lists(Writer& out, const Graph& graph, const Partition& partition, bool shorten) {
  std::vector<std::int32_t> repeats(graph.size());
  for (std::size_t index = 0; index < partition.stages.size(); ++index) {
    const PipelineStage& stage = partition.stages[index];
    const std::vector<OpIndex>& ops = stage.plan.empty() ? stage.ops : stage.plan;
    const std::size_t hidden = shorten && ops.size() > kLongestStage ? ops.size() - kLongestStage / 2 : 0;
    line(out, "Stage " + std::to_string(index + 1));
    Separator space(" ");
    for (std::size_t i = 0; i < ops.size(); ++i) {
      const std::int32_t repeat = repeats[ops[i]]++;
      if (i == kLongestStage / 4 && hidden > 0)
        out << " … " << grouped(static_cast<std::int64_t>(hidden)) << " more …";
      if (i >= kLongestStage / 4 && i < kLongestStage / 4 + hidden) continue;
      out << space << printable(graph.name(ops[i])) << repeat_mark(repeat);
    }
    out << '\n';
  }
}

void write_totals(Writer& out, const PartitionProblem& problem, const Partition& partition) {
  line(out, "Bottleneck") << cost_text(partition.bottleneck, problem.graph);
  if (partition.status == Status::kOptimal) {
    out << ", optimal\n";
  } else {
    out << ", lower bound " << cost_text(partition.lower_bound, problem.graph) << " (gap "
        << percent(gap(partition.bottleneck, partition.lower_bound)) << ")\n";
  }
  if (partition.bottleneck > 0) {
    line(out, "Throughput") << significant(1 / in_units(partition.bottleneck, problem.graph.time_scale()), 4)
                            << " items per " << unit_name(problem.graph) << '\n';
  }
  line(out, "Latency") << cost_text(partition.latency, problem.graph) << '\n';
  line(out, "Stages") << grouped(std::ssize(partition.stages)) << " of " << grouped(problem.stages)
                      << " used\n";
  line(out, "Transfers") << (problem.bandwidth ? bandwidth_text(*problem.bandwidth, problem.graph) : "free")
                         << '\n';
  if (problem.stage_budget) {
    line(out, "Budget") << MemoryText(problem.graph).exact(*problem.stage_budget)
                        << " for each stage, by the " << to_string(problem.rule) << " rule\n";
  }
}

void write_curve(Writer& out, const PartitionProblem& problem, const Partition& partition) {
  std::vector<TableRow> rows{{"Stages", "Bottleneck", problem.stage_budget ? "without the budget" : ""}};
  for (const CurvePoint& point : partition.curve)
    rows.push_back({grouped(point.stages), cost_text(point.bottleneck, problem.graph), ""});
  if (!partition.curve.empty()) write_table(out << '\n', rows);
}

void write_no_partition(Writer& out, const PartitionProblem& problem, const Partition& partition) {
  out << (partition.status == Status::kInfeasible ? "No partition fits "
                                                  : "No partition was found that fits ")
      << MemoryText(problem.graph).exact(problem.stage_budget.value_or(0)) << " in at most "
      << counted(problem.stages, "stage") << ".\n";
  if (partition.too_large) {
    const OpIndex op = *partition.too_large;
    out << printable(problem.graph.name(op)) << " (id " << problem.graph.id(op) << ") alone needs "
        << MemoryText(problem.graph).exact(memory_alone(problem)[op]) << ".\n";
  } else {
    out << "A larger stage budget or more stages may help.\n";
  }
}

void write_text(Writer& out, const PartitionProblem& problem, const Partition& partition,
                PartitionStyle style) {
  if (partition.found()) {
    write_stage_table(out, problem, partition);
    write_stage_lists(out << '\n', problem.graph, partition, style.shorten);
    write_totals(out << '\n', problem, partition);
    write_curve(out, problem, partition);
  } else {
    write_no_partition(out, problem, partition);
  }
  if (problem.graph.traits().upper_bound) out << "\nOf the sizes, " << kUpperBoundNote << ".\n";
  if (style.stopped) out << "\nThe search was stopped early.\n";
}

}  // namespace

double units_in_a_second(TimeUnit unit) {
  if (unit == TimeUnit::kNanosecond) return 1e9;
  if (unit == TimeUnit::kMicrosecond) return 1e6;
  return unit == TimeUnit::kMillisecond ? 1e3 : 1;
}

std::string bandwidth_text(double bandwidth, const Graph& graph) {
  const TimeUnit unit = graph.time_scale().unit;
  std::string own =
      readable(bandwidth) + (graph.counts_slots() ? " slots per " : " B per ") + unit_name(graph);
  if (unit == TimeUnit::kNone || graph.counts_slots()) return own;
  double rate = bandwidth * units_in_a_second(unit);
  std::string prefix;
  for (std::string_view larger = "kMGT"; rate >= 1000 && !larger.empty(); larger.remove_prefix(1)) {
    rate /= 1000;
    prefix = larger.substr(0, 1);
  }
  return readable(rate) + ' ' + prefix + "B/s (" + own + ')';
}

std::string readable(double number) {
  if (is_whole(number)) return grouped(static_cast<std::int64_t>(number));
  return number >= 1 && number < 1e15 ? decimal(number, number < 1e4 ? 2 : 0) : significant(number, 4);
}

void write_partition(Writer& out, const PartitionProblem& problem, const Partition& partition,
                     PartitionStyle style) {
  const PartitionFormat format = style.format;
  if (format == PartitionFormat::kText) write_text(out, problem, partition, style);
  if (format == PartitionFormat::kJson) write_json(out, problem, partition, style.stopped);
  if (format == PartitionFormat::kCsv) write_csv(out, problem.graph, partition);
  if (format == PartitionFormat::kDot) write_dot(out, problem.graph, partition);
}

}  // namespace remat::report
