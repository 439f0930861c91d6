// Operators that make a tensor from attributes, shapes or chance.
#include <algorithm>
#include <cmath>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

void give_integers(Call& call, Dims dims, const Dims& values) {
  call.give(std::move(dims), Type::kInt64).values.emplace(values.begin(), values.end());
}

void constant(Call& call) {
  for (const char* name : {"value", "sparse_value"}) {
    const Attribute* value = call.attribute(name);
    if (value != nullptr && value->tensor) return call.outputs.push_back(*value->tensor);
  }
  if (call.attribute("value_int") != nullptr) return give_integers(call, {}, {call.integer("value_int")});
  if (const Attribute* value = call.attribute("value_ints"))
    return give_integers(call, {std::ssize(value->integers)}, value->integers);
  if (const Attribute* value = call.attribute("value_float")) {
    call.give({}, Type::kFloat).values = {value->reals.empty() ? 0 : value->reals[0]};
  } else if (const Attribute* values = call.attribute("value_floats")) {
    call.give({std::ssize(values->reals)}, Type::kFloat).values = values->reals;
  } else {
    call.give({}, Type::kUndefined);
  }
}

void constant_of_shape(Call& call) {
  const Attribute* given = call.attribute("value");
  const Tensor zero{Type::kFloat, {}, std::vector<double>{0}};
  const Tensor& value = given != nullptr && given->tensor ? *given->tensor : zero;
  call.output_type = value.type;
  call.give(call.integers(0), value.type);
  if (value.values) call.fold([&](const Dims&) { return value.values->at(0); });
}

void shape(Call& call) {
  const std::int64_t rank = std::ssize(call.dims(0));
  const auto position = [&](std::int64_t axis) {
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = position(call.integer("start", 0));
  const Dims dims = part(call.dims(0), start, std::max(start, position(call.integer("end", rank))));
  give_integers(call, {std::ssize(dims)}, dims);
}

void size(Call& call) {
  give_integers(call, {}, {call.in(0).elements()});
}

void sequence_length(Call& call) {
  require(call.in(0).items.has_value(), "its input is not a sequence");
  give_integers(call, {}, {std::ssize(*call.in(0).items)});
}

void range(Call& call) {
  const double start = call.values(0).at(0);
  const double delta = call.values(2).at(0);
  require(delta != 0, "its step is zero");
  call.give({std::max<std::int64_t>(saturated(std::ceil((call.values(1).at(0) - start) / delta)), 0)});
  call.fold([&](const Dims& index) { return start + (static_cast<double>(index[0]) * delta); });
}

void one_hot(Call& call) {
  call.output_type = call.in(2).type;
  Dims dims = call.dims(0);
  const std::size_t axis = axis_of(call.integer("axis", -1), dims.size() + 1);
  dims.insert(dims.begin() + axis, call.integers(1).at(0));
  call.give(dims, call.in(2).type);
}

void like_first_retyped(Call& call) {
  call.give(call.dims(0), call.type_in("dtype", call.in(0).type));
}

void random(Call& call) {
  call.give(call.list("shape"), call.type_in("dtype", Type::kFloat));
}

void multinomial(Call& call) {
  call.give({call.dims(0).at(0), call.integer("sample_size", 1)}, call.type_in("dtype", Type::kInt32));
}

void window(Call& call) {
  call.output_type = call.type_in("output_datatype", Type::kFloat);
  call.give({call.integers(0).at(0)}, call.output_type);
}

void mel_weights(Call& call) {
  call.output_type = call.type_in("output_datatype", Type::kFloat);
  call.give({(call.integers(1).at(0) / 2) + 1, call.integers(0).at(0)}, call.output_type);
}

/// An optional input of the model may be there or not.
void has_element(Call& call) {
  Tensor& answer = call.give({}, Type::kBool);
  if (!call.has(0)) answer.values = {0};
}

constexpr Rule kCreationRules[] = {
    {"Constant", Kind::kKernel, constant, "-"},
    {"ConstantOfShape", Kind::kKernel, constant_of_shape, "-"},
    {"Shape", Kind::kShape, shape, "-"},
    {"Size", Kind::kShape, size, "-"},
    {"SequenceLength", Kind::kShape, sequence_length, "-"},
    {"Range", Kind::kKernel, range, "-"},
    {"OneHot", Kind::kKernel, one_hot, "-"},
    {"EyeLike", Kind::kKernel, like_first_retyped, "-"},
    {"BlackmanWindow HammingWindow HannWindow", Kind::kKernel, window, "-"},
    {"MelWeightMatrix", Kind::kKernel, mel_weights, "-"},
    {"OptionalHasElement", Kind::kShape, has_element, "-"},
    {"RandomNormal RandomUniform", Kind::kRandom, random, "-"},
    {"Bernoulli RandomNormalLike RandomUniformLike", Kind::kRandom, like_first_retyped, "-"},
    {"Multinomial", Kind::kRandom, multinomial, "-"},
};

}  // namespace

std::span<const Rule> creation_rules() {
  return kCreationRules;
}

}  // namespace remat::onnx
