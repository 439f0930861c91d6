#pragma once

#include <span>
#include <vector>

#include "job/work.hpp"
#include "search/instance.hpp"

// A pivot is an operator's first run. In every plan, its ancestors have run by then and its descendants have
// not.
namespace remat::search {

/// Returns the memory of an operator's run when nothing is held for later ones.
[[nodiscard]] Bytes bare_step(const Instance& instance, Op op);

/// Returns whether holding the value past the operator's run adds nothing to its bare step.
[[nodiscard]] bool is_in_bare_step(const Instance& instance, Op op, Value value);

/// Returns the values of the pivot's ancestors that a descendant reads and its bare step lacks, descending.
/// Each is held or recomputed. This takes linear time, so it serves where a network would be too large.
[[nodiscard]] std::vector<Value> waiting_values(const Instance& instance, Op pivot);

/// Uses an order without recomputation to tell where a bound is worth seeking, since no pivot forces more
/// memory than it takes in that order. The bounds found hold whatever the order is.
class Pivots {
 public:
  /// Both arguments must outlive this object.
  Pivots(const Instance& instance, const Order& plain);

  /// Returns operators that take more than `level`: the most promising first, then the best of other places.
  [[nodiscard]] std::vector<Op> above(Bytes level, WorkLimit work) const;
  /// Returns the part of the order around a pivot that accounts for all but `neglect` bytes of its memory.
  [[nodiscard]] std::span<const Op> window(Op pivot, Bytes neglect, WorkLimit& work) const;
  [[nodiscard]] Bytes memory_at(Op op) const { return memory_[step_of_[op]]; }
  [[nodiscard]] std::int32_t step_of(Op op) const { return step_of_[op]; }

 private:
  [[nodiscard]] std::vector<Op> sample_above(Bytes level, std::size_t count) const;

  const Instance& instance_;
  const Order& order_;
  std::vector<std::int32_t> step_of_;
  /// Holds the step that last reads each value, or kNone.
  std::vector<std::int32_t> last_read_;
  std::vector<Bytes> memory_;
};

}  // namespace remat::search
