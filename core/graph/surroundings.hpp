#pragma once

#include <cstdint>
#include <span>

#include "graph/adjacency.hpp"
#include "graph/random.hpp"

namespace remat {

/// Turns a hash of each node into a hash of it, of all that depends on it, and of all that those depend on,
/// along the edges for which `counts(node, neighbour)` holds. The nodes' numbers play no part.
template <typename Counts>
void hash_surroundings(std::span<std::uint64_t> hashes, const Adjacency& inputs, const Adjacency& readers,
                       Counts counts) {
  const auto fold = [&](std::int32_t node, const Adjacency& edges) {
    std::uint64_t sum = 0;
    for (const std::int32_t other : edges[node]) sum += counts(node, other) ? hashes[other] : 0;
    hashes[node] = mix(hashes[node], sum);
  };
  for (std::int32_t node = 0; node < inputs.size(); ++node) fold(node, inputs);
  for (std::int32_t node = inputs.size(); node-- > 0;) fold(node, readers);
}

inline void hash_surroundings(std::span<std::uint64_t> hashes, const Adjacency& inputs,
                              const Adjacency& readers) {
  hash_surroundings(hashes, inputs, readers, [](std::int32_t, std::int32_t) { return true; });
}

}  // namespace remat
