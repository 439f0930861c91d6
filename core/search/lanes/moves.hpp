#pragma once

#include "search/lanes/incremental_schedule.hpp"

namespace remat::search::lanes {

/// Makes random edits that end at the cursor. Each returns false if it found nothing to do there.
class Moves {
 public:
  Moves(const Dataflow& flow, const IncrementalSchedule& schedule, Random& random)
      : flow_(flow), schedule_(schedule), random_(random), marks_(flow.count()) {}

  /// Moves a run by up to about `reach` places, with the runs in its way that are tied to it.
  bool shift(std::int32_t reach);
  /// Computes an input of one of the next runs again, perhaps with ancestors that are gone.
  bool add_run();
  /// Keeps a result instead of computing it again.
  bool remove_run();

  /// The edit puts `runs` in place of those from `begin` up to the cursor.
  RunIndex begin = 0;
  FinishOrder runs;

 private:
  [[nodiscard]] std::int32_t distance(std::int32_t reach);
  void shift_earlier(RunIndex to);
  void shift_later(RunIndex from);
  [[nodiscard]] bool marked(Op op) const { return marks_[op] == move_; }

  const Dataflow& flow_;
  const IncrementalSchedule& schedule_;
  Random& random_;
  FinishOrder moved_;
  std::vector<std::uint32_t> marks_;
  std::uint32_t move_ = 0;
};

}  // namespace remat::search::lanes
