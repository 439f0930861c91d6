#include "text/write/json_graph.hpp"

#include "text/report/report.hpp"

namespace remat::text {
namespace {

using report::JsonWriter;
using enum JsonWriter::Layout;

class JsonGraph {
 public:
  JsonGraph(report::Writer& out, const Graph& graph) : json_(out), graph_(graph) {}

  void write(const GraphFile& file, const std::optional<std::string>& output) {
    // What the challenge form can hold in whole times is version 1, which more programs read.
    const bool is_version_1 = check_writable(graph_, Format::kChallenge).empty() &&
                              graph_.time_scale().decimals == 0 && !graph_.counts_slots();
    json_.object(kLines).member("version", is_version_1 ? 1 : 2);
    if (file.budget) json_.member("budget", file.budget);
    if (output) json_.member("output", output);
    add_traits(graph_.traits());
    if (file.rule != MemoryRule::kAdditive) json_.member("rule", to_string(file.rule));
    if (file.require != Require::kOutput) json_.member("require", to_string(file.require));
    json_.key("operators").array(kLines);
    for (OpIndex op = 0; op < graph_.size(); ++op) add_operator(op);
    json_.end().end();
  }

 private:
  void add_reference(ResultRef result) { report::write_reference(json_, graph_, result, kSpaced); }

  void add_traits(const GraphTraits& traits) {
    if (!traits.outputs.empty()) {
      json_.key("outputs").array(kSpaced);
      for (const ResultRef output : traits.outputs) add_reference(output);
      json_.end();
    }
    if (traits.resident > 0) json_.member("resident", traits.resident);
    if (!traits.weights.empty()) add_list("weights", traits.weights);
    report::write_memory_meaning(json_, graph_);
    if (const TimeUnit unit = traits.time_scale.unit; unit != TimeUnit::kNone)
      json_.member("time_unit", to_string(unit));
  }

  template <typename Values>
  void add_list(std::string_view key, const Values& values) {
    json_.key(key).array(kSpaced);
    for (const auto& value : values) json_.value(value);
    json_.end();
  }

  void add_operator(OpIndex index) {
    const Operator op = graph_.describe(index);
    json_.object(kSpaced).member("id", op.id).member("name", op.name).key("inputs").array(kSpaced);
    for (const ResultRef input : op.inputs) add_reference(input);
    json_.end().member("run_mem", op.run_mem);
    if (graph_.results(index).size() == 1) {
      json_.member("output_mem", graph_.output_mem(index));
    } else {
      add_list("results", op.results);
    }
    json_.member("time_cost", report::json_time(op.time_cost, graph_));
    if (op.once) json_.member("once", true);
    add_marks(op.marks);
    if (!op.weights.empty()) add_list("weights", op.weights);
    if (!op.scope.empty()) json_.member("scope", op.scope);
    if (!op.shapes.empty()) add_list("shapes", op.shapes);
    json_.end();
  }

  void add_mark(std::string_view key, std::optional<ResultRef> input) {
    if (!input) return;
    json_.key(key);
    add_reference(*input);
  }

  void add_marks(const BufferMarks& marks) {
    add_mark("inplace", marks.inplace);
    add_mark("identity", marks.identity);
    if (!marks.ignores.empty()) {
      json_.key("ignores").array();
      for (const ResultRef ignored : marks.ignores) add_reference(ignored);
      json_.end();
    }
    if (marks.external) json_.member("external", true);
    if (marks.device != 0) json_.member("device", marks.device);
  }

  JsonWriter json_;
  const Graph& graph_;
};

}  // namespace

void write_json_graph(report::Writer& out, const GraphFile& file, const std::optional<std::string>& output) {
  JsonGraph(out, file.graph).write(file, output);
}

}  // namespace remat::text
