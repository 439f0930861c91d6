#include "text/report/report.hpp"
#include "bridge/solution.hpp"
#include "remat/write.hpp"

namespace remat::wasm {
namespace {

val write_report(Request& request) {
  const Arg& args = request.args;
  const Problem problem = to_problem(request);
  const auto format =
      static_cast<PlanFormat>(args["format"].choice({"text", "json", "csv", "dot", "trace", "ops"}));
  std::string text;
  const TextSink sink = [&](std::string_view piece) { text += piece; };
  if (args["points"]) {
    write_sweep(problem, to_points(args["points"], problem.graph), format, sink);
  } else if (args["plan"]) {
    const Plan plan = to_plan(args["plan"]);
    report::PlanFacts facts(problem, plan);
    if (args["flaw"]) facts.reject(args["flaw"]["message"].text());
    report::Writer out(sink);
    report::write_report(out, facts, nullptr, format, {});
  } else {
    write_solution(problem, to_solution(args["solution"], problem.graph), format, sink);
  }
  return to_js(text);
}

}  // namespace

EMSCRIPTEN_BINDINGS(report) {
  export_call("report", write_report);
}

}  // namespace remat::wasm
