#pragma once

#include <optional>
#include <vector>

#include "search/proof/bit_set.hpp"

namespace remat::search {

/// This is above any time, and small enough to be added to a few others.
inline constexpr Time kNever = Time{1} << 60;

/// Holds an instance whose sets of values fit in a BitSet. Related operators are numbered near each other,
/// and `origin` has the source's numbers. Values that nobody reads count only in `made`, but every operator
/// has one.
struct SmallInstance : Instance {
  [[nodiscard]] static bool can_hold(const Instance& source);
  /// The caller must have checked can_hold.
  explicit SmallInstance(const Instance& source);

  [[nodiscard]] bool is_ancestor(Op op, Op of) const { return descendants[op].contains(first_result[of]); }
  [[nodiscard]] Bytes size_of(const BitSet& values) const;
  /// Visits the distinct producers of the values, ascending.
  template <typename Visit>
  void for_each_producer(const BitSet& values, Visit visit) const {
    Op last = kNone;
    values.for_each([&](Value value) {
      if (producer[value] != last) visit(last = producer[value]);
    });
  }

  /// For each operator, these are its own values, and those of everything that depends on it.
  std::vector<BitSet> own;
  std::vector<BitSet> descendants;
  /// Each operator that nobody reads has an empty value here, and a complete plan makes them all.
  BitSet ends;
};

/// A pebble game (Sethi, 1975) for the exact search to solve. It asks for the least extra time, which is the
/// time spent on recomputation, of a plan that fits in `room`. Plans with more than `max_extra` do not count.
struct PebbleGame {
  const SmallInstance& small;
  Bytes room = 0;
  Time max_extra = 0;
  /// False makes recomputation free, which asks only whether anything fits.
  bool timed = true;

  [[nodiscard]] Time repeat_cost(Op op) const {
    if (small.once[op] != 0) return kNever;
    return timed ? small.time[op] : 0;
  }
};

/// Holds what a search found out about a game. If it has no order and `extra` is within the game's limit, the
/// work ran out.
struct Answer {
  /// No plan that fits recomputes for less time. It is above the game's limit if no plan solves it.
  Time extra = 0;
  /// This plan recomputes for just that time.
  std::optional<Order> order;
  /// If the work ran out, this is the bound with which the search began.
  Time first_extra = 0;
};

}  // namespace remat::search
