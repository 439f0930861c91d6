// Matrix products, normalisations, attention, recurrent layers and losses.
#include <algorithm>
#include <map>
#include <utility>

#include "text/onnx/rules.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

void matrix_product(Call& call) {
  give_product(call, call.dims(0), call.dims(1), call.in(0).type);
}

void integer_product(Call& call) {
  give_product(call, call.dims(0), call.dims(1), Type::kInt32);
}

void quantized_product(Call& call) {
  give_product(call, call.dims(0), call.dims(3), call.in(7).type);
}

/// Collects the indices of an einsum's inputs.
class EinsumIndices {
 public:
  void add(std::string_view term, const Dims& dims) {
    const std::size_t dots = term.find(kEllipsis);
    const std::size_t letters = term.size() - (dots == text::kNowhere ? 0 : kEllipsis.size());
    require(dots == text::kNowhere ? letters == dims.size() : letters <= dims.size(),
            "its equation does not fit its inputs");
    std::size_t axis = 0;
    for (std::size_t i = 0; i < term.size(); ++i) {
      if (i == dots) {
        const std::size_t begin = std::exchange(axis, axis + dims.size() - letters);
        batch_ = broadcast(batch_, part(dims, begin, axis));
        i += kEllipsis.size() - 1;
      } else {
        Index& index = indices_[term[i]];
        index = {broadcast({index.size}, {dims[axis++]})[0], index.uses + 1};
      }
    }
  }

  /// Returns the output's term when the equation has none.
  [[nodiscard]] std::string implied() const {
    std::string term(kEllipsis);
    for (const auto& [letter, index] : indices_) term.append(index.uses == 1 ? 1 : 0, letter);
    return term;
  }

  [[nodiscard]] Dims dims_of(std::string_view term) const {
    require(term.size() <= 2 * kMaxRank, "its equation is too long");
    Dims dims;
    for (; !term.empty(); term.remove_prefix(term.starts_with(kEllipsis) ? kEllipsis.size() : 1))
      dims = joined(dims, term.starts_with(kEllipsis) ? batch_ : Dims{indices_.at(term.front()).size});
    return dims;
  }

  [[nodiscard]] double combinations() const {
    auto count = static_cast<double>(product(batch_));
    for (const auto& [letter, index] : indices_) count *= static_cast<double>(index.size);
    return count;
  }

 private:
  static constexpr std::string_view kEllipsis = "...";
  struct Index {
    std::int64_t size = 1;
    int uses = 0;
  };
  std::map<char, Index> indices_;
  Dims batch_;
};

void einsum(Call& call) {
  std::string equation(call.text("equation"));
  std::erase(equation, ' ');
  const std::size_t arrow = equation.find("->");
  std::string_view terms = std::string_view(equation).substr(0, arrow);
  EinsumIndices indices;
  for (std::size_t i = 0; i < call.input_count(); ++i) {
    const std::string_view term = terms.substr(0, terms.find(','));
    indices.add(term, call.dims(i));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
  }
  call.give(indices.dims_of(arrow == text::kNowhere ? indices.implied() : equation.substr(arrow + 2)));
  call.flops = 2 * indices.combinations();
}

void determinant(Call& call) {
  call.give(part(call.dims(0), 0, call.dims(0).size() - 2));
}

/// In training, the further outputs are statistics of each channel.
void batch_normalization(Call& call) {
  constexpr int kMaxStatistics = 4;
  like_first(call);
  for (int i = 0; i < kMaxStatistics; ++i) call.give(call.dims(3), call.in(3).type);
}

void layer_normalization(Call& call) {
  const Dims& x = call.dims(0);
  Dims rows = part(x, 0, axis_of(call.integer("axis", -1), x.size()));
  rows.resize(x.size(), 1);
  // Until the standard took it over, this was ONNX Runtime's operator, whose result is of its scale's type.
  constexpr int kFirstStandard = 17;
  call.give(x, call.in(call.type() == "LayerNormalization" && call.opset() >= kFirstStandard ? 0 : 1).type);
  call.give(rows, call.type_in("stash_type", Type::kFloat));
  call.give(rows, call.type_in("stash_type", Type::kFloat));
}

/// Returns the shape as [batch, heads, sequence, head size]. Three dimensions need a count of heads.
Dims by_heads(const Call& call, std::size_t input, std::string_view heads) {
  const Dims& dims = call.dims(input);
  if (dims.size() == 4) return dims;
  return {dims.at(0), call.integer(heads), dims.at(1), exactly_divided(dims.at(2), call.integer(heads))};
}

void attention(Call& call) {
  const Dims q = by_heads(call, 0, "q_num_heads");
  const Dims k = by_heads(call, 1, "kv_num_heads");
  const Dims v = by_heads(call, 2, "kv_num_heads");
  const std::int64_t keys = plus(k[2], call.has(4) ? call.dims(4).at(2) : 0);
  call.give(call.dims(0).size() == 4 ? Dims{q[0], q[1], q[2], v[3]} : Dims{q[0], q[2], times(q[1], v[3])});
  call.give({k[0], k[1], keys, k[3]});
  call.give({v[0], v[1], keys, v[3]}, call.in(2).type);
  call.give({q[0], q[1], q[2], keys});
  call.count_multiply_adds(q[3] + v[3]);
}

void recurrent(Call& call) {
  give_recurrent(call, call.dims(1), call.dims(2).at(2));
}

void loss(Call& call) {
  call.give(call.text("reduction") == "none" ? call.dims(1) : Dims{});
  call.give(call.dims(0));
}

void fourier_transform(Call& call) {
  constexpr int kFirstWithAxisInput = 20;
  Dims dims = call.dims(0);
  const Dims usual{call.opset() < kFirstWithAxisInput ? 1 : -2};
  std::int64_t& length = dims[axis_of(call.operand("axis", 2).value_or(usual).at(0), dims.size())];
  const bool one_sided = call.integer("onesided", 0) != 0;
  const bool to_real = one_sided && call.integer("inverse", 0) != 0;
  length = call.has(1) ? call.integers(1).at(0) : (to_real ? 2 * (length - 1) : length);
  if (one_sided && !to_real) length = (length / 2) + 1;
  dims.back() = to_real ? 1 : 2;
  call.give(dims);
}

void short_time_fourier_transform(Call& call) {
  const Dims& signal = call.dims(0);
  const std::int64_t length = call.has(3) ? call.integers(3).at(0) : call.dims(2).at(0);
  call.give({signal.at(0), divided_up(signal.at(1) - length + 1, call.integers(1).at(0)),
             call.integer("onesided", 1) != 0 ? (length / 2) + 1 : length, 2});
}

constexpr Rule kLayerRules[] = {
    {"MatMul", Kind::kKernel, matrix_product, "1,w0"},
    {"Gemm", Kind::kKernel, general_product, "1,w0,w"},
    {"MatMulInteger", Kind::kKernel, integer_product, "-"},
    {"QLinearMatMul", Kind::kKernel, quantized_product, "-"},
    {"Einsum", Kind::kKernel, einsum, "12,02,01*"},
    {"Det", Kind::kKernel, determinant, "0y"},
    {"Softmax LogSoftmax", Kind::kElementwise, like_first, "y"},
    {"Hardmax", Kind::kKernel, like_first, "-"},
    {"BatchNormalization", Kind::kElementwise, batch_normalization, "01s,w0s,w"},
    {"LayerNormalization RMSNormalization SimplifiedLayerNormalization", Kind::kKernel, layer_normalization,
     "01s,w0s,w"},
    {"GroupNormalization InstanceNormalization", Kind::kKernel, like_first, "01s,w0s,w"},
    {"LRN LpNormalization MeanVarianceNormalization", Kind::kKernel, like_first, "0y"},
    {"Attention", Kind::kKernel, attention, "012y,012y,012y"},
    {"RotaryEmbedding", Kind::kKernel, like_first, "123"},
    {"GRU LSTM RNN", Kind::kKernel, recurrent, "12yg,w02yg,w2yg,w2yg,-,2yg,2yg"},
    {"NegativeLogLikelihoodLoss", Kind::kKernel, loss, "1"},
    {"SoftmaxCrossEntropyLoss", Kind::kKernel, loss, "01"},
    {"DFT", Kind::kKernel, fourier_transform, ""},
    {"STFT", Kind::kKernel, short_time_fourier_transform, "2"},
};

}  // namespace

void give_product(Call& call, Dims a, Dims b, Type type) {
  require(!a.empty() && !b.empty(), "it multiplies a scalar");
  const Dims rows = a.size() == 1 ? Dims{} : Dims{a[a.size() - 2]};
  const Dims columns = b.size() == 1 ? Dims{} : Dims{b.back()};
  const std::int64_t inner = a.back();
  if (inner != b[b.size() - 1 - columns.size()])
    throw Invalid("the shapes " + dims_text(a) + " and " + dims_text(b) + " cannot be multiplied");
  a.resize(a.size() - 1 - rows.size());
  b.resize(b.size() - 1 - columns.size());
  call.give(joined(joined(broadcast(a, b), rows), columns), type);
  call.count_multiply_adds(inner);
}

void give_general_product(Call& call, Dims a, Dims b, Type type) {
  if (call.integer("transA", 0) != 0) std::ranges::reverse(a);
  if (call.integer("transB", 0) != 0) std::ranges::reverse(b);
  give_product(call, a, b, type);
}

void general_product(Call& call) {
  give_general_product(call, call.dims(0), call.dims(1), call.in(0).type);
}

void give_recurrent(Call& call, const Dims& weights, std::int64_t hidden) {
  const Dims& x = call.dims(0);
  const bool batch_first = call.integer("layout", 0) != 0;
  const std::int64_t steps = x.at(batch_first ? 1 : 0);
  const std::int64_t batch = x.at(batch_first ? 0 : 1);
  const std::int64_t directions = weights.at(0);
  const Dims state = batch_first ? Dims{batch, directions, hidden} : Dims{directions, batch, hidden};
  call.give(batch_first ? Dims{batch, steps, directions, hidden} : joined({steps}, state));
  const std::int64_t gates = weights.at(1) / std::max<std::int64_t>(hidden, 1);
  call.count_multiply_adds(times(gates, weights.at(2) + hidden));
  call.give(state);
  call.give(state);
}

std::span<const Rule> layer_rules() {
  return kLayerRules;
}

}  // namespace remat::onnx
