#include <array>

#include "bridge/model.hpp"
#include "remat/breakdown.hpp"
#include "remat/events.hpp"

namespace remat::wasm {
namespace {

val violation_to_js(const Violation& violation) {
  constexpr std::array kKinds{
      "unknown-operator", "input-not-run", "input-not-finished", "starts-out-of-order", "no-free-lane",
      "run-again",        "too-long",      "over-budget",        "required-not-run"};
  static_assert(kKinds.size() == static_cast<std::size_t>(Violation::Kind::kRequiredNotRun) + 1);
  return object({{"kind", val(kKinds.at(static_cast<std::size_t>(violation.kind)))},
                 {"run", to_js(violation.run)},
                 {"message", to_js(violation.message)}});
}

val replay_to_js(const Replay& result) {
  return object({{"start", to_js(result.start)},
                 {"finish", to_js(result.finish)},
                 {"lane", to_js(result.lane)},
                 {"repeat", to_js(result.repeat)},
                 {"memoryBefore", to_js(result.memory_before)},
                 {"memoryDuring", to_js(result.memory_during)},
                 {"memoryAfter", to_js(result.memory_after)},
                 {"memoryLeft", to_js(result.memory_left)},
                 {"finishOrder", to_js(result.finish_order)},
                 {"time", to_js(result.time)},
                 {"peak", to_js(result.peak)},
                 {"peakRun", to_js(result.peak_run)},
                 {"violation", result.violation ? violation_to_js(*result.violation) : val()}});
}

val replay_plan(Request& request) {
  return replay_to_js(replay(to_problem(request), to_plan(request.args["plan"])));
}

val lifetimes_call(Request& request) {
  const Problem problem = to_problem(request);
  const Lifetimes lives = lifetimes(problem, to_plan(request.args["plan"]));
  const std::vector<Copy>& copies = lives.copies;
  std::vector<Bytes> bytes;
  bytes.reserve(copies.size());
  for (const Copy& copy : copies) bytes.push_back(problem.graph.result_bytes(copy.result));
  val result = replay_to_js(lives.replay);
  result.set("copies", object({{"begin", to_js(lives.copy_begin)},
                               {"run", column_of<RunIndex>(copies, &Copy::run)},
                               {"result", column_of<ResultIndex>(copies, &Copy::result)},
                               {"bytes", to_js(bytes)},
                               {"kind", column_of<std::int32_t>(copies, &Copy::kind)},
                               {"shares", column_of<CopyIndex>(copies, &Copy::shares)},
                               {"freedBy", column_of<RunIndex>(copies, &Copy::freed_by)}}));
  const Events events = events_of(lives);
  result.set("events", object({{"start", to_js(events.start)},
                               {"finish", to_js(events.finish)},
                               {"nextRun", to_js(events.next_run)},
                               {"counted", to_js(events.counted)},
                               {"memory", to_js(events.memory)},
                               {"level", to_js(events.level)}}));
  result.set("read", to_js(lives.read));
  result.set("readBegin", to_js(lives.read_begin));
  return result;
}

val row_to_js(const BreakdownRow& row) {
  return object({{"name", to_js(row.name)},
                 {"parent", to_js(row.parent)},
                 {"pieces", to_js(row.pieces)},
                 {"operators", to_js(row.operators)},
                 {"recomputedOperators", to_js(row.recomputed_operators)},
                 {"recomputations", to_js(row.recomputations)},
                 {"kept", to_js(row.kept)},
                 {"saved", to_js(row.saved)},
                 {"baseTime", to_js(row.base_time)},
                 {"paidTime", to_js(row.paid_time)}});
}

val breakdown_call(Request& request) {
  const Breakdown result = breakdown(to_problem(request), to_plan(request.args["plan"]));
  return object({{"run", to_js(result.run)},
                 {"total", row_to_js(result.total)},
                 {"modules", array(result.modules, row_to_js)},
                 {"kinds", array(result.kinds, row_to_js)},
                 {"split", to_js(result.split)}});
}

MemoryFloor floor_at(const Problem& problem, const Arg& place) {
  if (place["ops"]) return memory_floor(problem, to_plan(place));
  const Graph& graph = problem.graph;
  const std::vector<ResultIndex> held = place["held"].indices();
  for (const ResultIndex result : held) {
    if (result < 0 || result >= graph.result_count()) place["held"].refuse("results of the graph");
  }
  std::optional<OpIndex> op;
  if (place["op"]) op = place["op"].integer(0, graph.size() - 1);
  return memory_floor(graph, op, held);
}

val memory_floor_call(Request& request) {
  const auto [op, module, tensors] = floor_at(to_problem(request), request.args["place"]);
  return object({{"op", to_js(op)}, {"module", to_js(module)}, {"tensors", to_js(tensors)}});
}

val baseline(Request& request) {
  const Problem problem = to_problem(request);
  const Plan plan{.ops = required_ops(problem)};
  const Replay result = replay(problem, plan);
  return object({{"plan", to_js(plan)},
                 {"time", to_js(result.time)},
                 {"peak", to_js(result.peak)},
                 {"fileOrderPeak", to_js(file_order_peak(problem.graph, problem.rule))}});
}

}  // namespace

EMSCRIPTEN_BINDINGS(plan) {
  export_call("replay", replay_plan);
  export_call("lifetimes", lifetimes_call);
  export_call("breakdown", breakdown_call);
  export_call("memoryFloor", memory_floor_call);
  export_call("baseline", baseline);
}

}  // namespace remat::wasm
