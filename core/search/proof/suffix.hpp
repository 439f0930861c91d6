#pragma once

#include "job/work.hpp"
#include "search/evaluate.hpp"
#include "search/proof/small_instance.hpp"

namespace remat::search {

/// Holds the last runs of a plan that is written from its end, known only by the values that are live before
/// them.
///
/// All their ancestors must run earlier and nothing else need, so a run is a recomputation exactly when
/// another live value depends on its operator.
struct Suffix {
  BitSet live;
  Bytes held = 0;

  Suffix(const SmallInstance& small, const BitSet& values) : live(values), held(small.size_of(values)) {}

  [[nodiscard]] bool is_first_run(const SmallInstance& small, Op op) const {
    return !live.meets(small.descendants[op]);
  }
  /// Writes a run before the others, and gives the memory that it takes.
  Bytes prepend(const SmallInstance& small, Op op) {
    const auto kill = [&](Value value) { return live.contains(value) && (live.erase(value), true); };
    const auto revive = [&](Value value) { return !live.contains(value) && (live.insert(value), true); };
    return step_back(small, op, held, kill, revive);
  }
};

/// Prepends runs that some best plan has here, for as long as there are any, and appends them to `runs`.
void prepend_dominant_runs(const PebbleGame& game, Suffix& suffix, Order& runs, WorkLimit& work);

}  // namespace remat::search
