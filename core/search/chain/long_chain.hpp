#pragma once

#include <optional>

#include "search/chain/chain.hpp"
#include "search/techniques.hpp"

namespace remat::search {

/// Plans a chain of any length within `memory`. As many of its last layers as `work` affords are planned by
/// dynamic programming, and the rest greedily, at the least price of memory that leaves room for those. With
/// few checkpoints, the binomial schedule does better, and is taken instead.
[[nodiscard]] std::optional<ChainPlan> plan_chain(Chain chain, Bytes memory, std::int64_t work,
                                                  const Techniques& use = {});

}  // namespace remat::search
