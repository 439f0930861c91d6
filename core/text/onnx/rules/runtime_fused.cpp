// These rules are for the fused operators that ONNX Runtime's optimisers write.
#include <algorithm>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

Dims transposed(const Call& call, std::size_t input, std::string_view matrix, std::string_view batch) {
  Dims dims = call.dims(input);
  if (dims.size() < 2) return dims;
  if (call.integer(batch, 0) != 0) std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
  if (call.integer(matrix, 0) != 0) std::swap(dims[dims.size() - 2], dims.back());
  return dims;
}

void fused_product(Call& call) {
  give_product(call, transposed(call, 0, "transA", "transBatchA"),
               transposed(call, 1, "transB", "transBatchB"), call.in(0).type);
}

void activated_product(Call& call) {
  give_product(call, call.dims(0), call.dims(1), call.in(0).type);
}

/// Each token passes through k of the experts, whose weights come in up to three layers.
void experts(Call& call) {
  like_first(call);
  const bool is_packed = call.type() == "QMoE";
  const std::int64_t hidden = std::max<std::int64_t>(call.dims(0).at(call.dims(0).size() - 1), 1);
  for (std::size_t input = 2; input < call.input_count() && input <= 8; input += is_packed ? 3 : 2) {
    if (!call.has(input)) continue;
    const std::int64_t in_a_byte = is_packed && call.integer("expert_weight_bits", 4) == 4 ? 2 : 1;
    call.count_multiply_adds(
        times(call.integer("k", 1), product(part(call.dims(input), 1)) / hidden * in_a_byte));
  }
}

void split_gelu(Call& call) {
  Dims dims = call.dims(0);
  dims.at(dims.size() - 1) /= 2;
  call.give(dims);
}

/// The second output is the sum that was normalised.
void group_normalization(Call& call) {
  like_first(call);
  like_first(call);
}

void distances(Call& call) {
  give_product(call, call.dims(0), {call.dims(1).at(1), call.dims(1).at(0)}, call.in(0).type);
}

void crop_and_resize(Call& call) {
  call.give(joined({call.dims(1).at(0), call.dims(0).at(1)}, call.integers(3)));
}

void expand_dims(Call& call) {
  Dims dims = call.dims(0);
  dims.insert(dims.begin() + axis_of(call.integers(1).at(0), dims.size() + 1), 1);
  call.give(dims);
}

void skip_normalization(Call& call) {
  const Dims rows = joined(part(call.dims(0), 0, call.dims(0).size() - 1), {1});
  like_first(call);
  call.give(rows, Type::kFloat);
  call.give(rows, Type::kFloat);
  like_first(call);
}

void embed_and_normalize(Call& call) {
  const Dims dims = joined(call.dims(0), {call.dims(2).at(1)});
  // Quantised tables give the type of their scale.
  const Type type = call.in(call.type().starts_with('Q') ? 8 : 2).type;
  call.give(dims, type);
  call.give({dims[0]}, Type::kInt32);
  call.give(dims, type);
}

constexpr Rule kFusedRules[] = {
    {"FusedConv NhwcConv", Kind::kKernel, convolution, "1y,w0y,wy,y"},
    {"NhwcMaxPool", Kind::kKernel, pool, "0i"},
    {"FusedGemm", Kind::kKernel, general_product, "1y,w0y,wy"},
    {"FusedMatMul TransposeMatMul", Kind::kKernel, fused_product, "1,w0"},
    {"GemmFastGelu", Kind::kKernel, activated_product, "012,w012,w012"},
    {"MoE", Kind::kKernel, experts, "0124,01,w01*"},
    {"QMoE", Kind::kKernel, experts, "0125,01"},
    {"BiasGelu FastGelu Gelu QuickGelu", Kind::kElementwise, like_first, "01,w01"},
    {"BiasAdd", Kind::kElementwise, like_first, "=,w,="},
    {"BiasSplitGelu", Kind::kKernel, split_gelu, "01,w01"},
    {"SkipLayerNormalization SkipSimplifiedLayerNormalization", Kind::kKernel, skip_normalization,
     "012,012,w01,w,w"},
    {"GroupNorm SkipGroupNorm", Kind::kKernel, group_normalization, "013,w03,w03,013,w013"},
    {"EmbedLayerNormalization", Kind::kKernel, embed_and_normalize, "-,-,w0y,wy,w1y,wy,w"},
    {"QEmbedLayerNormalization", Kind::kKernel, embed_and_normalize, "-"},
    {"CDist", Kind::kKernel, distances, "01y,01y"},
    {"CropAndResize", Kind::kKernel, crop_and_resize, "12"},
    {"ExpandDims", Kind::kView, expand_dims, "="},
    {"Inverse", Kind::kKernel, like_first, "y"},
};

}  // namespace

std::span<const Rule> runtime_fused_rules() {
  return kFusedRules;
}

}  // namespace remat::onnx
