#include "cli/input.hpp"
#include "cli/plan_output.hpp"
#include "cli/solver_options.hpp"
#include "cli/terminal.hpp"
#include "text/report/report.hpp"

namespace remat::cli {
namespace {

LeastMemory find_least(const Arguments& arguments, const Problem& problem) {
  const SearchOptions options = solver_options(arguments, problem);
  SearchWatch watch(arguments);
  return least_memory(problem, options, watch.control(), progress_listener(watch));
}

std::string sentence(const Solution& solution, const std::string& how, const Graph& graph) {
  const report::MemoryText memory(graph);
  const std::string found = memory.exact(solution.peak) + " " + how;
  if (graph.traits().upper_bound) return "at most " + found + " (an upper bound)";
  return found + (solution.status == Status::kOptimal
                      ? " (proved least)"
                      : "; no plan needs less than " + memory.exact(solution.memory_bound.bytes));
}

report::Notes notes_on(const LeastMemory& found, const Graph& graph) {
  const Solution& plain = found.without_recompute;
  report::Notes notes;
  if (found.with_recompute) {
    notes.lines.emplace_back("Least", sentence(*found.with_recompute, "with recomputation", graph));
  }
  notes.lines.emplace_back("Least", sentence(plain, "without recomputation", graph));
  notes.add_members = [&plain, &graph](report::JsonWriter& json) {
    json.key("no_recompute")
        .object()
        .member("status", report::status_word(plain.status))
        .member("time", report::json_time(plain.time, graph))
        .member("peak", plain.peak);
    json.key("memory_bound").object().member("bytes", plain.memory_bound.bytes).end().end();
  };
  notes.stopped = plain.stopped || found.best().stopped;
  return notes;
}

Exit run_min_memory(const Arguments& arguments) {
  const Output output(arguments);
  Overrides overrides = overrides_from(arguments);
  overrides.budget = "unlimited";
  const Problem problem = load_problem(arguments, overrides);
  const LeastMemory found = find_least(arguments, problem);

  const Solution& best = found.best();
  const report::PlanFacts facts(problem, best.plan);
  const WriteOptions options = write_options(arguments, output);
  const report::Notes notes = notes_on(found, problem.graph);
  output.write([&](report::Writer& out) {
    if (plan_format(output) == PlanFormat::kText) {
      report::TextReport text(out, facts, options);
      text.add_plan();
      text.add_notes(notes);
      text.add_knee(best);
    } else {
      report::write_report(out, facts, &best, plan_format(output), options, notes);
    }
  });
  return Exit::kDone;
}

}  // namespace

Command min_memory_command() {
  return {"min-memory", "Find the least budget that works, with recomputation and without",
          graph_argument() + model_flags() + solver_flags() + plan_output_flags(), run_min_memory};
}

}  // namespace remat::cli
