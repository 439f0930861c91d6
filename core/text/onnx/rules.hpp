#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "text/onnx/call.hpp"

namespace remat::onnx {

/// Says how an operator uses memory.
enum class Kind : std::uint8_t {
  /// Reads its inputs whole, and writes fresh results.
  kKernel,
  /// May overwrite an input of its result's size.
  kElementwise,
  /// Its result is its first input, seen otherwise.
  kView,
  /// Reads only as much of its first input as it writes.
  kSelection,
  /// Reads no values, so it is folded whatever its input is.
  kShape,
  /// Never folded, and never recomputed.
  kRandom,
  /// Never folded: a model stores its weights packed on purpose.
  kUnpacking,
};

struct Rule {
  /// Operator types, with spaces between them.
  std::string_view types;
  Kind kind;
  /// Gives the outputs' shapes and types, and their values where they can be folded.
  void (*infer)(Call&);
  /// Says what the gradient of each input reads besides the outputs' gradients, with commas between inputs:
  ///
  ///     0 to 9  that input               y  the first output
  ///     s       saved statistics         i  saved indices         m  a saved mask
  ///     g       saved gates              =  nothing, and it is the output's gradient if the sizes are equal
  ///     -       it has no gradient       w  (no read) the input is a weight
  ///
  /// Further inputs have none, unless the last entry ends in `*`, which repeats it.
  std::string_view gradient;
};

/// Returns null for an unknown operator.
[[nodiscard]] const Rule* find_rule(std::string_view domain, std::string_view type);

/// Each file of rules/ has one table.
[[nodiscard]] std::span<const Rule> arithmetic_rules();
[[nodiscard]] std::span<const Rule> creation_rules();
[[nodiscard]] std::span<const Rule> layout_rules();
[[nodiscard]] std::span<const Rule> selection_rules();
[[nodiscard]] std::span<const Rule> spatial_rules();
[[nodiscard]] std::span<const Rule> layer_rules();
/// These are for the domain com.microsoft, which ONNX Runtime's optimisers and quantisers write.
[[nodiscard]] std::span<const Rule> runtime_fused_rules();
[[nodiscard]] std::span<const Rule> runtime_attention_rules();
[[nodiscard]] std::span<const Rule> runtime_quantized_rules();

/// Rules that several tables share.
void like_first(Call& call);
void convolution(Call& call);
void general_product(Call& call);
void pool(Call& call);
void global_pool(Call& call);
/// Gives NumPy's matmul of two shapes.
void give_product(Call& call, Dims a, Dims b, Type type);
/// Does the same, after applying the attributes transA and transB.
void give_general_product(Call& call, Dims a, Dims b, Type type);
/// `weights` are [directions, gates * hidden, inputs].
void give_recurrent(Call& call, const Dims& weights, std::int64_t hidden);
[[nodiscard]] Dims gathered(const Dims& data, const Dims& indices, std::size_t axis);

}  // namespace remat::onnx
