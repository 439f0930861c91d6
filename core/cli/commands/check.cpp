#include "cli/given_plan.hpp"
#include "cli/input.hpp"
#include "cli/plan_output.hpp"
#include "text/report/report.hpp"

namespace remat::cli {
namespace {

Exit run_check(const Arguments& arguments) {
  if (arguments.text("GRAPH") == "-" && arguments.text("PLAN") == "-") {
    throw UsageError("only one of GRAPH and PLAN can come from standard input");
  }
  const Output output(arguments);
  const Overrides overrides = overrides_from(arguments);
  const InputFile input = read_file(arguments.text("GRAPH", "-"));
  const GraphFile file = load_graph(input, arguments);
  const CheckedPlan checked =
      load_plan(arguments, "PLAN", load_problem(file, input.name, overrides), input, overrides);
  const std::optional<Diagnostic>& fault = checked.fault;
  report::PlanFacts facts(checked.problem, checked.plan);
  if (fault) facts.reject(fault->message);

  const PlanFormat format = plan_format(output);
  if (!fault || explains_failure(format)) {
    output.write([&](report::Writer& out) {
      report::write_report(out, facts, nullptr, format, write_options(arguments, output));
    });
  }
  return fault ? Exit::kInvalidPlan : Exit::kDone;
}

}  // namespace

Command check_command() {
  const Flags plan = {
      {"PLAN", "", "Ids or names, or what solve wrote as text, json or ops; - for standard input"}};
  return {
      "check", "Replay a plan and say whether it is valid",
      graph_argument() + plan + budget_flags() + lane_flags() + model_flags() + output_flags(kPlanFormats),
      run_check, "Without --lanes or --sequential, the plan may use as many lanes as it states."};
}

}  // namespace remat::cli
