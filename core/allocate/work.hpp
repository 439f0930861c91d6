#pragma once

#include <cstdint>

#include "job/job.hpp"

namespace remat::allocation {

/// Counts steps against a limit, so that results do not depend on the clock. Each method must weigh its loops
/// so that a step takes about as long as in the others.
class Work {
 public:
  explicit Work(std::int64_t limit, Stop stop = {}) : limit_(limit), stop_(stop) {}

  void spend(std::int64_t steps) { spent_ += steps; }
  [[nodiscard]] std::int64_t spent() const { return spent_; }
  [[nodiscard]] std::int64_t left() const { return limit_ - spent_; }
  [[nodiscard]] bool exhausted() const { return spent_ >= limit_ || stop_.requested(); }

 private:
  std::int64_t limit_;
  std::int64_t spent_ = 0;
  Stop stop_;
};

}  // namespace remat::allocation
