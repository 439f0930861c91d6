#include "remat/graph.hpp"

#include <algorithm>
#include <utility>

#include "graph/graph_data.hpp"

namespace remat {
namespace {

std::optional<ResultIndex> if_any(ResultIndex result) {
  return result == detail::kNoResult ? std::nullopt : std::optional(result);
}

}  // namespace

const BufferMarks& detail::GraphData::marks(OpIndex op) const {
  static const BufferMarks none;
  const auto found = table.marks.find(position[op]);
  return found == table.marks.end() ? none : found->second;
}

std::optional<std::int32_t> detail::OperatorTable::find(OpId id) const {
  if (by_id.empty()) {
    if (id < 0 || std::cmp_greater_equal(id, ids.size())) return std::nullopt;
    return static_cast<std::int32_t>(id);
  }
  const auto found = std::partition_point(by_id.begin(), by_id.end(), [&](auto p) { return ids[p] < id; });
  if (found == by_id.end() || ids[*found] != id) return std::nullopt;
  return *found;
}

Graph::Graph() : data_(std::make_shared<detail::GraphData>()) {}
Graph::Graph(std::shared_ptr<const detail::GraphData> data)
    : data_(std::move(data)), plain_(!data_->results) {}

OpIndex Graph::size() const {
  return data_->inputs.size();
}
OpId Graph::id(OpIndex op) const {
  return data_->table.ids[data_->position[op]];
}
std::string_view Graph::name(OpIndex op) const {
  return data_->table.name(data_->position[op]);
}
std::span<const OpIndex> Graph::inputs(OpIndex op) const {
  return data_->inputs[op];
}
std::span<const OpIndex> Graph::readers(OpIndex op) const {
  return data_->readers[op];
}
Bytes Graph::run_mem(OpIndex op) const {
  return data_->costs[op].run_mem;
}
Bytes Graph::output_mem(OpIndex op) const {
  return data_->costs[op].output_mem;
}
Time Graph::time_cost(OpIndex op) const {
  return data_->costs[op].time_cost;
}
bool Graph::once(OpIndex op) const {
  return data_->costs[op].once;
}
const BufferMarks& Graph::marks(OpIndex op) const {
  return data_->marks(op);
}
std::string_view Graph::alias(OpIndex op) const {
  return detail::text_of(data_->table.aliases[data_->position[op]]);
}
std::string_view Graph::scope(OpIndex op) const {
  return detail::text_of(data_->table.scopes[data_->position[op]]);
}
std::span<const std::int32_t> Graph::weights(OpIndex op) const {
  return data_->table.weights[data_->position[op]];
}

Operator Graph::describe(OpIndex op) const {
  Operator described{.id = id(op),
                     .name = std::string(name(op)),
                     .run_mem = run_mem(op),
                     .output_mem = output_mem(op),
                     .time_cost = time_cost(op),
                     .once = once(op),
                     .marks = marks(op),
                     .scope = std::string(scope(op)),
                     .alias = std::string(alias(op)),
                     .weights = {weights(op).begin(), weights(op).end()}};
  for (const ResultIndex input : plain_ ? inputs(op) : data_->results->inputs[op]) {
    described.inputs.push_back(reference(input));
  }
  const auto own = results(op);
  const bool has_shapes =
      std::ranges::any_of(own, [&](ResultIndex result) { return !shape(result).empty(); });
  for (const ResultIndex result : own) {
    if (own.size() > 1) described.results.push_back(result_size(result));
    if (has_shapes) described.shapes.emplace_back(shape(result));
  }
  return described;
}

ResultIndex Graph::result_count() const {
  return first_result(size());
}
ResultIndex Graph::first_result(OpIndex op) const {
  return plain_ ? op : data_->results->begin[op];
}
std::span<const ResultIndex> Graph::reads(OpIndex op) const {
  return plain_ ? data_->inputs[op] : data_->results->reads[op];
}
std::optional<ResultIndex> Graph::view_of(OpIndex op) const {
  return plain_ ? std::nullopt : if_any(data_->results->sharing[op].view_of);
}
std::optional<ResultIndex> Graph::inplace_of(OpIndex op) const {
  return plain_ ? std::nullopt : if_any(data_->results->sharing[op].inplace_of);
}
OpIndex Graph::producer(ResultIndex result) const {
  return plain_ ? result : data_->results->results[result].producer;
}
std::span<const OpIndex> Graph::result_readers(ResultIndex result) const {
  return plain_ ? data_->readers[result] : data_->results->readers[result];
}
Bytes Graph::result_size(ResultIndex result) const {
  return plain_ ? data_->costs[result].output_mem : data_->results->results[result].size;
}
Bytes Graph::result_bytes(ResultIndex result) const {
  return plain_ ? data_->costs[result].output_mem : data_->results->results[result].bytes;
}
ResultIndex Graph::base(ResultIndex result) const {
  return plain_ ? result : data_->results->results[result].base;
}
bool Graph::is_kept(ResultIndex result) const {
  return !plain_ && data_->results->results[result].kept;
}
std::string_view Graph::shape(ResultIndex result) const {
  return detail::text_of(data_->shapes[result]);
}
ResultRef Graph::reference(ResultIndex result) const {
  const OpIndex op = producer(result);
  return {id(op), result - first_result(op)};
}

std::span<const ResultIndex> Graph::outputs() const {
  if (plain_) return {};
  return data_->results->outputs;
}
Bytes Graph::resident() const {
  return data_->traits.resident;
}
TimeScale Graph::time_scale() const {
  return data_->traits.time_scale;
}
const GraphTraits& Graph::traits() const {
  return data_->traits;
}

std::optional<OpIndex> Graph::find_id(OpId id) const {
  const auto position = data_->table.find(id);
  if (!position) return std::nullopt;
  return data_->index[*position];
}

std::optional<OpIndex> Graph::find_name(std::string_view name) const {
  for (std::int32_t position = size() - 1; position >= 0; --position) {
    if (data_->table.name(position) == name) return data_->index[position];
  }
  return std::nullopt;
}

std::optional<ResultIndex> Graph::find_result(ResultRef reference) const {
  const std::optional<OpIndex> op = find_id(reference.op);
  if (!op || reference.result < 0 || reference.result >= std::ssize(results(*op))) return std::nullopt;
  return first_result(*op) + reference.result;
}

}  // namespace remat
