#pragma once

#include <algorithm>
#include <compare>
#include <tuple>
#include <utility>
#include <vector>

#include "search/instance.hpp"

// These functions measure whole orders. Every order given here must run each operator after its inputs.
namespace remat::search {

/// A lower score is better. Time counts first, and then the peak.
struct Score {
  Time time = 0;
  Bytes peak = 0;

  auto operator<=>(const Score&) const = default;
  /// Returns a key that sorts scores by how far they are over the budget, and then as usual.
  [[nodiscard]] auto rank_within(Bytes budget) const {
    return std::tuple(std::max(peak, budget), time, peak);
  }
};

/// Holds the memory in use while a run is in progress, and as it finishes.
struct RunMemory {
  Bytes during = 0;
  Bytes at_finish = 0;

  [[nodiscard]] Bytes peak() const { return std::max(during, at_finish); }
};

/// Applies the memory rule. Of the bytes that are live `before` the run, it reuses `overwritten` for its
/// first result, and `kept` are still live after it.
inline RunMemory run_memory(const Instance& instance, Op op, Bytes before, Bytes overwritten, Bytes kept) {
  return {before + instance.step_mem[op] - overwritten, kept + instance.made[op]};
}

/// Liveness analysis: takes `live` from after a run to before it, and gives the run's memory. `kill(value)`
/// ends a result's life and says whether it was live; `revive(value)` makes an input live and says whether it
/// was not yet, which makes this run its last reader. The last reader of `target` overwrites it.
template <typename Kill, typename Revive>
RunMemory step_back(const Instance& instance, Op op, Value target, Bytes& live, Kill kill, Revive revive) {
  for (const Value value : instance.results(op)) live -= kill(value) ? instance.size[value] : 0;
  const Bytes kept = live;
  Bytes overwritten = 0;
  for (const Value value : instance.reads[op]) {
    if (!revive(value)) continue;
    live += instance.size[value];
    if (value == target) overwritten = instance.size[value];
  }
  return run_memory(instance, op, live, overwritten, kept);
}

/// Steps back over a run that works in place whenever it can, and returns the most memory that it takes.
template <typename Kill, typename Revive>
Bytes step_back(const Instance& instance, Op op, Bytes& live, Kill kill, Revive revive) {
  return step_back(instance, op, instance.overwrites[op], live, kill, revive).peak();
}

/// Steps back over such a run, and keeps in `is_live` a flag for each value that is live.
inline Bytes step_back(const Instance& instance, Op op, Bytes& live, std::vector<std::uint8_t>& is_live) {
  return step_back(
      instance, op, live, [&](Value value) { return std::exchange(is_live[value], 0) != 0; },
      [&](Value value) { return std::exchange(is_live[value], 1) == 0; });
}

struct Profile {
  /// Holds the bytes that are live before each step and at the end.
  std::vector<Bytes> live;
  /// Holds the most memory in use at each step.
  std::vector<Bytes> memory;
};

[[nodiscard]] Profile memory_profile(const Instance& instance, const Order& order);

/// Returns the order's time and peak. A time past kMaxValue is given as kMaxValue + 1.
[[nodiscard]] Score evaluate(const Instance& instance, const Order& order);

/// Drops runs whose results nobody needs, which can only lower time and peak.
void drop_needless_runs(const Instance& instance, Order& order);

/// Returns the order that runs every operator once, by index.
[[nodiscard]] Order file_order(const Instance& instance);

}  // namespace remat::search
