#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "remat/plan.hpp"

// A plan in the terms of the model that it is for; see docs/model.md.
namespace remat {

/// Returns the part of an operator's name that is not numbering or a path: "addmm" of "addmm_34".
[[nodiscard]] std::string_view operator_kind(std::string_view name);

/// Names the row of the operators that have no scope, in a graph where others do.
inline constexpr std::string_view kNoModule = "(no module)";

/// Sums up what a plan does with the operators of one module or of one kind.
struct BreakdownRow {
  /// The name is a module's dotted path, or a kind.
  std::string name;
  /// A module is included in the row at this position, unless it is outermost.
  std::optional<std::int32_t> parent;
  /// A module that is split has this many pieces, with names such as "piece 2 of 8". Any other row has 0.
  std::int32_t pieces = 0;
  /// These count the operators that run, those of them that run again, and their repeated runs.
  std::int32_t operators = 0;
  std::int32_t recomputed_operators = 0;
  std::int32_t recomputations = 0;
  /// This many bytes of their results are alive as Breakdown::run starts.
  Bytes kept = 0;
  /// This many more would be alive without recomputation. It is below 0 where results are held for a
  /// recomputation.
  Bytes saved = 0;
  /// Running each operator once takes `base_time`, and the recomputations take `paid_time`.
  Time base_time = 0;
  Time paid_time = 0;
};

struct Breakdown {
  /// The rows count memory at this run, where the order would have its peak if nothing were recomputed.
  RunIndex run = 0;
  BreakdownRow total;
  /// Each module comes before those inside it, which it includes, so the outermost add up to the total. A
  /// graph without scopes has none.
  std::vector<BreakdownRow> modules;
  /// The kinds are sorted by falling time paid, then by falling bytes saved and kept.
  std::vector<BreakdownRow> kinds;
  /// This says what is split, as in "layers.*.mlp (24 modules) in 4 pieces". It is empty if nothing is.
  std::string split;
};

/// Tells what a plan keeps and recomputes, by module and by kind of operator. It takes the runs one after
/// another, also those of a parallel plan, as far as they can be replayed.
[[nodiscard]] Breakdown breakdown(const Problem& problem, const Plan& plan);
/// Does the same for a caller that has `lifetimes(problem, plan)` already. A second replay of a long plan
/// would double the memory.
[[nodiscard]] Breakdown breakdown(const Problem& problem, const Plan& plan, const Lifetimes& lives);

/// Names the place where memory cannot be lowered, and what fills it there.
struct MemoryFloor {
  std::optional<OpIndex> op;
  /// This is the scope of `op`, or else of the largest tensor that has one.
  std::string module;
  /// These results take memory there. The largest comes first.
  std::vector<ResultIndex> tensors;
};

/// Explains a MemoryBound, whose `op` and `held` the caller passes. The tensors are those that are held, and
/// those that the operator reads and makes.
[[nodiscard]] MemoryFloor memory_floor(const Graph& graph, std::optional<OpIndex> op,
                                       std::span<const ResultIndex> held);
/// Explains the step at which a plan has its peak.
[[nodiscard]] MemoryFloor memory_floor(const Problem& problem, const Plan& plan);

}  // namespace remat
