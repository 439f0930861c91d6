#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "remat/allocate.hpp"
#include "text/report/report.hpp"

namespace remat::report {

/// Refers to the plan behind a layout.
struct PlanStorage {
  const PlanFacts& facts;
  const PlanBuffers& found;
  BufferActions list = buffer_actions(found);

  [[nodiscard]] std::span<const BufferAction> actions(RunIndex run) const;
  [[nodiscard]] std::span<const CopyStorage> results(RunIndex run) const;
};

/// Gathers all that a report says about a layout. What it refers to must outlive it.
struct LayoutFacts {
  std::span<const Buffer> buffers;
  const AllocateOptions& options;
  const Layout& layout;
  /// A table of buffers has no plan, and leaves this null.
  const PlanStorage* plan = nullptr;
  bool stopped = false;

  /// kInfeasible and kUnknown concern the capacity, and kOptimal means that no arena is smaller.
  [[nodiscard]] Status status() const;
  /// Returns by how much the arenas together exceed the plan's budget, or 0.
  [[nodiscard]] Bytes over_budget() const;
  /// If they exceed it, this returns a budget that leaves room for the same share of waste, if there is one.
  [[nodiscard]] std::optional<Bytes> tighter_budget() const;
  /// Counts the pool blocks or slots of all devices.
  [[nodiscard]] std::int64_t block_count() const;
  /// A table of buffers counts bytes.
  [[nodiscard]] MemoryText memory() const {
    return MemoryText(plan == nullptr ? Graph() : plan->facts.graph);
  }
};

[[nodiscard]] std::string_view strategy_word(Strategy strategy);

void write_layout_json(Writer& out, const LayoutFacts& facts);
void write_layout_text(Writer& out, const LayoutFacts& facts, const WriteOptions& options);

}  // namespace remat::report
