#include "search/chain/long_chain.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/chain/binomial.hpp"
#include "search/chain/greedy.hpp"
#include "search/chain/interval_dp.hpp"

namespace remat::search {
namespace {

/// Planning a layer greedily takes this much work, which decides how many prices are tried.
constexpr std::int64_t kGreedyWork = 24;
constexpr std::int64_t kFewestAttempts = 12;
constexpr std::int64_t kMostAttempts = 32;

/// Bisects first the price and then the layer at which it drops, for the head of a chain whose tail is
/// solved.
class PriceSearch {
 public:
  PriceSearch(Chain chain, std::int32_t head, Bytes memory, const IntervalDp& tail)
      : chain_(chain), head_(head), memory_(memory), tail_(tail) {}

  /// Returns the head that is cheapest together with the tail. Its cost leaves the tail out.
  std::optional<GreedyPlan> run(std::int64_t attempts) && {
    auto [low, high] = price_range(chain_);
    if (leaves_room(0, 0, 0)) return std::move(best_);
    for (std::int64_t left = (attempts + 1) / 2; left > 0; --left) {
      const double middle = std::sqrt(low * high);
      (leaves_room(middle, middle, 0) ? high : low) = middle;
    }
    std::int32_t too_soon = 0;
    std::int32_t late_enough = head_;
    for (std::int64_t left = attempts / 2; left > 0 && too_soon + 1 < late_enough; --left) {
      const std::int32_t middle = (too_soon + late_enough) / 2;
      (leaves_room(high, low, middle) ? late_enough : too_soon) = middle;
    }
    if (!best_) leaves_room(high, high, 0);
    return std::move(best_);
  }

 private:
  /// Plans the head, and returns whether it leaves the tail as much memory as that would buy at its price.
  bool leaves_room(double early, double late, std::int32_t switch_at) {
    GreedyPlan tried = plan_greedily(
        chain_, head_, memory_, {balanced_prices(chain_, early), balanced_prices(chain_, late), switch_at});
    const IntervalDp::Point* end = tried.length == head_ ? tail_.best_within(tried.room) : nullptr;
    const double price = std::max(late, tried.last_yield);
    const auto priced = [price](const IntervalDp::Point& p) {
      return p.cost + price * static_cast<double>(p.need);
    };
    const bool enough = end != nullptr && std::ranges::min(tail_.front(), {}, priced).need <= tried.room;
    if (end != nullptr && (!best_ || tried.plan.cost + end->cost < total_cost_)) {
      total_cost_ = tried.plan.cost + end->cost;
      best_ = std::move(tried);
    }
    return enough;
  }

  Chain chain_;
  std::int32_t head_;
  Bytes memory_;
  const IntervalDp& tail_;
  std::optional<GreedyPlan> best_;
  double total_cost_ = 0;
};

/// Returns whether any segment starts with a segment.
bool nests(const ChainPlan& plan) {
  const auto are_segments = [](const Pick& a, const Pick& b) { return a.is_segment() && b.is_segment(); };
  return std::ranges::adjacent_find(plan.picks, are_segments) != plan.picks.end();
}

}  // namespace

std::optional<ChainPlan> plan_chain(Chain chain, Bytes memory, std::int64_t work, const Techniques& use) {
  const IntervalDp tail(chain, memory, use.chain_dp ? work / 2 : 0);
  if (tail.front().empty()) return std::nullopt;
  const std::int32_t head = tail.begin();
  std::optional<GreedyPlan> found;
  if (head == 0) {
    found = {.room = memory};
  } else if (use.chain_prices) {
    found = PriceSearch(chain, head, memory, tail)
                .run(std::clamp(work / (kGreedyWork * head), kFewestAttempts, kMostAttempts));
  }
  if (found) tail.append(*tail.best_within(found->room), found->plan);
  const bool has_few_checkpoints = head > 0 && (!found || nests(found->plan));
  std::optional<ChainPlan> binomial =
      has_few_checkpoints && use.chain_binomial ? plan_binomially(chain, memory) : std::nullopt;
  if (!found || (binomial && binomial->cost < found->plan.cost)) return binomial;
  return std::move(found->plan);
}

}  // namespace remat::search
