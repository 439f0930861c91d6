#include "search/chain/prices.hpp"

#include <algorithm>

#include "graph/random.hpp"

namespace remat::search {
namespace {

/// Deeper nesting is left to the binomial schedule. This also bounds the depth of recursion.
constexpr std::size_t kDeepest = 40;
/// So many layers can stand for the chain, and prices settle in so many steps.
constexpr std::size_t kSampleSize = 64;
constexpr int kNewtonSteps = 6;

struct Typical {
  double cost = 0;
  double kept = 0;
  double pass_cost = 0;
};

/// Sums over a sample of the layers, which is drawn at random lest it fall in step with their pattern.
Typical typical_at(Chain chain, double price) {
  Typical sum;
  Random random(0);
  const std::size_t stride = (chain.size() + kSampleSize - 1) / kSampleSize;
  for (std::size_t begin = 0; begin + stride <= chain.size(); begin += stride) {
    const LayerOptions& own = *chain[begin + random.below(static_cast<std::int32_t>(stride))].layer;
    const Option& option = own.best_at(price);
    sum.cost += option.priced(price);
    sum.kept += static_cast<double>(option.kept);
    sum.pass_cost += own.pass_cost;
  }
  return sum;
}

/// The cost is concave in the price, so Newton's method closes in from below.
double price_for(Chain chain, double cost) {
  double price = 0;
  for (int step = 0; step < kNewtonSteps; ++step) {
    const Typical typical = typical_at(chain, price);
    if (typical.kept == 0 || typical.cost >= cost) break;
    price += (cost - typical.cost) / typical.kept;
  }
  return price;
}

}  // namespace

Prices balanced_prices(Chain chain, double outermost) {
  Prices prices;
  Typical typical = typical_at(chain, outermost);
  for (double price = outermost; price > 0 && prices.size() < kDeepest;
       price = price_for(chain, typical.cost)) {
    prices.push_back(price);
    typical.cost -= typical.pass_cost;
  }
  return prices;
}

PriceRange price_range(Chain chain) {
  constexpr double kCheapestShare = 1.0 / 4096;
  double cost = 0;
  double least_kept = 1;
  double most_kept = 1;
  for (const Link& link : chain) {
    const Option& leanest = *std::ranges::min_element(link.layer->options, {}, &Option::kept);
    cost += leanest.through;
    least_kept += static_cast<double>(leanest.kept);
    most_kept += static_cast<double>(link.layer->best_at(0).kept);
  }
  return {kCheapestShare * cost / most_kept, kDeepest * cost / least_kept};
}

}  // namespace remat::search
