#pragma once

#include <tuple>

#include "search/evaluate.hpp"
#include "search/request.hpp"

// These functions compare two results, and combine what they know.
namespace remat::search {

[[nodiscard]] inline bool is_better(Goal goal, const Score& a, const Score& b) {
  return goal == Goal::kLeastTime ? a < b : std::tie(a.peak, a.time) < std::tie(b.peak, b.time);
}

/// Keeps the higher bound, and of two equal ones that which names a place.
void merge_bound(MemoryBound& own, const MemoryBound& other);

/// Takes the other's plan if it has a better one. That plan must be valid for the own problem.
void merge_plan(Goal goal, Solution& own, const Solution& other);

/// Calls a plan optimal exactly when it meets its bound.
void restate_status(Goal goal, Solution& solution);

}  // namespace remat::search
