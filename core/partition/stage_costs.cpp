#include "partition/stage_costs.hpp"

#include <algorithm>

namespace remat::stages {

StageCosts::StageCosts(const Model& model, const Assignment& stage_of, std::int32_t stages)
    : model_(model),
      stage_of_(stage_of),
      costs_(stages),
      stage_readers_(model.reads.edge_count()),
      reading_stages_(model.result_count()),
      receivers_(model.result_count()) {
  for (Op op = 0; op < model.count(); ++op) {
    charge(stage(op), model.time[op]);
    for (const Result input : model.reads[op]) add_read(input, stage(op));
  }
  set_limits(0, 0);
}

void StageCosts::set_limits(Cost threshold, Cost limit) {
  threshold_ = threshold;
  limit_ = limit;
  penalty_ = 0;
  stages_at_limit_ = 0;
  for (const Cost cost : costs_) weigh(cost, 1);
}

Cost StageCosts::bottleneck() const {
  return *std::ranges::max_element(costs_);
}

inline void StageCosts::weigh(Cost cost, std::int32_t sign) {
  const auto above = static_cast<double>(std::max<Cost>(0, cost - threshold_));
  penalty_ += sign * above * above;
  if (cost >= limit_) stages_at_limit_ += sign;
}

inline void StageCosts::charge(std::int32_t stage, Cost amount) {
  weigh(costs_[stage], -1);
  weigh(costs_[stage] += amount, 1);
}

inline StageCosts::StageReaders* StageCosts::find_readers(Result result, std::int32_t stage) {
  StageReaders* const first = stage_readers_.data() + model_.result_readers.first_edge(result);
  for (StageReaders* entry = first; entry != first + reading_stages_[result]; ++entry) {
    if (entry->stage == stage) return entry;
  }
  return nullptr;
}

/// Adds or removes a stage among those that read the result.
inline void StageCosts::count_receiver(Result result, std::int32_t stage, std::int32_t sign) {
  if (stage == stage_of_[model_.producer[result]]) return;
  charge(stage, sign * model_.transfer[result]);
  receivers_[result] += sign;
  if (receivers_[result] == (sign > 0 ? 1 : 0))
    charge(stage_of_[model_.producer[result]], sign * model_.transfer[result]);
}

void StageCosts::add_read(Result result, std::int32_t stage) {
  if (StageReaders* const entry = find_readers(result, stage)) {
    ++entry->readers;
    return;
  }
  stage_readers_[model_.result_readers.first_edge(result) + reading_stages_[result]++] = {stage, 1};
  count_receiver(result, stage, 1);
}

void StageCosts::drop_read(Result result, std::int32_t stage) {
  StageReaders* const entry = find_readers(result, stage);
  if (--entry->readers > 0) return;
  *entry = stage_readers_[model_.result_readers.first_edge(result) + --reading_stages_[result]];
  count_receiver(result, stage, -1);
}

void StageCosts::move(Op op, std::int32_t stage) {
  const std::int32_t from = stage_of_[op];
  for (const Result input : model_.reads[op]) {
    drop_read(input, from);
    add_read(input, stage);
  }
  Cost at_old = -model_.time[op];
  Cost at_new = model_.time[op];
  for (const Result result : model_.makes[op]) {
    const Cost transfer = model_.transfer[result];
    const int read_at_old = find_readers(result, from) != nullptr ? 1 : 0;
    const int read_at_new = find_readers(result, stage) != nullptr ? 1 : 0;
    at_old += read_at_old * transfer - (receivers_[result] > 0 ? transfer : 0);
    receivers_[result] += read_at_old - read_at_new;
    at_new += (receivers_[result] > 0 ? transfer : 0) - read_at_new * transfer;
  }
  charge(from, at_old);
  charge(stage, at_new);
  stage_of_[op] = stage;
}

}  // namespace remat::stages
