// Writes the Trace Event Format, which Perfetto and chrome://tracing open.
#include <algorithm>

#include "remat/events.hpp"
#include "remat/figures.hpp"
#include "text/report/report.hpp"

namespace remat::report {
namespace {

class Trace {
 public:
  Trace(Writer& out, const PlanFacts& facts) : json_(out), facts_(facts), replay_(facts.replay) {}

  void write() {
    json_.object().key("traceEvents").array(JsonWriter::Layout::kLines);
    add_name(event("M"), "process_name", "Plan");
    const std::int32_t lanes = facts_.size() == 0 ? 0 : std::ranges::max(replay_.lane) + 1;
    for (std::int32_t lane = 0; lane < lanes; ++lane)
      add_name(event("M").member("tid", lane + 1), "thread_name",
               "Lane " + std::to_string(lane_number(lane)));
    if (facts_.problem.budget < kMaxValue) add_counter("Budget", 0, facts_.problem.budget);
    for_each_event(replay_, [&](RunIndex run) { start(run); }, [&](RunIndex run) { finish(run); });
    json_.end().end();
  }

 private:
  [[nodiscard]] JsonNumber microseconds(Time time) const {
    return {exact_microseconds(time, facts_.graph.time_scale())};
  }

  /// Opens an event, which the caller ends.
  JsonWriter& event(std::string_view phase) { return json_.object().member("ph", phase).member("pid", 1); }

  static void add_name(JsonWriter& metadata, std::string_view what, std::string_view name) {
    metadata.member("name", what).key("args").object().member("name", name).end().end();
  }

  void add_counter(std::string_view name, Time time, Bytes bytes) {
    event("C").member("name", name).member("ts", microseconds(time));
    json_.key("args").object().member(MemoryText(facts_.graph).unit(), bytes).end().end();
  }

  void start(RunIndex run) {
    const Graph& graph = facts_.graph;
    const OpIndex op = facts_.op(run);
    event("X")
        .member("tid", replay_.lane[run] + 1)
        .member("name", facts_.marked_name(run))
        .member("cat", replay_.repeat[run] > 0 ? "recomputation" : "run")
        .member("ts", microseconds(replay_.start[run]))
        .member("dur", microseconds(graph.time_cost(op)));
    json_.key("args").object().member("step", run + 1).member("id", graph.id(op));
    json_.member("memory", replay_.memory_during[run]);
    if (!graph.scope(op).empty()) json_.member("scope", graph.scope(op));
    json_.end().end();
    add_counter("Memory", replay_.start[run], replay_.memory_during[run]);
  }

  void finish(RunIndex run) {
    add_counter("Memory", facts_.end(run), replay_.memory_after[run]);
    if (const Bytes left = replay_.memory_left[run]; left < replay_.memory_after[run])
      add_counter("Memory", facts_.end(run), left);
  }

  JsonWriter json_;
  const PlanFacts& facts_;
  const Replay& replay_;
};

}  // namespace

void write_trace(Writer& out, const PlanFacts& facts) {
  Trace(out, facts).write();
}

}  // namespace remat::report
