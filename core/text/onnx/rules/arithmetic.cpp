// Elementwise operators and reductions.
#include <algorithm>
#include <cmath>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

using Binary = double (*)(double, double);

Dims common_dims(const Call& call) {
  Dims dims = call.dims(0);
  bool at_most = call.in(0).at_most;
  for (std::size_t i = 1; i < call.input_count(); ++i) {
    Dims other = call.dims(i);
    at_most = at_most || call.in(i).at_most;
    // Sizes that are equal in every run may have different bounds.
    for (auto a = dims.rbegin(), b = other.rbegin(); at_most && a != dims.rend() && b != other.rend();
         ++a, ++b)
      *a = *b = std::max(*a, *b);
    dims = broadcast(dims, other);
  }
  return dims;
}

void broadcasting(Call& call) {
  call.give(common_dims(call));
}

void combine(Call& call, Binary operation, Type type) {
  call.give(common_dims(call), type);
  call.fold([&](const Dims& index) {
    double value = element_at(call.in(0), index);
    for (std::size_t i = 1; i < call.input_count(); ++i)
      value = operation(value, element_at(call.in(i), index));
    return value;
  });
}

template <Binary operation>
void arithmetic(Call& call) {
  combine(call, operation, call.in(0).type);
}

template <Binary operation>
void comparison(Call& call) {
  combine(call, operation, Type::kBool);
}

void transform(Call& call, double (*operation)(double)) {
  call.give(call.dims(0));
  call.fold([&](const Dims& index) { return operation(element_at(call.in(0), index)); });
}

template <double (*operation)(double)>
void unary(Call& call) {
  transform(call, operation);
}

// clang-format off
double sum(double a, double b) { return a + b; }
double difference(double a, double b) { return a - b; }
double multiple(double a, double b) { return a * b; }
double quotient(double a, double b) { return a / b; }
double least(double a, double b) { return std::min(a, b); }
double greatest(double a, double b) { return std::max(a, b); }
double equal(double a, double b) { return a == b ? 1 : 0; }
double unequal(double a, double b) { return a != b ? 1 : 0; }
double less(double a, double b) { return a < b ? 1 : 0; }
double greater(double a, double b) { return a > b ? 1 : 0; }
double at_most(double a, double b) { return a <= b ? 1 : 0; }
double at_least(double a, double b) { return a >= b ? 1 : 0; }
double truncated_remainder(double a, double b) { return a - (b * std::trunc(a / b)); }
double floored_remainder(double a, double b) { return a - (b * std::floor(a / b)); }
double negative(double a) { return -a; }
double magnitude(double a) { return std::abs(a); }
double sign(double a) { return greater(a, 0) - less(a, 0); }
double rounded_down(double a) { return std::floor(a); }
double rounded_up(double a) { return std::ceil(a); }
double rounded(double a) { return std::nearbyint(a); }
double root(double a) { return std::sqrt(a); }
double reciprocal(double a) { return 1 / a; }
double rectified(double a) { return std::max(a, 0.0); }
double opposite(double a) { return equal(a, 0); }
// clang-format on

void modulo(Call& call) {
  combine(call, call.integer("fmod", 0) == 0 ? floored_remainder : truncated_remainder, call.in(0).type);
}

/// Only powers that round alike on every machine are folded.
void power(Call& call) {
  static constexpr double kMaxExponent = 64;
  const auto is_exact = [](double y) {
    return y == 0.5 || (y == std::floor(y) && y >= 0 && y <= kMaxExponent);
  };
  if (!call.in(1).values || !std::ranges::all_of(call.values(1), is_exact)) return broadcasting(call);
  const Binary raised = [](double x, double y) {
    double result = 1;
    for (std::int64_t i = saturated(std::min(y, kMaxExponent)); i > 0; --i) result *= x;
    return y == 0.5 ? std::sqrt(x) : result;
  };
  combine(call, raised, call.in(0).type);
}

void clip(Call& call) {
  call.give(call.dims(0));
  call.fold([&](const Dims& index) {
    double value = element_at(call.in(0), index);
    if (const Attribute* low = call.attribute("min")) value = greatest(value, low->reals.at(0));
    if (call.has(1)) value = greatest(value, call.values(1).at(0));
    if (const Attribute* high = call.attribute("max")) value = least(value, high->reals.at(0));
    return call.has(2) ? least(value, call.values(2).at(0)) : value;
  });
}

void where(Call& call) {
  call.give(common_dims(call), call.in(1).type);
  call.fold([&](const Dims& index) {
    return element_at(call.in(element_at(call.in(0), index) != 0 ? 1 : 2), index);
  });
}

void cast(Call& call) {
  call.give(call.dims(0), call.type() == "Cast" ? to_type(call.integer("to")) : call.in(1).type);
  call.keep_values();
}

void reinterpret(Call& call) {
  call.give(call.dims(0), to_type(call.integer("to")));
}

void predicate(Call& call) {
  call.give(call.dims(0), Type::kBool);
}

void quantize(Call& call) {
  call.give(call.dims(0), call.has(2) ? call.in(2).type : call.type_in("output_dtype", Type::kUint8));
}

void dequantize(Call& call) {
  call.give(call.dims(0), call.type_in("output_dtype", call.in(1).type));
}

void quantize_dynamically(Call& call) {
  call.give(call.dims(0), Type::kUint8);
  call.give({}, Type::kFloat);
  call.give({}, Type::kUint8);
}

void give_reduced(Call& call, const Dims& axes, Type type) {
  const Dims& input = call.dims(0);
  std::vector<bool> reduced(input.size(), axes.empty() && call.integer("noop_with_empty_axes", 0) == 0);
  for (const std::int64_t axis : axes) reduced[axis_of(axis, input.size())] = true;
  Dims dims;
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    if (!reduced[axis] || call.integer("keepdims", 1) != 0) dims.push_back(reduced[axis] ? 1 : input[axis]);
  }
  call.give(dims, type);
}

void reduce(Call& call) {
  give_reduced(call, call.operand("axes", 1).value_or(Dims{}), call.in(0).type);
}

/// Shapes are only ever reduced to one number.
template <Binary operation>
void reduce_and_fold(Call& call) {
  reduce(call);
  if (call.outputs[0].elements() != 1 || call.in(0).elements() == 0) return;
  call.fold([&](const Dims&) {
    const std::vector<double>& values = call.values(0);
    double result = values[0];
    for (std::size_t i = 1; i < values.size(); ++i) result = operation(result, values[i]);
    return result;
  });
}

void find_extreme(Call& call) {
  give_reduced(call, {call.integer("axis", 0)}, Type::kInt64);
}

constexpr Kind kEach = Kind::kElementwise;

constexpr Rule kArithmeticRules[] = {
    {"Add Sum", kEach, arithmetic<sum>, "=*"},
    {"Sub", kEach, arithmetic<difference>, "=,"},
    {"Mul", kEach, arithmetic<multiple>, "1,0"},
    {"Div", kEach, arithmetic<quotient>, "1,01"},
    {"Min", kEach, arithmetic<least>, "01*"},
    {"Max", kEach, arithmetic<greatest>, "01*"},
    {"Mean", kEach, broadcasting, "*"},
    {"Mod", kEach, modulo, "="},
    {"Pow", kEach, power, "01"},
    {"PRelu", kEach, broadcasting, "01,w0"},
    {"BitShift BitwiseAnd BitwiseOr BitwiseXor", kEach, broadcasting, "-"},
    {"Equal", kEach, comparison<equal>, "-"},
    {"Less", kEach, comparison<less>, "-"},
    {"Greater", kEach, comparison<greater>, "-"},
    {"LessOrEqual", kEach, comparison<at_most>, "-"},
    {"GreaterOrEqual", kEach, comparison<at_least>, "-"},
    {"And", kEach, comparison<least>, "-"},
    {"Or", kEach, comparison<greatest>, "-"},
    {"Xor", kEach, comparison<unequal>, "-"},
    {"Not", kEach, unary<opposite>, "-"},
    {"IsNaN IsInf", kEach, predicate, "-"},
    {"Neg", kEach, unary<negative>, ""},
    {"Abs", kEach, unary<magnitude>, "0"},
    {"Sign", kEach, unary<sign>, "="},
    {"Floor", kEach, unary<rounded_down>, "="},
    {"Ceil", kEach, unary<rounded_up>, "="},
    {"Round", kEach, unary<rounded>, "="},
    {"Sqrt", kEach, unary<root>, "y"},
    {"Reciprocal", kEach, unary<reciprocal>, "y"},
    {"Relu", kEach, unary<rectified>, "y"},
    {"Exp Sigmoid Tanh Tan", kEach, like_first, "y"},
    {"Acos Acosh Asin Asinh Atan Atanh Celu Cos Cosh Elu Erf Gelu HardSigmoid HardSwish LeakyRelu Log Mish "
     "Selu Shrink Sin Sinh Softplus Softsign Swish ThresholdedRelu",
     kEach, like_first, "0"},
    {"Affine ImageScaler Scale", kEach, like_first, ""},
    {"ParametricSoftplus ScaledTanh", kEach, like_first, "0"},
    {"BitCast", kEach, reinterpret, "-"},
    {"BitwiseNot", kEach, like_first, "-"},
    {"Clip", kEach, clip, "0"},
    {"Where", kEach, where, "-,0,0"},
    {"Cast CastLike", kEach, cast, ""},
    {"QuantizeLinear", Kind::kKernel, quantize, "0"},
    {"DequantizeLinear", Kind::kUnpacking, dequantize, "="},
    {"DynamicQuantizeLinear", Kind::kKernel, quantize_dynamically, "-"},
    {"ReduceSum", Kind::kKernel, reduce_and_fold<sum>, ""},
    {"ReduceProd", Kind::kKernel, reduce_and_fold<multiple>, "0y"},
    {"ReduceMin", Kind::kKernel, reduce_and_fold<least>, "0y"},
    {"ReduceMax", Kind::kKernel, reduce_and_fold<greatest>, "0y"},
    {"ReduceMean", Kind::kKernel, reduce, ""},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceSumSquare", Kind::kKernel, reduce, "0y"},
    {"ArgMax ArgMin", Kind::kKernel, find_extreme, "-"},
    {"CumSum CumProd", Kind::kKernel, like_first, ""},
};

}  // namespace

std::span<const Rule> arithmetic_rules() {
  return kArithmeticRules;
}

}  // namespace remat::onnx
