#include "cli/solver_options.hpp"

#include <utility>

#include "cli/input.hpp"
#include "cli/terminal.hpp"
#include "remat/figures.hpp"
#include "remat/solve.hpp"

namespace remat::cli {
namespace {

Plan load_start(const Arguments& arguments, const Problem& problem) {
  const std::string path = arguments.text("--start", "-");
  if (path == "-" && arguments.text("GRAPH") == "-") {
    throw UsageError("only one of GRAPH and --start can come from standard input");
  }
  const InputFile input = read_file(path);
  const auto warn = [&](std::string message) {
    print_diagnostic(input.name, {.severity = Diagnostic::Severity::kWarning, .message = std::move(message)});
  };
  Problem on_any_lanes = problem;
  on_any_lanes.lanes = kUnlimitedLanes;
  // The figures that the file claims may be those of other settings, and are not used.
  PlanFile file = read_plan(input.bytes, on_any_lanes);
  report_diagnostics(input.name, file.diagnostics);

  std::optional<Violation> fault = fault_of_start(problem, file.plan);
  if (fault && fault->kind == Violation::Kind::kNoFreeLane) {
    warn("the start needs more than " + report::counted(problem.lanes, "lane") +
         ", so only its order is used");
    file.plan.starts.clear();
    fault = fault_of_start(problem, file.plan);
  }
  if (fault) {
    const std::int32_t line = std::cmp_less(fault->run, file.lines.size()) ? file.lines[fault->run] : 0;
    const std::string message = "the start is not a valid plan: " + fault->message;
    print_diagnostic(input.name, {.line = line, .column = line > 0 ? 1 : 0, .message = message});
    throw InvalidPlan();
  }
  if (const auto over = replay(problem, file.plan).violation) {
    warn("the start does not fit, so the result may be slower than it: " + over->message);
  }
  return std::move(file.plan);
}

}  // namespace

Flags solver_flags() {
  return search_flags() +
         Flags{number_flag("--gap", "PERCENT", "Stop once the plan is this close to its bound (0)",
                           {.most = 100, .whole = false, .unit = "%"}),
               {"--start", "PLAN",
                "A plan to improve, in any form that check reads; it may be over the budget"},
               {"--skip", technique_names("|"), "Switch a phase of the search off; may be given many times",
                true}};
}

SearchOptions solver_options(const Arguments& arguments, const Problem& problem) {
  SearchOptions options = search_options(arguments);
  options.gap = arguments.number("--gap").value_or(0);
  options.skip = arguments.all("--skip");
  if (arguments.has("--start")) options.start = load_start(arguments, problem);
  return options;
}

}  // namespace remat::cli
