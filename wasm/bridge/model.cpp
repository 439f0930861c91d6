#include "bridge/model.hpp"

#include <array>
#include <limits>

#include "remat/gap.hpp"

namespace remat::wasm {

MemoryRule to_rule(const Arg& rule) {
  return static_cast<MemoryRule>(rule.choice({"additive", "overlap"}));
}

std::int32_t to_lanes(const Arg& lanes) {
  return static_cast<std::int32_t>(lanes.limit(1, kUnlimitedLanes));
}

Problem to_problem(const Request& request) {
  const Arg& args = request.args;
  Problem problem{.graph = request.graph,
                  .budget = args["budget"].limit(),
                  .rule = to_rule(args["rule"]),
                  .lanes = to_lanes(args["lanes"]),
                  .recompute = args["recompute"].boolean(),
                  .require_all = args["requireAll"] && args["requireAll"].boolean()};
  if (args["output"]) problem.output = args["output"].integer(0, problem.graph.size() - 1);
  return problem;
}

SearchOptions to_search_options(const Request& request) {
  SearchOptions options;
  if (const Arg effort = request.args["effort"]) {
    options.effort = static_cast<Effort>(effort.choice({"quick", "normal", "thorough"}));
  }
  if (const Arg seed = request.args["seed"]) options.seed = seed.integer();
  return options;
}

Plan to_plan(const Arg& plan) {
  Plan result{.ops = plan["ops"].indices()};
  if (const Arg starts = plan["starts"]) {
    result.starts = starts.integers();
    if (!result.starts.empty() && result.starts.size() != result.ops.size()) starts.refuse("as long as ops");
  }
  return result;
}

val lanes_to_js(std::int32_t lanes) {
  return lanes == kUnlimitedLanes ? val(std::numeric_limits<double>::infinity()) : to_js(lanes);
}

val settings_of(const GraphFile& file) {
  return object({{"format", to_js(to_string(file.format))},
                 {"budget", to_js(file.budget)},
                 {"output", to_js(file.output)},
                 {"rule", to_js(to_string(file.rule))},
                 {"require", to_js(to_string(file.require))},
                 {"budgetShare", to_js(file.budget_share)}});
}

val to_js(const Plan& plan) {
  return object({{"ops", to_js(plan.ops)}, {"starts", plan.starts.empty() ? val() : to_js(plan.starts)}});
}

val to_js(const Solution& solution) {
  constexpr std::array kStatuses{"optimal", "feasible", "infeasible", "unknown"};
  const MemoryBound& bound = solution.memory_bound;
  const std::optional<Knee>& knee = solution.knee;
  return object(
      {{"status", val(kStatuses.at(static_cast<std::size_t>(solution.status)))},
       {"plan", solution.has_plan() ? to_js(solution.plan) : val()},
       {"time", to_js(solution.time)},
       {"peak", to_js(solution.peak)},
       {"lowerBound", to_js(solution.lower_bound)},
       {"gap", solution.has_plan() ? val(gap(solution.time, solution.lower_bound)) : val()},
       {"memoryBound",
        object({{"bytes", to_js(bound.bytes)}, {"op", to_js(bound.op)}, {"held", to_js(bound.held)}})},
       {"workingBudget", to_js(solution.working_budget)},
       {"knee", knee ? object({{"budget", to_js(knee->budget)},
                               {"time", to_js(knee->time)},
                               {"plan", to_js(knee->plan)}})
                     : val()},
       {"runCap", to_js(solution.run_cap)},
       {"phase", solution.phase.empty() ? val() : to_js(solution.phase)},
       {"stopped", solution.stopped ? val(true) : val()}});
}

val to_js(const Diagnostic& diagnostic) {
  return object({{"severity", val(diagnostic.severity == Diagnostic::Severity::kError ? "error" : "warning")},
                 {"line", to_js(diagnostic.line)},
                 {"column", to_js(diagnostic.column)},
                 {"message", to_js(diagnostic.message)}});
}

val to_js(std::span<const Diagnostic> diagnostics) {
  return array(diagnostics, [](const Diagnostic& diagnostic) { return to_js(diagnostic); });
}

}  // namespace remat::wasm
