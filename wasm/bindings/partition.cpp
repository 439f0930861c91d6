#include "text/report/partition.hpp"

#include <limits>

#include "bridge/model.hpp"
#include "partition/partition_job.hpp"
#include "partition/tally.hpp"
#include "remat/gap.hpp"
#include "text/report/report.hpp"

namespace remat::wasm {
namespace {

std::int32_t to_stage_count(const Arg& stages) {
  return static_cast<std::int32_t>(stages.limit(1, std::numeric_limits<std::int32_t>::max()));
}

PartitionProblem to_partition_problem(const Request& request) {
  const Arg& args = request.args;
  PartitionProblem problem{.graph = request.graph, .stages = to_stage_count(args["stages"])};
  if (args["bandwidthText"]) {
    const Bandwidth read = read_bandwidth(args["bandwidthText"].text(), problem.graph);
    if (has_errors(read.diagnostics)) throw std::invalid_argument(read.diagnostics.front().message);
    problem.bandwidth = read.value;
  } else if (args["bandwidth"]) {
    problem.bandwidth = args["bandwidth"].number();
  }
  if (args["stageBudget"]) problem.stage_budget = args["stageBudget"].limit();
  if (args["rule"]) problem.rule = to_rule(args["rule"]);
  if (args["recompute"]) problem.recompute = args["recompute"].boolean();
  return stages::checked(problem);
}

val stage_to_js(const PipelineStage& stage) {
  const bool planned = !stage.plan.empty();
  return object({{"ops", to_js(stage.ops)},
                 {"compute", to_js(stage.compute)},
                 {"recompute", to_js(stage.recompute)},
                 {"received", to_js(stage.received)},
                 {"sent", to_js(stage.sent)},
                 {"cost", val(stage.cost)},
                 {"plan", planned ? to_js(stage.plan) : val()},
                 {"peak", planned ? to_js(stage.peak) : val()}});
}

val partition_to_js(const Partition& partition) {
  const auto point_to_js = [](const CurvePoint& point) {
    return object({{"stages", to_js(point.stages)}, {"bottleneck", val(point.bottleneck)}});
  };
  return object({{"status", to_js(report::status_word(partition.status))},
                 {"stages", array(partition.stages, stage_to_js)},
                 {"bottleneck", val(partition.bottleneck)},
                 {"latency", val(partition.latency)},
                 {"lowerBound", val(partition.lower_bound)},
                 {"gap", partition.found() ? val(gap(partition.bottleneck, partition.lower_bound)) : val()},
                 {"curve", array(partition.curve, point_to_js)},
                 {"tooLarge", to_js(partition.too_large)}});
}

Partition tally_of(const PartitionProblem& problem, const Arg& given) {
  std::vector<stages::Order> runs;
  for (const Arg& stage : given.items()) runs.push_back(stage[stage["plan"] ? "plan" : "ops"].indices());
  return stages::tally(problem, runs);
}

Partition to_partition(const PartitionProblem& problem, const Arg& given) {
  const auto status =
      static_cast<Status>(given["status"].choice({"optimal", "feasible", "infeasible", "unknown"}));
  Partition partition =
      Partition{.status = status}.found() ? tally_of(problem, given["stages"]) : Partition{};
  partition.status = status;
  const auto time = [](const Arg& value) {
    if (value.number() >= 0 && value.number() <= std::numeric_limits<double>::max()) return value.number();
    value.refuse("a time");
  };
  partition.lower_bound = time(given["lowerBound"]);
  for (const Arg& point : given["curve"].items()) {
    partition.curve.push_back({to_stage_count(point["stages"]), time(point["bottleneck"])});
  }
  if (given["tooLarge"]) partition.too_large = given["tooLarge"].integer(0, problem.graph.size() - 1);
  return partition;
}

Search partition_search(const Request& request) {
  return make_search(
      std::make_unique<stages::PartitionJob>(to_partition_problem(request), to_search_options(request)),
      [](const stages::PartitionJob& job) { return partition_to_js(job.result()); });
}

val read_bandwidth_call(Request& request) {
  const Bandwidth read = read_bandwidth(request.args["input"].text(), request.graph);
  const bool failed = has_errors(read.diagnostics);
  return object({{"bandwidth", failed ? val() : val(read.value)},
                 {"meaning", failed ? val() : to_js(read.meaning)},
                 {"diagnostics", to_js(read.diagnostics)}});
}

val check_partition(Request& request) {
  return partition_to_js(tally_of(to_partition_problem(request), request.args["partition"]["stages"]));
}

val report_partition(Request& request) {
  const PartitionProblem problem = to_partition_problem(request);
  const auto format =
      static_cast<report::PartitionFormat>(request.args["format"].choice({"text", "json", "csv", "dot"}));
  std::string text;
  report::Writer out([&](std::string_view piece) { text += piece; });
  write_partition(out, problem, to_partition(problem, request.args["partition"]), {format});
  out.flush();
  return to_js(text);
}

}  // namespace

EMSCRIPTEN_BINDINGS(partition) {
  export_job("partition", partition_search);
  export_call("readBandwidth", read_bandwidth_call);
  export_call("checkPartition", check_partition);
  export_call("reportPartition", report_partition);
}

}  // namespace remat::wasm
