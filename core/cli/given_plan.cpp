#include "cli/given_plan.hpp"

#include <utility>

#include "cli/input.hpp"

namespace remat::cli {

CheckedPlan load_plan(const Arguments& arguments, const std::string& flag, Problem problem,
                      const InputFile& graph, const Overrides& overrides) {
  const bool lanes_given = arguments.has("--lanes") || arguments.has("--sequential");
  if (!lanes_given) problem.lanes = kUnlimitedLanes;
  const InputFile input = read_file(arguments.text(flag, "-"));
  PlanFile file = read_plan(input.bytes, problem);
  report_diagnostics(input.name, file.diagnostics);
  if (file.graph) {
    // A budget that is a percentage changes with the graph, so the problem is made anew.
    ReadOptions options = read_options_from(arguments);
    options.version_1 = Version1::kForPlans;
    problem = make_problem(read_graph(graph.bytes, options), overrides).problem;
    file.flaw = read_plan(input.bytes, problem).flaw;
  }
  if (!lanes_given) problem.lanes = file.lanes.value_or(1);

  std::optional<Diagnostic> fault = file.flaw;
  if (const auto violation = replay(problem, file.plan).violation) {
    const std::int32_t line =
        std::cmp_less(violation->run, file.lines.size()) ? file.lines[violation->run] : 0;
    // The first fault wins. One that is on no line, such as a run left out, comes last.
    if (!fault || (line > 0 && line <= fault->line))
      fault = {.line = line, .column = line > 0 ? 1 : 0, .message = violation->message};
  }
  if (fault) print_diagnostic(input.name, *fault);
  return {std::move(problem), std::move(file.plan), std::move(fault), std::move(file.allocation_graph)};
}

}  // namespace remat::cli
