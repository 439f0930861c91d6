#include "bridge/graph_columns.hpp"

#include <algorithm>

#include "bridge/values.hpp"
#include "job/message.hpp"
#include "remat/breakdown.hpp"
#include "remat/read.hpp"

namespace remat::wasm {
namespace {

template <typename Item, typename Get>
val column(const Graph& graph, std::int32_t count, Get get) {
  std::vector<Item> items(count);
  for (std::int32_t row = 0; row < count; ++row) items[row] = (graph.*get)(row);
  return to_js(items);
}

template <typename Item, typename Get>
val lists(const Graph& graph, std::int32_t count, Get get) {
  std::vector<Item> items;
  std::vector<std::int32_t> begin{0};
  for (std::int32_t row = 0; row < count; ++row) {
    const auto list = std::invoke(get, graph, row);
    items.insert(items.end(), list.begin(), list.end());
    begin.push_back(static_cast<std::int32_t>(items.size()));
  }
  return object({{"items", to_js(items)}, {"begin", to_js(begin)}});
}

using GetText = std::string_view (Graph::*)(std::int32_t) const;

/// Returns undefined if all the texts are empty.
val texts_if_any(const Graph& graph, std::int32_t count, GetText get) {
  for (std::int32_t row = 0; row < count; ++row) {
    if (!(graph.*get)(row).empty()) return lists<std::uint8_t>(graph, count, get);
  }
  return {};
}

class Texts {
 public:
  explicit Texts(const Arg& lists) {
    if (!lists) return;
    items_ = lists["items"].text();
    begin_ = lists["begin"].indices();
  }
  [[nodiscard]] bool any() const { return !begin_.empty(); }
  [[nodiscard]] std::string_view operator[](std::int32_t row) const {
    return any() ? std::string_view(items_).substr(begin_[row], begin_[row + 1] - begin_[row]) : "";
  }

 private:
  std::string items_;
  std::vector<std::int32_t> begin_;
};

/// Visits what the columns leave out of an operator.
template <typename Op, typename Visit>
void for_each_detail(Op& op, Visit visit) {
  auto& marks = op.marks;
  [&](auto&... parts) { (visit(parts), ...); }(op.inputs, op.results, marks.inplace, marks.identity,
                                               marks.ignores, marks.external, marks.device, op.weights);
}

template <typename Traits, typename Visit>
void for_each_trait(Traits& traits, Visit visit) {
  [&](auto&... parts) { (visit(parts), ...); }(traits.outputs, traits.resident, traits.time_scale,
                                               traits.memory_unit, traits.upper_bound, traits.weights,
                                               traits.estimated);
}

/// Packs the traits, the list of the operators that have details, and then the details of each.
Message pack_details(const Graph& graph) {
  const auto has_several = [&](OpIndex op) { return graph.results(op).size() > 1; };
  std::vector<OpIndex> detailed;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (graph.marks(op) != BufferMarks{} || !graph.weights(op).empty() ||
        (!graph.is_plain() && (has_several(op) || std::ranges::any_of(graph.inputs(op), has_several)))) {
      detailed.push_back(op);
    }
  }
  MessageWriter writer;
  for_each_trait(graph.traits(), [&](const auto& part) { writer.put(part); });
  writer.put(detailed);
  for (const OpIndex op : detailed) {
    const Operator described = graph.describe(op);
    for_each_detail(described, [&](const auto& part) { writer.put(part); });
  }
  return writer.take();
}

val results_of(const Graph& graph) {
  if (graph.is_plain()) return {};
  const ResultIndex count = graph.result_count();
  return object({{"begin", column<ResultIndex>(graph, graph.size() + 1, &Graph::first_result)},
                 {"producer", column<OpIndex>(graph, count, &Graph::producer)},
                 {"size", column<Bytes>(graph, count, &Graph::result_size)},
                 {"bytes", column<Bytes>(graph, count, &Graph::result_bytes)},
                 {"reads", lists<ResultIndex>(graph, graph.size(), &Graph::reads)}});
}

/// Each operator's kind is a part of its name: where that begins, and where it ends.
val kind_ranges(const Graph& graph) {
  std::vector<std::int32_t> ranges;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    const std::string_view name = graph.name(op);
    const std::string_view kind = operator_kind(name);
    ranges.push_back(static_cast<std::int32_t>(kind.data() - name.data()));
    ranges.push_back(ranges.back() + static_cast<std::int32_t>(kind.size()));
  }
  return to_js(ranges);
}

}  // namespace

val columns_of(const Graph& graph) {
  const OpIndex count = graph.size();
  const auto [unit, decimals] = graph.time_scale();
  return object({{"ids", column<OpId>(graph, count, &Graph::id)},
                 {"runMem", column<Bytes>(graph, count, &Graph::run_mem)},
                 {"outputMem", column<Bytes>(graph, count, &Graph::output_mem)},
                 {"timeCost", column<Time>(graph, count, &Graph::time_cost)},
                 {"once", column<std::uint8_t>(graph, count, &Graph::once)},
                 {"names", lists<std::uint8_t>(graph, count, &Graph::name)},
                 {"kinds", kind_ranges(graph)},
                 {"inputs", lists<OpIndex>(graph, count, &Graph::inputs)},
                 {"readers", lists<OpIndex>(graph, count, &Graph::readers)},
                 {"results", results_of(graph)},
                 {"scopes", texts_if_any(graph, count, &Graph::scope)},
                 {"aliases", texts_if_any(graph, count, &Graph::alias)},
                 {"shapes", texts_if_any(graph, graph.result_count(), &Graph::shape)},
                 {"outputs", to_js(graph.outputs())},
                 {"resident", to_js(graph.resident())},
                 {"memoryUnit", to_js(to_string(graph.traits().memory_unit))},
                 {"upperBound", to_js(graph.traits().upper_bound)},
                 {"estimated", to_js(graph.traits().estimated)},
                 {"timeUnit", unit == TimeUnit::kNone ? val() : to_js(to_string(unit))},
                 {"timeDecimals", to_js(decimals)},
                 {"details", to_js(pack_details(graph))}});
}

Graph graph_from_columns(const Arg& columns) {
  const auto ids = columns["ids"].integers();
  const auto run_mem = columns["runMem"].integers();
  const auto output_mem = columns["outputMem"].integers();
  const auto time_cost = columns["timeCost"].integers();
  const auto once = columns["once"].bytes();
  const Texts names(columns["names"]);
  const Texts scopes(columns["scopes"]);
  const Texts aliases(columns["aliases"]);
  const Texts shapes(columns["shapes"]);
  const auto inputs = columns["inputs"]["items"].indices();
  const auto input_begin = columns["inputs"]["begin"].indices();
  const Message packed = columns["details"].bytes();
  MessageReader details(packed);
  GraphTraits traits;
  std::vector<OpIndex> detailed;
  for_each_trait(traits, [&](auto& part) { details.get(part); });
  details.get(detailed);
  auto next_detailed = detailed.begin();

  GraphBuilder builder;
  Operator described;
  ResultIndex next_result = 0;
  for (OpIndex op = 0; op < static_cast<OpIndex>(ids.size()); ++op) {
    described.id = ids[op];
    described.name = names[op];
    described.scope = scopes[op];
    described.alias = aliases[op];
    described.inputs.clear();
    for (auto i = input_begin[op]; i < input_begin[op + 1]; ++i) described.inputs.push_back(ids[inputs[i]]);
    described.run_mem = run_mem[op];
    described.output_mem = output_mem[op];
    described.time_cost = time_cost[op];
    described.once = once[op] != 0;
    const bool has_details = next_detailed != detailed.end() && *next_detailed == op;
    if (has_details) for_each_detail(described, [&](auto& part) { details.get(part); });
    described.shapes.resize(shapes.any() ? std::max<std::size_t>(described.results.size(), 1) : 0);
    for (std::string& shape : described.shapes) shape = shapes[next_result++];
    builder.add(described);
    if (!has_details) continue;
    ++next_detailed;
    described = {};
  }
  return builder.build(traits);
}

}  // namespace remat::wasm
