#include "generate/tape.hpp"

#include <algorithm>
#include <utility>

namespace remat::generate {
namespace {

constexpr Bytes kElementBytes = 4;
constexpr Time kLaunchTime = 5;
constexpr std::int64_t kFlopsPerTimeUnit = 15'000'000;
constexpr std::int64_t kElementsMovedPerTimeUnit = 150'000;
constexpr std::int32_t kNoisePercent = 8;

}  // namespace

std::int64_t Dims::elements() const {
  std::int64_t items = 1;
  for (const std::int64_t side : sides) items *= std::max<std::int64_t>(side, 1);
  return type == Type::kMask ? items / kElementBytes : items;
}

std::string Dims::text() const {
  std::string text = type == Type::kFloat ? "f32[" : (type == Type::kIndex ? "i32[" : "u8[");
  for (const std::int64_t side : sides) {
    if (side > 0) text.append(text.ends_with('[') ? "" : ",").append(std::to_string(side));
  }
  return text + ']';
}

void Tape::enter(std::string scope) {
  scope_ = static_cast<std::int32_t>(scopes_.size());
  scopes_.push_back(std::move(scope));
}

Weight Tape::weight(Dims dims) {
  weights_.push_back({dims});
  return {static_cast<std::int32_t>(weights_.size() - 1)};
}

OpId Tape::emit(std::string_view name, std::string_view suffix, const std::vector<OpId>& inputs, Dims dims,
                std::int64_t flops, std::int64_t scratch) {
  std::int64_t moved = dims.elements();
  for (const OpId input : inputs) moved += op_dims_[input].elements();
  const Time ideal = kLaunchTime + std::max(flops / kFlopsPerTimeUnit, moved / kElementsMovedPerTimeUnit);
  Operator op{.name = std::string(name).append(suffix) + "-" + std::to_string(op_dims_.size()),
              .inputs = {inputs.begin(), inputs.end()},
              .run_mem = scratch * kElementBytes,
              .output_mem = dims.elements() * kElementBytes,
              .time_cost = ideal * (100 + random_.between(-kNoisePercent, kNoisePercent)) / 100,
              .scope = scopes_[scope_],
              .shapes = {dims.text()}};
  op_dims_.push_back(dims);
  return listing_.add(std::move(op));
}

Tensor Tape::apply(Layer layer) {
  const auto tensor = static_cast<Tensor>(entries_.size());
  bool needs_gradient = layer.weight.has_value();
  std::vector<OpId> inputs;
  for (const Tensor input : layer.inputs) {
    inputs.push_back(entries_[input].op);
    needs_gradient = needs_gradient || entries_[input].needs_gradient;
  }
  if (layer.weight && weights_[layer.weight->index].first_use < 0) {
    weights_[layer.weight->index].first_use = tensor;
  }
  const OpId op = emit(layer.name, "", inputs, layer.dims, layer.flops, layer.scratch);
  entries_.push_back({std::move(layer), op, scope_, needs_gradient});
  return tensor;
}

Tensor Tape::detach(Tensor tensor) {
  entries_.push_back({{.dims = dims(tensor)}, entries_[tensor].op});
  return static_cast<Tensor>(entries_.size() - 1);
}

Tensor Tape::map(std::string_view name, std::vector<Tensor> inputs, Saves saves) {
  const Dims size = dims(inputs.front());
  return apply({name, std::move(inputs), size, saves});
}

Tensor Tape::concat(std::vector<Tensor> inputs) {
  Dims size = dims(inputs.front());
  size.sides[1] = 0;
  for (const Tensor input : inputs) size.sides[1] += dims(input).sides[1];
  return apply({"Concat", std::move(inputs), size});
}

Tensor Tape::linear(std::string_view name, Tensor x, Dims dims, std::int64_t fan_in,
                    std::optional<Weight> weight, std::int64_t scratch) {
  return apply({name, {x}, dims, Saves::kNothing, 2 * dims.elements() * fan_in, weight, scratch});
}

Tensor Tape::normalize(std::string_view name, Tensor x, std::optional<Weight> weight) {
  return apply({name, {x}, dims(x), Saves::kInputs, 0, weight});
}

void Tape::accumulate(OpId& total, OpId part) {
  total = total == kNone ? part : emit("AddN", "", {total, part}, op_dims_[part]);
}

void Tape::differentiate_weight(Tensor tensor, Weight weight) {
  const Entry& entry = entries_[tensor];
  const Layer& layer = entry.layer;
  Parameters& parameters = weights_[weight.index];
  std::vector<OpId> reads = {entry.gradient};
  for (const Tensor input : layer.inputs) reads.push_back(entries_[input].op);
  accumulate(parameters.gradient,
             emit(layer.name, "WeightGrad", reads, parameters.dims, layer.flops, layer.scratch));
  if (parameters.first_use == tensor) updates_.push_back(emit("Update", "", {parameters.gradient}, {}));
}

void Tape::differentiate(Tensor tensor) {
  const Entry& entry = entries_[tensor];
  const Layer& layer = entry.layer;
  scope_ = entry.scope;
  for (const Tensor input : layer.inputs) {
    if (!entries_[input].needs_gradient) continue;
    std::vector<OpId> reads = {entry.gradient};
    if (layer.saves == Saves::kOutput) reads.push_back(entry.op);
    for (const Tensor other : layer.inputs) {
      if (layer.saves == Saves::kInputs || (layer.saves == Saves::kOtherInputs && other != input)) {
        reads.push_back(entries_[other].op);
      }
    }
    accumulate(entries_[input].gradient,
               layer.saves == Saves::kPassesThrough
                   ? entry.gradient
                   : emit(layer.name, "Grad", reads, dims(input), layer.flops, layer.scratch));
  }
  if (layer.weight) differentiate_weight(tensor, *layer.weight);
}

Problem Tape::train(Tensor loss) {
  entries_[loss].gradient = emit("OnesLike", "", {entries_[loss].op}, {});
  for (Tensor tensor = loss; tensor >= 0; --tensor) {
    if (entries_[tensor].gradient != kNone) differentiate(tensor);
  }
  entries_ = {};
  listing_.add("Return", updates_, 0, 0, 0);
  return listing_.finish_with_share(50);
}

}  // namespace remat::generate
