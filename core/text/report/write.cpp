#include <array>
#include <stdexcept>

#include "text/report/report.hpp"

namespace remat {
namespace report {
namespace {

void write_text(Writer& out, const PlanFacts& facts, const Solution* solution, const WriteOptions& options,
                const Notes& notes) {
  TextReport text(out, facts, options);
  solution != nullptr ? text.add_solution(*solution) : text.add_verdict();
  text.add_notes(notes);
}

void write_json(Writer& out, const PlanFacts& facts, const Solution* solution, const WriteOptions& options,
                const Notes& notes) {
  JsonWriter json(out);
  JsonReport report(json, "remat-plan", facts.problem);
  solution != nullptr ? report.add_solution(facts, *solution) : report.add_verdict(facts);
  if (notes.add_members) notes.add_members(json);
  if (notes.stopped) json.member("stopped", true);
  if (has_breakdown(facts)) write_breakdown_json(json.key("breakdown"), facts);
  report.add_steps(facts);
  if (solution != nullptr && options.hierarchy) report.add_hierarchy();
  json.end();
}

}  // namespace

void write_report(Writer& out, const PlanFacts& facts, const Solution* solution, PlanFormat format,
                  const WriteOptions& options, const Notes& notes) {
  Notes all = notes;
  if (solution != nullptr && solution->stopped) all.stopped = true;
  if (format == PlanFormat::kText) write_text(out, facts, solution, options, all);
  if (format == PlanFormat::kJson) write_json(out, facts, solution, options, all);
  if (format == PlanFormat::kCsv) write_csv(out, facts);
  if (format == PlanFormat::kDot) write_dot(out, facts);
  if (format == PlanFormat::kTrace) write_trace(out, facts);
  if (format == PlanFormat::kOps) write_ops(out, facts);
  out.flush();
}

}  // namespace report

std::optional<PlanFormat> parse_plan_format(std::string_view word) {
  constexpr std::array kWords = {"text", "json", "csv", "dot", "trace", "ops"};
  for (std::size_t i = 0; i < kWords.size(); ++i) {
    if (word == kWords[i]) return static_cast<PlanFormat>(i);
  }
  return std::nullopt;
}

void write_solution(const Problem& problem, const Solution& solution, PlanFormat format, const TextSink& sink,
                    const WriteOptions& options) {
  report::Writer out(sink);
  report::write_report(out, {problem, solution.plan}, &solution, format, options);
}

void write_plan(const Problem& problem, const Plan& plan, PlanFormat format, const TextSink& sink,
                const WriteOptions& options) {
  report::Writer out(sink);
  report::write_report(out, {problem, plan}, nullptr, format, options);
}

void write_sweep(const Problem& problem, std::span<const SweepPoint> points, PlanFormat format,
                 const TextSink& sink) {
  report::Writer out(sink);
  if (format == PlanFormat::kText) {
    report::write_sweep_text(out, problem, points);
  } else if (format == PlanFormat::kCsv) {
    report::write_sweep_csv(out, problem.graph.time_scale(), points);
  } else if (format == PlanFormat::kJson) {
    report::JsonWriter json(out);
    report::JsonReport(json, "remat-sweep", problem).add_points(points);
    json.end();
  } else {
    throw std::invalid_argument("a sweep is written as text, JSON or CSV");
  }
  out.flush();
}

}  // namespace remat
