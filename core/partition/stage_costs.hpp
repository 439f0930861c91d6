#pragma once

#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// Keeps the cost of each stage up to date as operators change stage. The model must outlive it.
class StageCosts {
 public:
  StageCosts(const Model& model, const Assignment& stage_of, std::int32_t stages);

  /// Moves an operator, in time proportional to its inputs. The caller must see to it that no edge is left
  /// going to an earlier stage.
  void move(Op op, std::int32_t stage);
  /// Sets the cost above which `penalty` counts, and the one that `stages_at_limit` compares with.
  void set_limits(Cost threshold, Cost limit);

  [[nodiscard]] std::int32_t stage(Op op) const { return stage_of_[op]; }
  [[nodiscard]] Cost bottleneck() const;
  /// Returns the sum of the squares by which the stages' costs exceed the threshold.
  [[nodiscard]] double penalty() const { return penalty_; }
  [[nodiscard]] std::int32_t stages_at_limit() const { return stages_at_limit_; }

 private:
  /// This counts a result's readers in one stage.
  struct StageReaders {
    std::int32_t stage = 0;
    std::int32_t readers = 0;
  };

  [[nodiscard]] StageReaders* find_readers(Result result, std::int32_t stage);
  void add_read(Result result, std::int32_t stage);
  void drop_read(Result result, std::int32_t stage);
  void count_receiver(Result result, std::int32_t stage, std::int32_t sign);
  void charge(std::int32_t stage, Cost amount);
  void weigh(Cost cost, std::int32_t sign);

  const Model& model_;
  Assignment stage_of_;
  std::vector<Cost> costs_;
  /// Each result has room for as many as it has readers, and uses the first few.
  std::vector<StageReaders> stage_readers_;
  std::vector<std::int32_t> reading_stages_;
  /// This counts, for each result, the stages other than its own that read it.
  std::vector<std::int32_t> receivers_;
  Cost threshold_ = 0;
  Cost limit_ = 0;
  double penalty_ = 0;
  std::int32_t stages_at_limit_ = 0;
};

}  // namespace remat::stages
