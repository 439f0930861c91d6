#pragma once

#include <cstdint>
#include <vector>

namespace remat {

/// Kahn's algorithm on the nodes from 0 up to `count`, with the choice among ready nodes left to the caller:
/// `put(node)` hands over one whose predecessors have all been placed, and `take()` gives one back to be
/// placed next. The order is short if there is a cycle.
template <typename Successors, typename Put, typename Take>
[[nodiscard]] std::vector<std::int32_t> topological_order(std::int32_t count, const Successors& successors,
                                                          Put put, Take take) {
  std::vector<std::int32_t> waiting(count);
  for (std::int32_t node = 0; node < count; ++node) {
    for (const std::int32_t next : successors(node)) ++waiting[next];
  }
  std::int32_t ready = 0;
  const auto release = [&](std::int32_t node) {
    if (waiting[node] > 0) return;
    put(node);
    ++ready;
  };
  for (std::int32_t node = 0; node < count; ++node) release(node);
  std::vector<std::int32_t> order;
  order.reserve(count);
  for (; ready > 0; --ready) {
    for (const std::int32_t next : successors(order.emplace_back(take()))) {
      --waiting[next];
      release(next);
    }
  }
  return order;
}

}  // namespace remat
