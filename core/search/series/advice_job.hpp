#pragma once

#include "search/series/least_memory_job.hpp"

namespace remat::search {

/// For a problem that `solve` found no plan for, finds the least budget, and then tries the other rule and
/// recomputation.
class AdviceJob final : public LeastMemoryJob {
 public:
  AdviceJob(const Problem& problem, const Solution& unsolved, const SearchOptions& options);

  [[nodiscard]] const Advice& advice() const { return advice_; }

 private:
  [[nodiscard]] std::optional<Query> next_query() override;
  [[nodiscard]] std::vector<const Solution*> known(const Query& query) const override;
  void take(const Query& query, const Solution& solution) override;

  Bytes budget_;
  Advice advice_;
  bool has_working_budget_ = false;
  /// These changed settings are still to be tried, from the back of the list.
  std::vector<Query> trials_;
};

}  // namespace remat::search
