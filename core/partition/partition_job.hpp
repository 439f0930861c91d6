#pragma once

#include <optional>

#include "job/job.hpp"
#include "partition/budget_search.hpp"
#include "partition/split_search.hpp"

namespace remat::stages {

/// Offers remat::partition as a job, for hosts that bring their own workers.
class PartitionJob final : public Job {
 public:
  /// Throws std::invalid_argument as remat::partition does.
  PartitionJob(const PartitionProblem& problem, const SearchOptions& options);

  std::vector<Message> next_round() override;
  [[nodiscard]] Message run(const Message& task, Stop stop) const override;
  void absorb(const std::vector<Message>& results) override;
  [[nodiscard]] double progress() const override;

  /// Returns the best partition so far.
  [[nodiscard]] Partition result() const;
  /// Returns a number that rises whenever `result` may have changed.
  [[nodiscard]] int revision() const { return splitting_.revision() + budgeting_.revision(); }

 private:
  /// A graph of no operators fits any budget.
  [[nodiscard]] bool has_budget() const { return problem_.stage_budget && problem_.graph.size() > 0; }
  [[nodiscard]] Assignment unbudgeted() const;

  PartitionProblem problem_;
  std::optional<OpIndex> too_large_;
  Model model_;
  SplitSearch splitting_;
  BudgetSearch budgeting_;
  bool in_budget_search_ = false;
};

}  // namespace remat::stages
