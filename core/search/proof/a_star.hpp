#pragma once

#include "job/work.hpp"
#include "search/proof/small_instance.hpp"

namespace remat::search {

/// Solves the game by A* (Hart, Nilsson and Raphael, 1968) over sets of live values, from the end of the plan
/// to its start. If the work runs out, the answer still holds a valid bound.
[[nodiscard]] Answer a_star(const PebbleGame& game, WorkLimit& work);

}  // namespace remat::search
