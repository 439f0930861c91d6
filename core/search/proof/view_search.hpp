#pragma once

#include "job/work.hpp"
#include "remat/plan.hpp"
#include "search/proof/small_instance.hpp"

namespace remat::search {

/// Solves the game on the graph itself, where views of different copies of a result hold storage apart.
/// `relaxed` must be the problem's instance with relaxed views. The order that it gives has the graph's
/// operators. This is Dijkstra's algorithm, so it finishes only on the smallest graphs.
[[nodiscard]] Answer search_with_views(const Problem& problem, const Instance& relaxed,
                                       const PebbleGame& game, WorkLimit& work);

}  // namespace remat::search
