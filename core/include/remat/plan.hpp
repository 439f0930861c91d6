#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "remat/graph.hpp"

// Plans, and the replay that judges them by the rules in docs/model.md.
namespace remat {

/// Says when a result starts to count against the budget.
enum class MemoryRule : std::uint8_t {
  /// It counts from the start of its operator.
  kAdditive,
  /// It counts once its operator has finished and let go of its scratch memory and spent inputs.
  kOverlap,
};

inline constexpr std::int32_t kUnlimitedLanes = std::numeric_limits<std::int32_t>::max();

/// Holds everything that decides whether a plan is valid.
struct Problem {
  Graph graph;
  Bytes budget = kMaxValue;
  MemoryRule rule = MemoryRule::kAdditive;
  /// This operator, the producers of the graph's kept outputs and what they depend on must run. With neither,
  /// every operator must.
  std::optional<OpIndex> output;
  /// No more than this many runs may be in progress at once.
  std::int32_t lanes = 1;
  /// If false, no operator may run twice.
  bool recompute = true;
  /// If true, every operator must run, whatever the outputs are.
  bool require_all = false;

  [[nodiscard]] bool requires_everything() const {
    return require_all || (!output && graph.outputs().empty());
  }
};

/// A run's position in a Plan, from 0.
using RunIndex = std::int32_t;

/// Lists runs in the order in which they start. An operator that occurs again is recomputed.
struct Plan {
  std::vector<OpIndex> ops;
  /// Give one start time for each run, or none if every run starts as the one before it ends.
  std::vector<Time> starts;

  bool operator==(const Plan&) const = default;
};

/// Describes the first thing that is wrong with a plan.
struct Violation {
  enum class Kind : std::uint8_t {
    kUnknownOperator,
    kInputNotRun,
    kInputNotFinished,
    kStartsOutOfOrder,
    kNoFreeLane,
    kRunAgain,
    kTooLong,
    kOverBudget,
    kRequiredNotRun,
  };
  Kind kind = Kind::kUnknownOperator;
  /// This run is at fault. For kRequiredNotRun it is the plan's length.
  RunIndex run = 0;
  /// The message is a sentence for people, which counts steps from 1.
  std::string message;
};

/// Records what a plan does, with one entry for each run in every array.
///
/// The arrays stop before a run that cannot be made at all; what it and later runs read is still held. Going
/// over the budget, repeating a `once` operator or leaving out a required one does not stop them, so such a
/// plan can still be drawn. Every figure of memory includes the graph's resident bytes.
struct Replay {
  std::vector<Time> start;
  std::vector<Time> finish;
  /// A run takes the lowest lane that is free at its start.
  std::vector<std::int32_t> lane;
  /// Counts the operator's earlier runs, so it is above 0 for a recomputation.
  std::vector<std::int32_t> repeat;
  /// This much memory is in use just before the run starts.
  std::vector<Bytes> memory_before;
  /// This much is in use once it has started.
  std::vector<Bytes> memory_during;
  /// This much is in use as it finishes, with its own results even if nobody reads them.
  std::vector<Bytes> memory_after;
  /// This much is left once those unread results have been freed.
  std::vector<Bytes> memory_left;
  /// Lists the runs in the order in which they finish.
  std::vector<RunIndex> finish_order;

  /// The last run finishes at this time.
  Time time = 0;
  Bytes peak = 0;
  /// Memory first reaches its peak at the start or the finish of this run.
  RunIndex peak_run = 0;
  /// A plan is valid only if this is empty, so check it before relying on the figures.
  std::optional<Violation> violation;

  [[nodiscard]] RunIndex size() const { return static_cast<RunIndex>(start.size()); }
};

/// Runs any plan by the rules, trusting nothing. Every figure that a user sees comes from here.
[[nodiscard]] Replay replay(const Problem& problem, const Plan& plan);

/// Gives a copy's position in Lifetimes, from 0.
using CopyIndex = std::int32_t;
inline constexpr RunIndex kNeverFreed = -1;

/// A copy is one result of one run. It takes Graph::result_bytes from its run's start or finish until the
/// finish of `freed_by`.
struct Copy {
  /// Says whether it has storage of its own, takes over an input's, shows an input's, or is the caller's.
  enum class Kind : std::uint8_t { kOwn, kInPlace, kView, kExternal };
  RunIndex run = 0;
  ResultIndex result = 0;
  /// A view shows the storage of this copy, which is no view itself. A copy in place takes over the storage
  /// of this one. Any other copy names itself.
  CopyIndex shares = 0;
  /// It is freed by the reader that finishes last, those of its views included, or else by its own run. This
  /// is kNeverFreed for a kept output, and for what is read beyond the end of a replay that stops short.
  RunIndex freed_by = 0;
  Kind kind = Kind::kOwn;
  /// If true, it counts against the budget from its run's start, and otherwise from its finish.
  bool counts_from_start = false;
};

/// Adds to a replay the life of every copy.
struct Lifetimes {
  Replay replay;
  /// The copies are listed by run, and within a run by result. Those of a run begin at `copy_begin[run]`.
  std::vector<Copy> copies;
  std::vector<CopyIndex> copy_begin;
  /// The copies that each run reads, in the order of Graph::reads, begin at `read[read_begin[run]]`.
  std::vector<CopyIndex> read;
  std::vector<std::int32_t> read_begin;

  [[nodiscard]] auto made_by(RunIndex run) const {
    return std::views::iota(copy_begin[run], copy_begin[run + 1]);
  }
  [[nodiscard]] std::span<const CopyIndex> read_by(RunIndex run) const {
    return {read.data() + read_begin[run], read.data() + read_begin[run + 1]};
  }
  /// Returns the copy whose bytes a reader of this one reads.
  [[nodiscard]] CopyIndex storage_of(CopyIndex copy) const {
    return copies[copy].kind == Copy::Kind::kView ? copies[copy].shares : copy;
  }
};

/// Replays the plan as `replay` does, for a caller that must know which result is in memory when.
[[nodiscard]] Lifetimes lifetimes(const Problem& problem, const Plan& plan);

/// Returns the operators that must run, in ascending order.
[[nodiscard]] std::vector<OpIndex> required_ops(const Problem& problem);

/// Returns the peak of running every operator once, in file order. A budget of p% is the resident bytes and
/// p% of the rest of this peak.
[[nodiscard]] Bytes file_order_peak(const Graph& graph, MemoryRule rule);

}  // namespace remat
