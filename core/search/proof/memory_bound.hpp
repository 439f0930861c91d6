#pragma once

#include "job/work.hpp"
#include "remat/solve.hpp"
#include "search/instance.hpp"

// No plan fits below these bounds, on any lanes. They are in an instance's operators, values and bytes.
namespace remat::search {

/// Returns the memory of the largest single step with its inputs, in linear time.
[[nodiscard]] MemoryBound largest_step(const Instance& instance);

/// Says which plans a bound is about.
enum class Plans : std::uint8_t {
  kAll,
  /// The bound holds only for plans that spend no time on recomputation.
  kFastest,
};

/// Raises `known` to the most that must be held at some pivot, because it cannot be recomputed. `plain` is
/// any order without recomputation; a leaner one only saves work.
[[nodiscard]] MemoryBound cut_bound(const Instance& instance, Plans plans, const Order& plain,
                                    MemoryBound known, WorkLimit& work);

/// Raises `known` to the least memory that makes some operator from its nearest ancestors, found by exact
/// search. It looks at the fullest steps of `lean`, which may be any order, and at the largest steps.
[[nodiscard]] MemoryBound neighbourhood_bound(const Instance& instance, const Order& lean, MemoryBound known,
                                              WorkLimit& work);

}  // namespace remat::search
