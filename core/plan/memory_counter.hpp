#pragma once

#include <span>
#include <vector>

#include "remat/plan.hpp"

namespace remat {

/// Follows the memory in use as a plan's runs start and finish. This is the memory rule of docs/model.md: the
/// replay judges plans by it, and the scheduler asks it whether a run may start.
///
/// The caller must start the runs in the plan's order, and finish each with the footprint that it started
/// with. The arguments of the constructor must outlive the counter.
class MemoryCounter {
 public:
  /// Says what one run takes, which depends on when it starts.
  struct Footprint {
    RunIndex run = 0;
    /// If true, its first result takes over the storage of an input.
    bool in_place = false;
    /// It holds these bytes from its start to its finish.
    Bytes working = 0;
    /// Its results take these bytes as it finishes.
    Bytes results = 0;
  };

  /// Of `lives`, it needs which copies each run reads and makes, and which are never freed. A copy that may
  /// be made in place must name its input's storage in `shares`.
  MemoryCounter(const Problem& problem, std::span<const OpIndex> ops, const Lifetimes& lives);

  [[nodiscard]] Bytes in_use() const { return in_use_; }

  /// Tells whether the run would work in place if it started now.
  [[nodiscard]] bool can_work_in_place(RunIndex run) const;
  [[nodiscard]] Footprint footprint(RunIndex run, bool in_place) const;
  /// Tells whether a copy that the run makes counts from the run's start, and not from its finish.
  [[nodiscard]] bool counts_from_start(CopyIndex copy, const Footprint& footprint) const {
    return rule_ == MemoryRule::kAdditive &&
           !(footprint.in_place && copy == lives_.copy_begin[footprint.run]);
  }

  void start(const Footprint& footprint) { change(footprint.working); }
  /// Returns the memory in use as the run finishes, before its unread results are freed.
  Bytes finish(const Footprint& footprint);

  /// Goes back to the moment at which `in_use` was read. Pass every run that has finished since.
  void rewind(Bytes in_use, std::span<const RunIndex> finished);

 private:
  [[nodiscard]] Bytes bytes(CopyIndex copy) const { return graph_.result_bytes(lives_.copies[copy].result); }
  void change(Bytes by);

  const Graph& graph_;
  MemoryRule rule_;
  std::span<const OpIndex> ops_;
  const Lifetimes& lives_;
  /// For each copy, this counts the reads of its storage that have yet to finish.
  std::vector<std::int32_t> unread_;
  Bytes in_use_;
};

}  // namespace remat
