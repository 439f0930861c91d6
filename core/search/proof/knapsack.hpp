#pragma once

#include <span>

#include "job/work.hpp"
#include "search/proof/small_instance.hpp"

namespace remat::search {

/// Computes what it costs to get values past a pivot. Each is either held during the pivot's first run or
/// made later, and running an ancestor later is a recomputation. This knapsack with precedences is solved
/// exactly, by dynamic programming over Pareto fronts (Nemhauser and Ullmann, 1969).
class Knapsack {
 public:
  Knapsack(const PebbleGame& game, Op pivot);

  /// Returns by how much the pivot's run is over the budget if nothing but its descendants runs later.
  [[nodiscard]] Bytes excess() const { return game_->small.size_of(needed_for(game_->small.ends)) - room_; }
  /// The least time recomputed after the pivot in making `live`, which must depend on the pivot or be its
  /// own. It is kNever if it is over the game's limit, and absent if the work ran out.
  [[nodiscard]] std::optional<Time> cost(const BitSet& live, WorkLimit& work);
  [[nodiscard]] Bytes bytes() const {
    return solved_.bytes() + 4 * std::ssize(begin_) + 16 * std::ssize(choices_);
  }
  /// Frees the tables that make repeated questions cheap.
  void forget();

 private:
  struct Choice {
    Bytes held = 0;
    Time extra = 0;
  };

  [[nodiscard]] BitSet needed_for(const BitSet& live) const;
  [[nodiscard]] std::span<const Choice> front(std::int32_t number) const;
  [[nodiscard]] std::int32_t solve(const BitSet& needed, WorkLimit& work);
  void add_front(Op op, Choice cost, std::int32_t if_held, std::int32_t if_run);

  const PebbleGame* game_;
  Op pivot_;
  /// This much of the budget is left beside the pivot's own step.
  Bytes room_;
  /// For each value, those from before the pivot that stand for it, less those that cost nothing.
  std::vector<BitSet> stands_for_;
  /// Gives each operator the room that is left even if all higher ones are held. Holding less gains nothing.
  std::vector<Bytes> spare_room_;
  /// Each solved set of needed values has its Pareto front in `choices_`, by ascending `held`.
  SetTable solved_{0};
  std::vector<std::int32_t> begin_;
  std::vector<Choice> choices_;
  std::vector<Choice> merged_;
};

}  // namespace remat::search
