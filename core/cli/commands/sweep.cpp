#include <algorithm>

#include "cli/input.hpp"
#include "cli/plan_output.hpp"
#include "cli/solver_options.hpp"
#include "cli/terminal.hpp"

namespace remat::cli {
namespace {

Exit run_sweep(const Arguments& arguments) {
  const Output output(arguments);
  const InputFile input = read_file(arguments.text("GRAPH", "-"));
  const GraphFile file = load_graph(input, arguments);
  Overrides overrides = overrides_from(arguments);
  overrides.budget = "unlimited";
  const Problem problem = load_problem(file, input.name, overrides);
  std::vector<Bytes> budgets;
  for (const std::string& budget : arguments.all("--budget")) {
    overrides.budget = budget;
    const ProblemSetup setup = make_problem(file, overrides);
    // Warnings have been given once already.
    if (has_errors(setup.diagnostics)) report_diagnostics(input.name, setup.diagnostics);
    budgets.push_back(setup.problem.budget);
  }

  const SearchOptions options = solver_options(arguments, problem);
  const std::vector<SweepPoint> points = sweep(problem, budgets, options, SearchWatch(arguments).control());
  if (interrupted()) print_message("remat: stopped early; the remaining budgets were not solved");
  output.write([&](report::Writer& out) {
    const TextSink sink = [&](std::string_view piece) { out << piece; };
    write_sweep(problem, points, plan_format(output), sink);
  });
  const auto has_plan = [](const SweepPoint& point) { return point.solution.has_plan(); };
  return std::ranges::any_of(points, has_plan) ? Exit::kDone : Exit::kNoPlan;
}

}  // namespace

Command sweep_command() {
  const Flags budgets = {
      {"--budget", "B", "A budget to solve for; may be given many times (12, from the least found)", true}};
  return {"sweep", "Show how time falls as the budget grows",
          graph_argument() + budgets + lane_flags() + model_flags() + solver_flags() +
              output_flags("text|json|csv"),
          run_sweep};
}

}  // namespace remat::cli
