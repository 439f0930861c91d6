#include <algorithm>

#include "remat/hierarchy.hpp"
#include "remat/read.hpp"
#include "text/report/report.hpp"

namespace remat::report {
namespace {

using enum JsonWriter::Layout;

void write_results(JsonWriter& json, const Graph& graph, std::span<const ResultIndex> results) {
  json.array();
  for (const ResultIndex result : results) write_reference(json, graph, graph.reference(result));
  json.end();
}

std::optional<OpId> id_of(const Graph& graph, std::optional<OpIndex> op) {
  return op ? std::optional(graph.id(*op)) : std::nullopt;
}

}  // namespace

void write_reference(JsonWriter& json, const Graph& graph, ResultRef result, JsonWriter::Layout layout) {
  if (graph.result_count() == graph.size() || graph.results(*graph.find_id(result.op)).size() == 1) {
    json.value(result.op);
  } else {
    json.array(layout).value(result.op).value(result.result).end();
  }
}

void write_memory_meaning(JsonWriter& json, const Graph& graph) {
  if (graph.counts_slots()) json.member("memory_unit", to_string(MemoryUnit::kSlots));
  if (graph.traits().upper_bound) json.member("upper_bound", true);
  if (graph.traits().estimated) json.member("estimated", true);
}

void write_ids(JsonWriter& json, const Graph& graph, std::span<const OpIndex> ops) {
  json.array();
  for (const OpIndex op : ops) json.value(graph.id(op));
  json.end();
}

JsonReport::JsonReport(JsonWriter& json, std::string_view kind, const Problem& problem)
    : json_(json), problem_(problem), graph_(problem.graph) {
  json_.object(kLines)
      .member("format", kind)
      .member("version", plan_version(graph_))
      .member("rule", to_string(problem.rule))
      .member("require", to_string(problem.requires_everything() ? Require::kAll : Require::kOutput))
      .member("output", id_of(graph_, problem.output))
      .member("lanes", problem.lanes)
      .member("recompute", problem.recompute);
  if (!graph_.outputs().empty()) write_results(json_.key("outputs"), graph_, graph_.outputs());
  if (graph_.resident() > 0) json_.member("resident", graph_.resident());
  if (const TimeUnit unit = graph_.time_scale().unit; unit != TimeUnit::kNone)
    json_.member("time_unit", to_string(unit));
  write_memory_meaning(json_, graph_);
}

void JsonReport::add_totals(const PlanFacts& facts) {
  json_.member_or_null("budget", problem_.budget < kMaxValue, problem_.budget)
      .member("base_time", json_time(facts.base_time, graph_))
      .member("recomputations", facts.recomputations)
      .member("skipped", facts.skipped.size());
}

void JsonReport::add_solution(const PlanFacts& facts, const Solution& solution) {
  json_.member("status", status_word(solution.status))
      .member_or_null("time", solution.has_plan(), json_time(facts.replay.time, graph_))
      .member_or_null("peak", solution.has_plan(), facts.replay.peak)
      .member("lower_bound", json_time(solution.lower_bound, graph_));
  add_totals(facts);
  add_memory_bound(solution.memory_bound);
  if (!solution.has_plan() && solution.working_budget)
    json_.member("working_budget", solution.working_budget);
  if (const auto& knee = solution.knee) {
    json_.key("knee")
        .object()
        .member("budget", knee->budget)
        .member("time", json_time(knee->time, graph_))
        .end();
  }
  if (solution.run_cap) json_.member("run_cap", solution.run_cap);
  if (!solution.phase.empty()) json_.member("phase", solution.phase);
}

void JsonReport::add_memory_bound(const MemoryBound& bound) {
  json_.key("memory_bound").object().member("bytes", bound.bytes).member("op", id_of(graph_, bound.op));
  write_results(json_.key("held"), graph_, bound.held);
  const MemoryFloor floor = memory_floor(graph_, bound.op, bound.held);
  if (!floor.module.empty()) json_.member("module", floor.module);
  write_results(json_.key("tensors"), graph_, floor.tensors);
  json_.end();
}

void JsonReport::add_verdict(const PlanFacts& facts) {
  const std::optional<Violation>& violation = facts.replay.violation;
  json_.member("valid", !violation);
  if (violation) {
    json_.key("violation")
        .object()
        .member_or_null("step", std::cmp_less(violation->run, facts.plan.ops.size()), violation->run + 1)
        .member("message", violation->message)
        .end();
  }
  json_.member("time", json_time(facts.replay.time, graph_)).member("peak", facts.replay.peak);
  add_totals(facts);
}

void JsonReport::add_points(std::span<const SweepPoint> points) {
  if (std::ranges::any_of(points, [](const SweepPoint& point) { return point.solution.stopped; }))
    json_.member("stopped", true);
  json_.key("points").array(kLines);
  for (const auto& [budget, solution] : points) {
    json_.object()
        .member("budget", budget)
        .member("status", status_word(solution.status))
        .member_or_null("time", solution.has_plan(), json_time(solution.time, graph_))
        .member_or_null("peak", solution.has_plan(), solution.peak)
        .member("lower_bound", json_time(solution.lower_bound, graph_))
        .end();
  }
  json_.end();
}

void JsonReport::add_steps(const PlanFacts& facts) {
  const bool names_results = !graph_.is_plain();
  const auto freed = names_results ? facts.freed_copies() : std::vector<std::vector<CopyIndex>>();
  const Lifetimes& lives = facts.lives;
  json_.key("steps").array(kLines);
  for (RunIndex run = 0; run < facts.size(); ++run) {
    json_.object()
        .member("op", graph_.id(facts.op(run)))
        .member("start", json_time(facts.replay.start[run], graph_))
        .member("lane", facts.replay.lane[run]);
    if (names_results) {
      if (lives.copies[lives.copy_begin[run]].kind == Copy::Kind::kInPlace) json_.member("inplace", true);
      json_.key("frees").array();
      for (const CopyIndex copy : freed[run])
        write_reference(json_, graph_, graph_.reference(lives.copies[copy].result));
      json_.end();
    }
    json_.end();
  }
  json_.end();
}

void JsonReport::add_hierarchy() {
  const Hierarchy hierarchy = find_hierarchy(graph_);
  std::vector<std::vector<OpIndex>> own_ops(hierarchy.blocks.size());
  for (OpIndex op = 0; op < graph_.size(); ++op) own_ops[hierarchy.block_of[op]].push_back(op);
  json_.key("hierarchy").array(kLines);
  for (std::size_t index = 0; index < hierarchy.blocks.size(); ++index) {
    const Block& block = hierarchy.blocks[index];
    json_.object()
        .member("block", index)
        .member_or_null("parent", block.parent >= 0, block.parent)
        .member("kind", block_kind_name(block.kind))
        .member("shape", block.shape)
        .member("repeat", block.repeat);
    write_ids(json_.key("ops"), graph_, own_ops[index]);
    json_.end();
  }
  json_.end();
}

}  // namespace remat::report
