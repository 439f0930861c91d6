#pragma once

#include <algorithm>
#include <cstdint>

#include "job/job.hpp"

namespace remat {

/// Scales the work of normal effort: a tenth at quick, ten times at thorough.
[[nodiscard]] constexpr std::int64_t scale_work(Effort effort, std::int64_t normal) {
  if (effort == Effort::kQuick) return normal / 10;
  return effort == Effort::kThorough ? normal * 10 : normal;
}

/// Counts the work that a task may still do, in steps of a few nanoseconds each.
class WorkLimit {
 public:
  explicit WorkLimit(std::int64_t steps, Stop stop = {}) : left_(steps), stop_(stop) {}

  void spend(std::int64_t steps) {
    for (WorkLimit* level = this; level != nullptr; level = level->whole_) level->left_ -= steps;
  }
  [[nodiscard]] std::int64_t left() const { return left_; }
  [[nodiscard]] bool exhausted() const { return left_ <= 0 || stop_.requested(); }

  /// Returns a limit of at most `steps`. What it spends is spent here too, so it must not outlive this one.
  [[nodiscard]] WorkLimit part(std::int64_t steps) {
    WorkLimit part(std::min(steps, left_), stop_);
    part.whole_ = this;
    return part;
  }

 private:
  std::int64_t left_;
  Stop stop_;
  WorkLimit* whole_ = nullptr;
};

}  // namespace remat
