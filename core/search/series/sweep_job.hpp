#pragma once

#include <span>

#include "search/series/series.hpp"

namespace remat::search {

/// Solves for one budget after another, each starting from the plans of those before.
class SweepJob final : public Series {
 public:
  /// With no budgets, it finds the two ends of the curve and then fills in where it bends.
  SweepJob(const Problem& problem, std::span<const Bytes> budgets, const SearchOptions& options);

  /// Returns the points so far, the one in progress included. Any of them may still improve.
  [[nodiscard]] std::vector<SweepPoint> points() const;
  /// Returns a number that rises only when a search ends, as the points are too large to show more often.
  [[nodiscard]] int revision() const { return finished_; }

 private:
  [[nodiscard]] std::optional<Query> next_query() override;
  [[nodiscard]] std::vector<const Solution*> known(const Query& query) const override;
  void take(const Query& query, const Solution& solution) override;

  /// The budgets are distinct and ascend.
  std::vector<Bytes> budgets_;
  std::vector<SweepPoint> curve_;
  std::optional<SweepPoint> in_progress_;
  int finished_ = -1;
};

}  // namespace remat::search
