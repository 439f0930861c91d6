#pragma once

#include <string_view>

#include "remat/plan.hpp"
#include "text/read/numbers.hpp"

namespace remat::text {

inline constexpr std::string_view kNoBytesInSlots =
    "is in bytes, but the graph has no sizes and counts slots; give a number of slots, or give it sizes";

/// A budget of p% is `fixed` and p% of `whole`. Both are 0 for any other budget.
struct BudgetScale {
  Bytes fixed = 0;
  Bytes whole = 0;
};

[[nodiscard]] inline BudgetScale budget_scale(std::string_view budget, const Graph& graph, MemoryRule rule) {
  if (!is_percentage(budget)) return {};
  return {graph.resident(), file_order_peak(graph, rule) - graph.resident()};
}

}  // namespace remat::text
