#pragma once

#include <optional>

#include "search/findings.hpp"

namespace remat::search {

/// Holds what is known about a request, in the graph's terms.
struct Knowledge {
  /// This is the best plan so far that is within the budget.
  std::optional<ScoredPlan> best;
  /// No sequential plan within the budget is faster.
  Time time_bound = 0;
  /// No plan has a lower peak. Above the budget, it proves that nothing fits.
  Bytes memory_bound = 0;
  /// No sequential plan is better than `best`, on either count.
  bool settled = false;
};

/// Improves what is known by exact search, as far as the work goes. docs/proofs.md has the arguments.
[[nodiscard]] Knowledge search_exactly(const Request& request, Knowledge known, WorkLimit& work);

}  // namespace remat::search
