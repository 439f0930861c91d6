// The operators that ONNX Runtime's quantisers write. Most inputs are followed by a scale and a zero point.
#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

void dequantized_product(Call& call) {
  give_product(call, call.dims(0), call.dims(1), call.in(2).type);
}

void wide_integer_product(Call& call) {
  const bool is_unsigned = call.in(0).type == Type::kUint16 && call.in(1).type == Type::kUint16;
  give_product(call, call.dims(0), call.dims(1), is_unsigned ? Type::kUint32 : Type::kInt32);
}

void packed_product(Call& call) {
  give_product(call, call.dims(0), {call.integer("K"), call.integer("N")}, call.in(0).type);
}

/// With no zero point for its result, that is real.
void quantized_general_product(Call& call) {
  give_general_product(call, call.dims(0), call.dims(3), call.has(8) ? call.in(8).type : Type::kFloat);
}

void quantized_arithmetic(Call& call) {
  call.give(broadcast(call.dims(0), call.dims(3)));
}

void quantized_where(Call& call) {
  call.give(broadcast(call.dims(0), broadcast(call.dims(1), call.dims(4))), call.in(1).type);
}

void quantized_concat(Call& call) {
  Dims dims = call.dims(2);
  const std::size_t axis = axis_of(call.integer("axis"), dims.size());
  for (std::size_t input = 5; input < call.input_count(); input += 3)
    dims[axis] = plus(dims[axis], call.dims(input).at(axis));
  call.give(dims, call.in(2).type);
}

/// Its weights are transposed.
void quantized_lstm(Call& call) {
  const Dims& weights = call.dims(1);
  give_recurrent(call, {weights.at(0), weights.at(2), weights.at(1)}, call.dims(2).at(1));
}

/// A table of bytes packs several values into each.
void packed_gather(Call& call) {
  const Dims& table = call.dims(0);
  Dims dims = gathered(table, call.dims(1), axis_of(call.integer("gather_axis", 0), table.size()));
  if (call.in(0).type == Type::kUint8) {
    std::int64_t& last = dims.at(dims.size() - 1);
    last = times(last, exactly_divided(8, call.integer("bits", 4)));
  }
  call.give(dims, call.in(2).type);
}

constexpr Rule kQuantizedRules[] = {
    {"DynamicQuantizeMatMul MatMulIntegerToFloat", Kind::kKernel, dequantized_product, "-"},
    {"MatMulInteger16", Kind::kKernel, wide_integer_product, "-"},
    {"MatMulNBits MatMulBnb4", Kind::kKernel, packed_product, "12"},
    {"QGemm", Kind::kKernel, quantized_general_product, "-"},
    {"QLinearAdd QLinearMul", Kind::kElementwise, quantized_arithmetic, "-"},
    {"QLinearLeakyRelu QLinearSigmoid QLinearSoftmax", Kind::kElementwise, like_first, "-"},
    {"QLinearWhere", Kind::kElementwise, quantized_where, "-"},
    {"QLinearConcat", Kind::kKernel, quantized_concat, "-"},
    {"QLinearAveragePool", Kind::kKernel, pool, "-"},
    {"QLinearGlobalAveragePool", Kind::kKernel, global_pool, "-"},
    {"DynamicQuantizeLSTM", Kind::kKernel, quantized_lstm, "-"},
    {"GatherBlockQuantized", Kind::kSelection, packed_gather, "-"},
};

}  // namespace

std::span<const Rule> runtime_quantized_rules() {
  return kQuantizedRules;
}

}  // namespace remat::onnx
