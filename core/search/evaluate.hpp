#pragma once

#include <algorithm>
#include <compare>
#include <tuple>
#include <utility>
#include <vector>

#include "search/instance.hpp"

// Whole-order measurements. Every order given here must run each operator after its inputs.
namespace remat::search {

/// Lower is better: time first, then peak.
struct Score {
  Time time = 0;
  Bytes peak = 0;

  auto operator<=>(const Score&) const = default;
  /// Lower is better: by how far it is over the budget, and then as usual.
  [[nodiscard]] auto rank_within(Bytes budget) const {
    return std::tuple(std::max(peak, budget), time, peak);
  }
};

/// The memory in use while a run is in progress, and as it finishes.
struct RunMemory {
  Bytes during = 0;
  Bytes at_finish = 0;

  [[nodiscard]] Bytes peak() const { return std::max(during, at_finish); }
};

/// The memory rule. Of the bytes that are live `before` the run, it reuses `overwritten` for its first
/// result, and `kept` are still live after it.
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

/// The same for a run that works in place whenever it can. Gives the most memory that it takes.
template <typename Kill, typename Revive>
Bytes step_back(const Instance& instance, Op op, Bytes& live, Kill kill, Revive revive) {
  return step_back(instance, op, instance.overwrites[op], live, kill, revive).peak();
}

/// The same, with a flag for each value.
inline Bytes step_back(const Instance& instance, Op op, Bytes& live, std::vector<std::uint8_t>& is_live) {
  return step_back(
      instance, op, live, [&](Value value) { return std::exchange(is_live[value], 0) != 0; },
      [&](Value value) { return std::exchange(is_live[value], 1) == 0; });
}

struct Profile {
  /// What is live before each step and at the end.
  std::vector<Bytes> live;
  /// The most in use at each step.
  std::vector<Bytes> memory;
};

[[nodiscard]] Profile memory_profile(const Instance& instance, const Order& order);

/// A time past kMaxValue is given as kMaxValue + 1.
[[nodiscard]] Score evaluate(const Instance& instance, const Order& order);

/// Drops runs whose results nobody needs, which can only lower time and peak.
void drop_needless_runs(const Instance& instance, Order& order);

/// Every operator once, by index.
[[nodiscard]] Order file_order(const Instance& instance);

}  // namespace remat::search
