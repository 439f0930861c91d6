#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/graph_data.hpp"
#include "graph/result_table.hpp"
#include "graph/sort.hpp"
#include "remat/graph.hpp"

namespace remat {
namespace {

using detail::Costs;
using detail::GraphData;
using detail::OperatorTable;
using Kind = GraphFault::Kind;

constexpr std::size_t kMaxFaults = 100;
constexpr std::size_t kMaxCycleShown = 12;

std::string label(const OperatorTable& table, std::int32_t position) {
  return std::string(table.name(position)) + " (id " + std::to_string(table.ids[position]) + ")";
}

/// Writes a reference as a JSON graph does: `7`, or `[7, 1]`.
std::string written(ResultRef reference) {
  const std::string id = std::to_string(reference.op);
  return reference.result == 0 ? id : "[" + id + ", " + std::to_string(reference.result) + "]";
}

/// Returns the sum, or -1 if it or any size is out of range, so that one later check finds both.
Bytes total_of(std::span<const Bytes> sizes) {
  Bytes total = 0;
  for (const Bytes size : sizes) {
    if (size < 0 || size > kMaxValue - total) return -1;
    total += size;
  }
  return total;
}

class FaultList {
 public:
  explicit FaultList(const OperatorTable& table) : table_(table) {}

  void add(Kind kind, std::int32_t position, OpId id, const std::string& complaint) {
    if (faults_.size() < kMaxFaults) {
      faults_.push_back({kind, position, id, "operator " + label(table_, position) + " " + complaint});
    }
  }
  void throw_if_any() {
    if (faults_.empty()) return;
    sort_stably(faults_, [](auto& a, auto& b) { return a.position < b.position; });
    throw GraphError(std::move(faults_));
  }

 private:
  const OperatorTable& table_;
  std::vector<GraphFault> faults_;
};

void check_values(const OperatorTable& table, const std::vector<Costs>& costs, FaultList& faults) {
  const std::string limit = std::to_string(kMaxValue);
  Bytes memory = 0;
  Time time = 0;
  for (std::int32_t p = 0; std::cmp_less(p, costs.size()); ++p) {
    const auto [low, high] =
        std::minmax({table.ids[p], costs[p].run_mem, costs[p].output_mem, costs[p].time_cost});
    if (low < 0 || high > kMaxValue) {
      faults.add(Kind::kBadValue, p, 0, "has an id, size or time outside 0 to " + limit);
    } else if (memory <= kMaxValue && time <= kMaxValue) {
      memory += costs[p].run_mem + costs[p].output_mem;
      time += costs[p].time_cost;
      if (memory > kMaxValue) faults.add(Kind::kTotalTooLarge, p, 0, "takes the total memory past " + limit);
      if (time > kMaxValue) faults.add(Kind::kTotalTooLarge, p, 0, "takes the total time past " + limit);
    }
  }
}

void index_ids(OperatorTable& table, FaultList& faults) {
  const auto& ids = table.ids;
  OpId expected = 0;
  if (std::all_of(ids.begin(), ids.end(), [&](OpId id) { return id == expected++; })) return;
  auto& by_id = table.by_id;
  by_id.resize(ids.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  sort_stably(by_id, [&](auto a, auto b) { return ids[a] < ids[b]; });
  for (std::size_t i = 1; i < by_id.size(); ++i) {
    if (ids[by_id[i]] != ids[by_id[i - 1]]) continue;
    faults.add(Kind::kDuplicateId, by_id[i], ids[by_id[i]],
               "has the same id as " + std::string(table.name(by_id[i - 1])));
  }
}

void check_marks(const BufferMarks& marks, std::int32_t position, std::span<const ResultRef> given,
                 FaultList& faults) {
  std::vector<ResultRef> inputs(given.begin(), given.end());
  sort_stably(inputs);
  const auto expect_input = [&](const std::string& mark, ResultRef input) {
    if (std::binary_search(inputs.begin(), inputs.end(), input)) return;
    faults.add(Kind::kBadMark, position, input.op,
               "is marked " + mark + "=" + written(input) + ", which is not one of its inputs");
  };
  if (marks.inplace) expect_input("inplace", *marks.inplace);
  if (marks.identity) expect_input("identity", *marks.identity);
  for (const ResultRef ignored : marks.ignores) expect_input("ignores", ignored);
  if (marks.device < 0) faults.add(Kind::kBadValue, position, 0, "has a negative device");
}

/// `path` is a chain of operators, each reading the next, whose last reads its first.
[[noreturn]] void throw_cycle(const OperatorTable& table, std::span<const std::int32_t> path) {
  std::string text = "the graph has a cycle: " + label(table, path[0]);
  for (std::size_t shown = 1; shown < std::min(path.size(), kMaxCycleShown); ++shown) {
    text += " -> " + label(table, path[path.size() - shown]);
  }
  if (path.size() > kMaxCycleShown) text += " -> " + std::to_string(path.size() - kMaxCycleShown) + " more";
  throw GraphError({{Kind::kCycle, path[0], 0, text + " -> " + label(table, path[0])}});
}

/// Returns the file order: the order of adding, with each operator's missing inputs pulled in before it.
std::vector<std::int32_t> sort_topologically(const OperatorTable& table, const Adjacency& inputs) {
  constexpr std::int32_t kUnseen = -1;
  constexpr std::int32_t kPlaced = -2;
  std::vector<std::int32_t> next_input(inputs.size(), kUnseen);
  std::vector<std::int32_t> order;
  std::vector<std::int32_t> path;
  order.reserve(inputs.size());
  const auto enter = [&](std::int32_t p) {
    if (next_input[p] >= 0) throw_cycle(table, {std::find(path.begin(), path.end(), p), path.end()});
    if (next_input[p] == kPlaced) return;
    next_input[p] = 0;
    path.push_back(p);
  };
  for (std::int32_t root = 0; root < inputs.size(); ++root) {
    for (enter(root); !path.empty();) {
      const std::int32_t p = path.back();
      if (std::cmp_less(next_input[p], inputs[p].size())) {
        enter(inputs[p][next_input[p]++]);
      } else {
        next_input[p] = kPlaced;
        order.push_back(p);
        path.pop_back();
      }
    }
  }
  return order;
}

[[noreturn]] void refuse_traits(OpId id, const std::string& message) {
  throw GraphError({{Kind::kBadTraits, 0, id, message}});
}

void check_weights(const OperatorTable& table, const GraphTraits& traits) {
  if (const Bytes total = total_of(traits.weights); total < 0 || total > traits.resident)
    refuse_traits(0, "the weights are part of the resident bytes, and cannot be negative or more than those");
  FaultList faults(table);
  for (std::int32_t p = 0; p < std::ssize(table.ids); ++p) {
    for (const std::int32_t weight : table.weights[p]) {
      if (weight >= 0 && weight < std::ssize(traits.weights)) continue;
      faults.add(Kind::kBadValue, p, 0,
                 "reads weight " + std::to_string(weight) + ", but the graph lists " +
                     std::to_string(traits.weights.size()) + ", numbered from 0");
    }
  }
  faults.throw_if_any();
}

void check_traits(const GraphData& data, const GraphTraits& traits) {
  Bytes room = kMaxValue;
  for (const Costs& costs : data.costs) room -= costs.run_mem + costs.output_mem;
  if (traits.resident < 0) refuse_traits(0, "the resident bytes are negative");
  if (traits.resident > room) {
    refuse_traits(0, "the resident bytes take the total memory past " + std::to_string(kMaxValue));
  }
  if (const std::int32_t decimals = traits.time_scale.decimals;
      decimals < 0 || decimals > TimeScale::kMaxDecimals) {
    refuse_traits(0, "times may have from 0 to " + std::to_string(TimeScale::kMaxDecimals) + " decimals");
  }
}

/// Makes the table of results for plain operators, which need one only once the graph has outputs or
/// resident bytes.
detail::ResultTable single_results(const GraphData& data) {
  detail::ResultTableBuilder builder(data);
  std::vector<ResultRef> inputs;
  for (OpIndex op = 0; op < data.inputs.size(); ++op) {
    inputs.clear();
    for (const OpIndex input : data.inputs[op]) inputs.push_back(data.table.ids[data.position[input]]);
    builder.add({&data.costs[op].output_mem, 1}, inputs);
  }
  return std::move(builder).finish();
}

void keep(GraphData& data, ResultRef output) {
  const auto position = data.table.find(output.op);
  if (!position) {
    refuse_traits(output.op,
                  "the outputs include id " + std::to_string(output.op) + ", which no operator has");
  }
  detail::ResultTable& table = *data.results;
  const OpIndex op = data.index[*position];
  if (const ResultIndex count = table.begin[op + 1] - table.begin[op];
      output.result < 0 || output.result >= count) {
    refuse_traits(output.op, "the outputs include " + written(output) + ", but the last result of " +
                                 label(data.table, *position) + " is number " + std::to_string(count - 1));
  }
  const ResultIndex result = table.begin[op] + output.result;
  if (std::exchange(table.results[result].kept, true)) return;
  table.outputs.push_back(result);
  data.traits.outputs.push_back(output);
}

void set_traits(GraphData& data, const GraphTraits& traits) {
  check_traits(data, traits);
  check_weights(data.table, traits);
  data.traits = traits;
  data.traits.outputs.clear();
  const bool plain_operators = (!data.results || data.results->results.size() == data.costs.size()) &&
                               std::ranges::none_of(data.table.marks, [](auto& entry) {
                                 return detail::affects_memory(entry.second);
                               });
  if (plain_operators && traits.outputs.empty() && traits.resident == 0) return data.results.reset();
  if (!data.results) data.results = single_results(data);
  for (const ResultIndex old : std::exchange(data.results->outputs, {}))
    data.results->results[old].kept = false;
  for (const ResultRef output : traits.outputs) keep(data, output);
}

}  // namespace

Graph Graph::with(const GraphTraits& traits) const {
  auto data = std::make_shared<GraphData>(*data_);
  set_traits(*data, traits);
  return Graph(std::move(data));
}

GraphError::GraphError(std::vector<GraphFault> faults)
    : std::invalid_argument(faults.at(0).message), faults_(std::move(faults)) {}

struct GraphBuilder::Draft {
  OperatorTable table;
  std::vector<Costs> costs;
  std::vector<ResultRef> references;
  std::vector<std::size_t> input_begin{0};
  // These have rows only for the operators that need them.
  detail::SparseRows<Bytes> sizes;
  /// An operator's shapes lie end to end, and each ends where `shape_ends` says.
  detail::SparseRows<char> shapes;
  detail::SparseRows<std::size_t> shape_ends;
  bool has_storage_marks = false;

  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(costs.size()); }

  [[nodiscard]] std::span<const ResultRef> inputs_of(std::int32_t position) const {
    return {references.data() + input_begin[position], references.data() + input_begin[position + 1]};
  }
  [[nodiscard]] std::span<const Bytes> sizes_of(std::int32_t position) const {
    return sizes[position].empty() ? std::span(&costs[position].output_mem, 1) : sizes[position];
  }

  void check_results(FaultList& faults) const {
    for (std::int32_t p = 0; p < size(); ++p) {
      if (const std::size_t given = shape_ends[p].size(); given != 0 && given != sizes_of(p).size()) {
        faults.add(Kind::kBadValue, p, 0,
                   "needs as many shapes as results, " + std::to_string(sizes_of(p).size()) + ", but has " +
                       std::to_string(given));
      }
      for (const ResultRef input : inputs_of(p)) {
        if (input.result == 0) continue;
        const auto source = table.find(input.op);
        if (!source || (input.result > 0 && input.result < std::ssize(sizes_of(*source)))) continue;
        faults.add(Kind::kUnknownResult, p, input.op,
                   "reads " + written(input) + ", but the last result of " + label(table, *source) +
                       " is number " + std::to_string(sizes_of(*source).size() - 1));
      }
    }
  }

  /// Gives the graph its results and their shapes. The caller must have filled in its operators and edges.
  void add_results(GraphData& data) const {
    if (has_storage_marks || !sizes.empty()) {
      detail::ResultTableBuilder builder(data);
      for (const std::int32_t p : data.position) builder.add(sizes_of(p), inputs_of(p));
      data.results = std::move(builder).finish();
    }
    for (OpIndex op = 0; op < size() && !shapes.empty(); ++op) {
      const std::int32_t p = data.position[op];
      ResultIndex result = data.results ? data.results->begin[op] : op;
      std::size_t begin = 0;
      for (const std::size_t end : shape_ends[p]) {
        data.shapes.set(result++, shapes[p].subspan(begin, end - begin));
        begin = end;
      }
    }
  }

  /// Returns each operator's distinct inputs as positions, and reports those that no operator makes.
  [[nodiscard]] Adjacency resolve_inputs(FaultList& faults) const {
    Adjacency inputs;
    std::vector<std::int32_t> last_reader(costs.size(), -1);
    for (std::int32_t p = 0; p < size(); ++p) {
      for (const auto [id, result] : inputs_of(p)) {
        const auto input = table.find(id);
        if (!input) {
          faults.add(Kind::kUnknownInput, p, id,
                     "reads id " + std::to_string(id) + ", which no operator has");
        } else if (std::exchange(last_reader[*input], p) != p) {
          inputs.push(*input);
        }
      }
      inputs.end_row();
    }
    return inputs;
  }
};

GraphBuilder::GraphBuilder() : draft_(std::make_unique<Draft>()) {}
GraphBuilder::GraphBuilder(GraphBuilder&&) noexcept = default;
GraphBuilder& GraphBuilder::operator=(GraphBuilder&&) noexcept = default;
GraphBuilder::~GraphBuilder() = default;

void GraphBuilder::add(const Operator& op) {
  OperatorTable& table = draft_->table;
  const std::int32_t position = draft_->size();
  if (op.marks != BufferMarks{}) table.marks[position] = op.marks;
  draft_->has_storage_marks |= detail::affects_memory(op.marks);
  table.ids.push_back(op.id);
  table.names.set(position, op.name);
  table.scopes.set(position, op.scope);
  table.aliases.set(position, op.alias);
  if (!op.weights.empty()) table.weights.set(position, sorted_distinct(op.weights));
  const Bytes output_mem = op.results.empty() ? op.output_mem : total_of(op.results);
  draft_->costs.push_back({op.run_mem, output_mem, op.time_cost, op.once});
  if (op.results.size() > 1) draft_->sizes.set(position, op.results);
  std::string shapes;
  std::vector<std::size_t> shape_ends;
  shape_ends.reserve(op.shapes.size());
  for (const std::string& shape : op.shapes) shape_ends.push_back(shapes.append(shape).size());
  draft_->shapes.set(position, shapes);
  draft_->shape_ends.set(position, shape_ends);
  draft_->references.insert(draft_->references.end(), op.inputs.begin(), op.inputs.end());
  draft_->input_begin.push_back(draft_->references.size());
}

Graph GraphBuilder::build(const GraphTraits& traits) {
  const auto draft = std::exchange(draft_, std::make_unique<Draft>());
  FaultList faults(draft->table);
  check_values(draft->table, draft->costs, faults);
  index_ids(draft->table, faults);
  const Adjacency inputs = draft->resolve_inputs(faults);
  draft->check_results(faults);
  for (const auto& [p, marks] : draft->table.marks) check_marks(marks, p, draft->inputs_of(p), faults);
  faults.throw_if_any();

  auto data = std::make_shared<GraphData>();
  data->position = sort_topologically(draft->table, inputs);
  data->index.resize(inputs.size());
  data->costs.reserve(inputs.size());
  for (OpIndex op = 0; op < inputs.size(); ++op) {
    const std::int32_t p = data->position[op];
    data->index[p] = op;
    data->costs.push_back(draft->costs[p]);
    for (const std::int32_t input : inputs[p]) data->inputs.push(data->index[input]);
    data->inputs.end_row();
  }
  data->readers = data->inputs.reversed();
  data->table = std::move(draft->table);
  draft->add_results(*data);
  set_traits(*data, traits);
  return Graph(std::move(data));
}

}  // namespace remat
