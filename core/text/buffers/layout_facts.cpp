#include <algorithm>

#include "text/buffers/layout_report.hpp"

namespace remat::report {

std::span<const BufferAction> PlanStorage::actions(RunIndex run) const {
  return std::span(list.actions).first(list.begin[run + 1]).subspan(list.begin[run]);
}

std::span<const CopyStorage> PlanStorage::results(RunIndex run) const {
  return std::span(found.copies).first(found.copy_begin[run + 1]).subspan(found.copy_begin[run]);
}

Status LayoutFacts::status() const {
  if (const Bytes capacity = options.capacity.value_or(kMaxValue); !layout.fits(capacity)) {
    const auto hopeless = [&](const Arena& arena) { return arena.proved_bound > capacity; };
    return std::ranges::any_of(layout.arenas, hopeless) ? Status::kInfeasible : Status::kUnknown;
  }
  const auto least = [](const Arena& arena) { return arena.size == arena.proved_bound; };
  return std::ranges::all_of(layout.arenas, least) ? Status::kOptimal : Status::kFeasible;
}

Bytes LayoutFacts::over_budget() const {
  return plan == nullptr ? 0 : std::max<Bytes>(0, layout.arena() - plan->facts.problem.budget);
}

std::optional<Bytes> LayoutFacts::tighter_budget() const {
  if (over_budget() == 0) return std::nullopt;
  const Bytes peak = plan->facts.replay.peak;
  const double share = static_cast<double>(plan->facts.problem.budget) / static_cast<double>(layout.arena());
  const Bytes tighter = std::min(peak - 1, static_cast<Bytes>(static_cast<double>(peak) * share));
  return tighter > 0 ? std::optional(tighter) : std::nullopt;
}

std::int64_t LayoutFacts::block_count() const {
  std::int64_t count = 0;
  for (const Arena& arena : layout.arenas) count += arena.blocks;
  return count;
}

std::string_view strategy_word(Strategy strategy) {
  return strategy == Strategy::kOffsets ? "offsets" : strategy == Strategy::kPool ? "pool" : "slots";
}

}  // namespace remat::report
