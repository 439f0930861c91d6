#pragma once

#include <optional>

#include "search/chain/chain.hpp"

namespace remat::search {

/// Places checkpoints as Revolve does (Griewank and Walther, 2000), which is optimal for a chain of like
/// layers at any length. Dynamic programming plans short segments; there is no plan if one does not fit.
[[nodiscard]] std::optional<ChainPlan> plan_binomially(Chain chain, Bytes memory);

}  // namespace remat::search
