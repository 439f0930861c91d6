#include "bridge/model.hpp"

namespace remat::wasm {
namespace {

val read_plan_call(Request& request) {
  const PlanFile file = read_plan(request.args["input"].text(), to_problem(request));
  request.new_graph = file.graph;
  return object({{"plan", has_errors(file.diagnostics) ? val() : to_js(file.plan)},
                 {"lines", to_js(file.lines)},
                 {"lanes", file.lanes ? lanes_to_js(*file.lanes) : val()},
                 {"flaw", file.flaw ? to_js(*file.flaw) : val()},
                 {"diagnostics", to_js(file.diagnostics)}});
}

}  // namespace

EMSCRIPTEN_BINDINGS(read_plan) {
  export_call("readPlan", read_plan_call);
}

}  // namespace remat::wasm
