#include "cli/plan_output.hpp"

#include "cli/terminal.hpp"

namespace remat::cli {

Flags plan_output_flags() {
  return output_flags(kPlanFormats) +
         Flags{{"--no-hierarchy", "", "Leave the graph's blocks out of the JSON"}};
}

PlanFormat plan_format(const Output& output) {
  return parse_plan_format(output.format()).value_or(PlanFormat::kText);
}

bool explains_failure(PlanFormat format) {
  return format == PlanFormat::kText || format == PlanFormat::kJson;
}

WriteOptions write_options(const Arguments& arguments, const Output& output) {
  return {.shorten = output.is_terminal(), .hierarchy = !arguments.has("--no-hierarchy")};
}

SolutionListener progress_listener(SearchWatch& watch) {
  return [&watch](const Solution& best) {
    watch.describe_best("time " + std::to_string(best.time) + ", peak " + std::to_string(best.peak) +
                        (best.phase.empty() ? "" : " (" + best.phase + ")"));
  };
}

}  // namespace remat::cli
