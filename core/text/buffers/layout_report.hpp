#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "remat/allocate.hpp"
#include "text/report/report.hpp"

namespace remat::report {

/// The plan behind a layout.
struct PlanStorage {
  const PlanFacts& facts;
  const PlanBuffers& found;
  BufferActions list = buffer_actions(found);

  [[nodiscard]] std::span<const BufferAction> actions(RunIndex run) const;
  [[nodiscard]] std::span<const CopyStorage> results(RunIndex run) const;
};

/// A layout with everything that a report says about it. It refers to all of them.
struct LayoutFacts {
  std::span<const Buffer> buffers;
  const AllocateOptions& options;
  const Layout& layout;
  /// Null for a table of buffers.
  const PlanStorage* plan = nullptr;
  bool stopped = false;

  /// kInfeasible and kUnknown concern the capacity. kOptimal: no arena is smaller.
  [[nodiscard]] Status status() const;
  /// By how much the arenas together exceed the plan's budget, or 0.
  [[nodiscard]] Bytes over_budget() const;
  /// When they do: a budget that leaves room for the same share of waste, if there is one.
  [[nodiscard]] std::optional<Bytes> tighter_budget() const;
  /// Pool blocks or slots, over all devices.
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
