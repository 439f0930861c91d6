#include "text/report/partition.hpp"

#include <limits>

#include "cli/input.hpp"
#include "cli/terminal.hpp"
#include "text/report/times.hpp"

namespace remat::cli {
namespace {

std::optional<double> bandwidth_from(const Arguments& arguments, const Graph& graph) {
  const std::optional<std::string> text = arguments.text("--bandwidth");
  if (!text) return std::nullopt;
  const Bandwidth bandwidth = read_bandwidth(*text, graph);
  for (const Diagnostic& diagnostic : bandwidth.diagnostics) {
    if (diagnostic.severity == Diagnostic::Severity::kError)
      throw UsageError("--bandwidth: " + diagnostic.message);
    print_message("warning: " + diagnostic.message);
  }
  return bandwidth.value;
}

PartitionProblem load_partition_problem(const Arguments& arguments) {
  Overrides overrides = overrides_from(arguments);
  overrides.budget = arguments.text("--stage-budget", "unlimited");
  overrides.require = Require::kAll;
  const Problem problem = load_problem(arguments, overrides);
  return {.graph = problem.graph,
          .stages = static_cast<std::int32_t>(std::min<std::int64_t>(
              *arguments.integer("--stages"), std::numeric_limits<std::int32_t>::max())),
          .bandwidth = bandwidth_from(arguments, problem.graph),
          .stage_budget = arguments.has("--stage-budget") ? std::optional(problem.budget) : std::nullopt,
          .rule = problem.rule,
          .recompute = problem.recompute};
}

report::PartitionFormat format_of(const Output& output) {
  using enum report::PartitionFormat;
  const std::string word = output.format();
  if (word == "json") return kJson;
  if (word == "csv") return kCsv;
  return word == "dot" ? kDot : kText;
}

Exit run_partition(const Arguments& arguments) {
  const Output output(arguments);
  const PartitionProblem problem = load_partition_problem(arguments);
  const Partition result = [&] {
    SearchWatch watch(arguments);
    return partition(problem, search_options(arguments), watch.control(), [&](const Partition& best) {
      watch.describe_best("bottleneck " +
                          report::readable(report::in_units(best.bottleneck, problem.graph.time_scale())));
    });
  }();
  output.write([&](report::Writer& out) {
    write_partition(out, problem, result, {format_of(output), output.is_terminal(), interrupted()});
  });
  return result.found() ? Exit::kDone : Exit::kNoPlan;
}

}  // namespace

Command partition_command() {
  const Flags own = {{.name = "--stages",
                      .value = "K",
                      .help = "The most stages to use",
                      .numbers = Numbers{.least = 1, .most = kMaxValue},
                      .required = true},
                     {"--bandwidth", "RATE",
                      "Such as 25GB/s, or bytes in one unit of the graph's time (transfers are free)"},
                     {"--stage-budget", "B",
                      "The memory of each stage, such as 2GB, or 25% of the file order's peak (unlimited)"}};
  Flags model = model_flags();
  std::erase_if(model, [](const Flag& flag) {
    return flag.name != "--rule" && flag.name != "--no-recompute" && flag.name != "--once";
  });
  return {"partition", "Cut the graph into pipeline stages for the highest throughput",
          graph_argument() + own + model + search_flags() + output_flags("text|json|csv|dot"), run_partition,
          "Every operator is placed. --rule, --no-recompute and --once matter only with --stage-budget."};
}

}  // namespace remat::cli
