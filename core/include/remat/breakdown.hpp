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

/// The part of an operator's name that is not numbering or a path: "addmm" of "addmm_34".
[[nodiscard]] std::string_view operator_kind(std::string_view name);

/// The row of the operators that have no scope, in a graph where others do.
inline constexpr std::string_view kNoModule = "(no module)";

/// What a plan does with the operators of one module or of one kind.
struct BreakdownRow {
  /// A module's dotted path, or a kind.
  std::string name;
  /// For a module, the position of the row that includes it.
  std::optional<std::int32_t> parent;
  /// For a module that is split, how many pieces it has, and otherwise 0. They are named "piece 2 of 8".
  std::int32_t pieces = 0;
  /// Those that run, and those of them that run again.
  std::int32_t operators = 0;
  std::int32_t recomputed_operators = 0;
  std::int32_t recomputations = 0;
  /// The bytes of their results that are alive as Breakdown::run starts.
  Bytes kept = 0;
  /// How many more would be without recomputation. Below 0 where results are held for a recomputation.
  Bytes saved = 0;
  /// Of running each once, and of the recomputations.
  Time base_time = 0;
  Time paid_time = 0;
};

struct Breakdown {
  /// The run at which the same order would have its peak if nothing were recomputed.
  RunIndex run = 0;
  BreakdownRow total;
  /// Each before those inside it, which it includes, so the outermost add up to the total. Empty for a graph
  /// without scopes.
  std::vector<BreakdownRow> modules;
  /// By falling time paid, then by falling bytes saved and kept.
  std::vector<BreakdownRow> kinds;
  /// What is split, such as "layers.*.mlp (24 modules) in 4 pieces". Empty if nothing is.
  std::string split;
};

/// Takes the runs one after another, also those of a parallel plan, as far as they can be replayed.
[[nodiscard]] Breakdown breakdown(const Problem& problem, const Plan& plan);

/// The place where memory cannot be lowered, and what fills it there.
struct MemoryFloor {
  std::optional<OpIndex> op;
  /// The scope of `op`, or else of the largest tensor that has one.
  std::string module;
  /// Results that take memory, largest first.
  std::vector<ResultIndex> tensors;
};

/// For the place of a MemoryBound: what is held there, with what its operator reads and makes.
[[nodiscard]] MemoryFloor memory_floor(const Graph& graph, std::optional<OpIndex> op,
                                       std::span<const ResultIndex> held);
/// For the step at which a plan has its peak.
[[nodiscard]] MemoryFloor memory_floor(const Problem& problem, const Plan& plan);

}  // namespace remat
