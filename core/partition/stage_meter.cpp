#include "partition/stage_meter.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace remat::stages {

StageMeter::StageMeter(const PartitionProblem& problem)
    : problem_(problem),
      graph_(problem.graph),
      results_(graph_.result_count()),
      member_(graph_.size()),
      resident_(graph_),
      alone_(memory_alone(problem)) {
  for (OpIndex op = 0; op < graph_.size(); ++op) alone_[op] -= resident_.of({&op, 1});
}

StageUsage StageMeter::measure(std::span<const OpIndex> ops) {
  ++call_;
  for (const OpIndex op : ops) member_[op] = call_;
  usage_ = {};
  const Bytes resident = resident_.of(ops);
  live_ = resident;
  for (const OpIndex op : ops) step_forwards(op);
  usage_.at_end = live_;
  for (auto op = ops.rbegin(); op != ops.rend(); ++op) {
    step_backwards(*op);
    usage_.least_peak = std::max(usage_.least_peak, resident + alone_[*op]);
  }
  usage_.at_start = live_;
  usage_.received = live_ - resident;
  usage_.peak = std::max(usage_.peak, live_);
  usage_.least_peak = std::max({usage_.least_peak, usage_.at_start, usage_.at_end});
  return usage_;
}

/// A result that the stage has not made is received, and so has storage of its own.
StageMeter::Held& StageMeter::storage_of(ResultIndex result) {
  Held& held = results_[result];
  if (held.known != call_) held = {call_, 0, result, sent_size(graph_, result)};
  return results_[held.storage];
}

void StageMeter::hold(ResultIndex result) {
  Held& storage = storage_of(result);
  if (std::exchange(storage.live, call_) != call_) live_ += storage.bytes;
}

/// Finds the storage of each of the operator's results, and holds those that outlast the stage.
void StageMeter::step_forwards(OpIndex op) {
  usage_.time += graph_.time_cost(op);
  const auto in_stage = [&](OpIndex other) { return member_[other] == call_; };
  std::optional<ResultIndex> viewed = graph_.view_of(op);
  for (const ResultIndex result : graph_.results(op)) {
    results_[result] = {call_, 0, result, graph_.result_bytes(result)};
    if (const auto source = std::exchange(viewed, std::nullopt)) {
      if (in_stage(graph_.producer(*source)) || reads(graph_, op, *source))
        results_[result].storage = storage_of(*source).storage;
    }
    const bool sent = !std::ranges::all_of(graph_.result_readers(result), in_stage);
    if (sent) usage_.sent += sent_size(graph_, result);
    if (sent || graph_.is_kept(result)) hold(result);
  }
}

Bytes StageMeter::bytes_in_place(OpIndex op) {
  const std::optional<ResultIndex> spent = graph_.inplace_of(op);
  if (!spent) return 0;
  const Held& storage = storage_of(*spent);
  const auto on_it = [&](ResultIndex input) { return &storage_of(input) == &storage; };
  const bool taken = storage.live != call_ && storage.bytes == results_[graph_.first_result(op)].bytes &&
                     std::ranges::count_if(graph_.reads(op), on_it) == 1;
  return taken ? storage.bytes : 0;
}

/// Turns what is live after the operator into what is live before it, and notes the peak on the way.
void StageMeter::step_backwards(OpIndex op) {
  Bytes made = 0;
  for (const ResultIndex result : graph_.results(op)) {
    made += results_[result].bytes;
    if (results_[result].live == call_) live_ -= results_[result].bytes;
  }
  usage_.peak = std::max(usage_.peak, live_ + made);
  const Bytes early = problem_.rule == MemoryRule::kAdditive ? made - bytes_in_place(op) : 0;
  for (const ResultIndex input : graph_.reads(op)) hold(input);
  usage_.peak = std::max(usage_.peak, live_ + graph_.run_mem(op) + early);
}

}  // namespace remat::stages
