#pragma once

#include <vector>

#include "search/chain/chain.hpp"

namespace remat::search {

/// Holds the price of a kept byte at each depth of nesting, from the outside in.
using Prices = std::vector<double>;

/// Returns prices at which a typical layer costs the same at every depth, counting a pass for each level.
/// That is where the best plan of a long chain stands: no layer gains by moving in or out.
[[nodiscard]] Prices balanced_prices(Chain chain, double outermost);

/// Plans differ only while the outermost price lies in this range.
struct PriceRange {
  double low = 0;
  double high = 0;
};

[[nodiscard]] PriceRange price_range(Chain chain);

}  // namespace remat::search
