#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "job/job.hpp"
#include "partition/segments.hpp"

namespace remat::stages {

/// Searches for stages that each have a plan within the stage budget. Planning a stage is slow, so it picks
/// the best chain of segments by estimated costs, plans those, and picks again with what it has learnt.
class BudgetSearch final : public Job {
 public:
  /// The problem must outlive the search, and its graph must not be empty.
  BudgetSearch(const PartitionProblem& problem, const SearchOptions& options);

  /// The leader must call this before the first round, with the best partition that ignores the budget.
  void start_from(Assignment stage_of) { unbudgeted_ = std::move(stage_of); }

  std::vector<Message> next_round() override;
  [[nodiscard]] Message run(const Message& task, Stop stop) const override;
  void absorb(const std::vector<Message>& results) override;
  [[nodiscard]] double progress() const override;

  /// Returns each stage's runs, or nothing until stages that fit are found.
  [[nodiscard]] const std::vector<Order>& plans() const { return plans_; }
  /// Returns a bottleneck that no partition within the budget is below. It is infinite if none can exist.
  [[nodiscard]] double bound() const { return bound_; }
  [[nodiscard]] int revision() const { return revision_; }

 private:
  enum class Kind : std::uint8_t { kOrder, kSegments, kPlan };
  /// An entry has what is known of the extra time that a segment spends on recomputation. An infinite time
  /// means that it has no plan.
  struct Entry {
    Segment segment;
    bool planned = false;
    double extra = 0;
    double least_extra = 0;
    /// This is the most extra time of any planned segment inside this one.
    double inner_extra = 0;
    /// The plan stays empty if the segment fits without recomputation.
    Order runs;
  };
  struct Chain {
    double bottleneck = 0;
    std::vector<std::size_t> entries;
  };

  [[nodiscard]] Chain best_chain(const std::function<double(const Entry&)>& extra) const;
  [[nodiscard]] std::vector<std::size_t> choose_entries() const;
  [[nodiscard]] bool is_spent() const;
  [[nodiscard]] Order ops_of(const Entry& entry) const;
  [[nodiscard]] Message plan_stage(Order ops, Stop stop) const;
  void absorb_order(const Message& result);
  void absorb_segments(const Message& result);
  void absorb_plan(Entry& entry, const Message& result);
  void update_best();

  const PartitionProblem& problem_;
  SearchOptions options_;
  Bytes budget_;
  Assignment unbudgeted_;
  /// Every stage is first measured with its operators in this order.
  Order low_peak_order_;
  CutPool pool_;
  std::vector<Entry> entries_;
  /// The current round plans these entries.
  std::vector<std::size_t> pending_;
  std::int64_t work_done_ = 0;
  std::int64_t work_at_gain_ = 0;

  std::vector<Order> plans_;
  double bottleneck_;
  double bound_ = 0;
  int revision_ = 0;
};

}  // namespace remat::stages
