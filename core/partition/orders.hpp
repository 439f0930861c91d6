#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "graph/random.hpp"
#include "partition/model.hpp"

namespace remat::stages {

/// Keys give each operator a priority, and lower goes first. Any keys stand for a topological order.
using Keys = std::vector<std::uint32_t>;

[[nodiscard]] Order by_index(Op count);

/// Returns the order that the keys stand for, by Kahn's algorithm.
[[nodiscard]] Order order_by(const Model& model, const Keys& keys);
[[nodiscard]] Order order_by(const std::function<std::span<const Op>(Op)>& readers_of, const Keys& keys);

/// Returns evenly spread keys that stand for this order.
[[nodiscard]] Keys keys_of(const Order& order);

/// Returns the order with its operators grouped by stage, and otherwise unchanged.
[[nodiscard]] Order grouped_by_stage(Order order, const Assignment& stage_of);

/// Returns each stage's part of the order.
[[nodiscard]] std::vector<Order> split_by_stage(const Order& order, const Assignment& stage_of);

enum class Origin : std::uint8_t {
  kFileOrder,
  /// These follow the dearest transfers, from the sources or from the sinks.
  kGrownForwards,
  kGrownBackwards,
  /// These sort by the earliest or the latest moment at which an operator could run.
  kEarliest,
  kLatest,
  kRandom,
};
inline constexpr int kOriginCount = 6;

[[nodiscard]] Keys fresh_keys(const Model& model, Origin origin, Random& random);

/// Returns a child that takes most of its keys from `elite`. Both parents must be for one model.
[[nodiscard]] Keys crossover(const Keys& elite, const Keys& other, Random& random);

}  // namespace remat::stages
