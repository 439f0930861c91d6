#pragma once

#include <optional>

#include "search/mincut/backward_plan.hpp"
#include "search/recompute_cut.hpp"

namespace remat::search {

/// Writes a stretch of a plan at one price for memory, with a minimum cut wherever memory runs out.
class PricedPass {
 public:
  struct Terms {
    Bytes budget = 0;
    /// A byte that is held for very long costs this much time.
    double price = 0;
    /// A byte held for this many steps costs half as much.
    double horizon = 1;
    /// If set, the pass raises the price, and at last the budget, where a cut at that price is not enough.
    bool persists = false;
    Time max_time = kMaxValue;
    std::size_t max_runs = 0;
  };
  enum class Outcome : std::uint8_t { kWritten, kPriceTooLow, kOverLimit };

  PricedPass(BackwardPlan& plan, RecomputeCut& cut, const Terms& terms, WorkLimit& work);

  [[nodiscard]] Outcome write_down_to(Step position);
  /// Returns the most memory that a step may take. It is the budget, unless that had to be raised.
  [[nodiscard]] Bytes ceiling() const { return ceiling_; }
  [[nodiscard]] bool met_overflow() const { return met_overflow_; }

 private:
  struct Effect {
    Bytes gain = 0;
    /// During the recomputation, memory rises this far above what is live after it.
    Bytes rise = 0;
  };

  bool make_room(Bytes least_gain);
  bool back_off();
  Effect drop_recent();
  std::optional<Effect> drop_any(Bytes least_gain);
  Effect drop(std::span<const Value> candidates, double price);

  BackwardPlan& plan_;
  RecomputeCut& cut_;
  Terms terms_;
  WorkLimit& work_;
  double raised_price_;
  Bytes ceiling_;
  /// The last cut's rise serves as a guess at the next one's.
  Bytes headroom_ = 0;
  /// The plan had these sizes at the start and after the last cut.
  std::size_t start_;
  std::size_t settled_;
  bool met_overflow_ = false;
};

}  // namespace remat::search
