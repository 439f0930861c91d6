// ONNX Runtime's attention operators, with their caches of keys and values.
#include <algorithm>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

struct Heads {
  std::int64_t batch = 0;
  std::int64_t queries = 0;
  /// This count includes the keys in the cache.
  std::int64_t keys = 0;
  std::int64_t count = 0;
  std::int64_t key_count = 0;
  std::int64_t key_size = 0;
  std::int64_t value_size = 0;
};

/// Gives the node its result, the caches of keys and of values, and the scores.
void give_attended(Call& call, const Heads& heads) {
  call.give({heads.batch, heads.queries, times(heads.count, heads.value_size)});
  call.count_multiply_adds(times(2, heads.keys));
  call.give({heads.batch, heads.key_count, heads.keys, heads.key_size});
  call.give({heads.batch, heads.key_count, heads.keys, heads.value_size});
  call.give({heads.batch, heads.count, heads.queries, heads.keys});
}

/// This form has its own projections, and one cache [2, batch, heads, keys, size] for both keys and values.
void projected_attention(Call& call) {
  const bool is_quantized = call.type() == "QAttention";
  const std::size_t past = is_quantized ? 8 : 4;
  const Type type = call.in(is_quantized ? 2 : 0).type;
  const Dims& x = call.dims(0);
  const Dims sizes = call.list("qkv_hidden_sizes", Dims(3, call.dims(1).at(1) / 3));
  const std::int64_t cached = call.has(past) ? call.dims(past).at(3) : 0;
  const bool in_place = call.has(past) && call.integer("past_present_share_buffer", 0) != 0;
  const std::int64_t keys = in_place ? cached : plus(cached, x.at(1));
  call.give({x.at(0), x.at(1), sizes.at(2)}, type);
  call.count_multiply_adds((3 * x.at(2)) + (2 * keys));
  if (call.output_count() < 2) return;
  const std::int64_t heads = call.integer("num_heads");
  call.give({2, x[0], heads, keys, exactly_divided(sizes[1], heads)}, type);
}

void multi_head_attention(Call& call) {
  const bool decodes = call.type() != "MultiHeadAttention";
  const std::size_t past = decodes ? 5 : 6;
  const Dims& query = call.dims(0);
  const std::int64_t count = call.integer("num_heads");
  Heads heads{query.at(0), query.at(1), query.at(1), count, count};
  // Without keys, all three are packed into the query: on an axis of their own, or else side by side.
  heads.key_size =
      query.size() == 5 ? query[4] : exactly_divided(query.at(2), times(count, call.has(1) ? 1 : 3));
  heads.value_size = heads.key_size;
  // Keys and values with four axes are split by head already.
  if (call.has(1)) heads.keys = call.dims(1).at(call.dims(1).size() == 4 ? 2 : 1);
  if (call.has(2))
    heads.value_size =
        call.dims(2).size() == 4 ? call.dims(2)[3] : exactly_divided(call.dims(2).at(2), count);
  // A cache that is told how full it is keeps its size.
  const bool in_place = decodes ? call.integer("past_present_share_buffer", 0) != 0 : call.has(8);
  if (call.has(past)) heads.keys = plus(call.dims(past).at(2), in_place ? 0 : heads.keys);
  give_attended(call, heads);
}

void group_query_attention(Call& call) {
  const Dims& query = call.dims(0);
  Heads heads{query.at(0), query.at(1), 0, call.integer("num_heads"), call.integer("kv_num_heads")};
  const bool is_packed = !call.has(1) || call.in(1).elements() == 0;
  heads.key_size = exactly_divided(query.at(2), plus(heads.count, is_packed ? times(2, heads.key_count) : 0));
  heads.value_size = heads.key_size;
  const std::int64_t cached = call.has(3) ? call.dims(3).at(2) : 0;
  // The cache grows to the total length, unless it has room for that already.
  if (call.in(6).values) {
    heads.keys = std::max(cached, call.integers(6).at(0));
  } else {
    heads.keys = plus(cached, heads.queries);
    if (cached > 0) call.certainty = Call::Certainty::kLargestUnlessStated;
  }
  give_attended(call, heads);
}

void relative_position_bias(Call& call) {
  call.give({1, call.dims(0).at(1), call.integers(1).at(0), call.integers(2).at(0)});
}

constexpr Rule kAttentionRules[] = {
    {"Attention", Kind::kKernel, projected_attention, "01y,w01y,w01y"},
    {"QAttention", Kind::kKernel, projected_attention, "-"},
    {"MultiHeadAttention", Kind::kKernel, multi_head_attention, "012y,012y,012y,w012y"},
    {"DecoderMaskedMultiHeadAttention", Kind::kKernel, multi_head_attention, "-"},
    {"GroupQueryAttention", Kind::kKernel, group_query_attention, "012y,012y,012y"},
    {"RotaryEmbedding", Kind::kKernel, like_first, "123"},
    {"RelativePositionBias", Kind::kKernel, relative_position_bias, "w"},
};

}  // namespace

std::span<const Rule> runtime_attention_rules() {
  return kAttentionRules;
}

}  // namespace remat::onnx
