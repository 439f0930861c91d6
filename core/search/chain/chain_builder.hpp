#pragma once

#include <map>

#include "search/chain/chain.hpp"
#include "search/recompute_cut.hpp"
#include "search/structure/layers.hpp"

namespace remat::search {

/// Turns the layers of a reversal into a chain. A forward value that only its own layer and the next read is
/// *local*, and may be recomputed. Any other, such as a mask, a long skip or the result of a `once` operator,
/// is made once and held while any layer that reads it may still be recomputed.
class ChainBuilder {
 public:
  explicit ChainBuilder(const Timeline& line);

  /// Returns a link for each layer. The builder must outlive the links. Like layers share their options.
  [[nodiscard]] std::vector<Link> build(std::span<const Layer> layers);

 private:
  class OptionFinder;

  void classify(std::span<const Layer> layers);
  [[nodiscard]] std::vector<Bytes> ambient_memory(std::span<const Layer> layers);
  [[nodiscard]] std::uint64_t hash_of(const Layer& layer) const;
  /// Returns whether the next layer's forward or backward block reads this local value.
  [[nodiscard]] bool is_output(Value value) const;
  /// Returns whether this backward step frees the value, which must not be local.
  [[nodiscard]] bool frees(Step step, Value value) const;

  const Timeline& line_;
  const Instance& steps_;
  RecomputeCut cut_;
  std::vector<std::int32_t> layer_of_;
  std::vector<std::uint8_t> is_local_;
  /// Holds for each value that is not local the first layer of the present reversal that may read it again.
  std::vector<std::int32_t> first_layer_;
  std::map<std::uint64_t, LayerOptions> by_hash_;
  // OptionFinder uses these as scratch space.
  std::vector<std::uint8_t> is_live_;
  std::vector<Step> held_until_;
};

}  // namespace remat::search
