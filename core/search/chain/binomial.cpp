#include "search/chain/binomial.hpp"

#include <utility>

#include "search/chain/interval_dp.hpp"

namespace remat::search {
namespace {

/// Dynamic programming costs about the square of this for each layer, and gains little from more.
constexpr std::int32_t kLongestLeaf = 12;

/// Returns the fewest and the most layers that an optimal plan passes over before the next checkpoint. With s
/// snapshots and r repetitions, s + r choose s layers can be reversed.
std::pair<std::int32_t, std::int32_t> optimal_splits(std::int32_t length, double snapshots) {
  double shorter = 0;
  double reach = 1;
  double repetitions = 1;
  for (; reach * (snapshots + repetitions) / repetitions < length; ++repetitions) {
    shorter = std::exchange(reach, reach * (snapshots + repetitions) / repetitions);
  }
  const double longer = reach * (snapshots + repetitions) / repetitions;
  return {static_cast<std::int32_t>(std::max({shorter, length - (longer - reach), 1.0})),
          static_cast<std::int32_t>(std::min({reach, length - (reach - shorter), length - 1.0}))};
}

class BinomialPlanner {
 public:
  explicit BinomialPlanner(Chain chain) : chain_(chain), passes_(chain.size() + 1) {
    Bytes waiting = 0;
    for (const Link& link : chain) waiting = std::max(waiting, link.waiting());
    for (std::size_t index = 0; index < chain.size(); ++index) {
      const LayerOptions& layer = *chain[index].layer;
      working_ = std::max({working_, layer.pass_peak + waiting, layer.least_peak + chain[index].ambient});
      checkpoint_ += layer.inputs;
      passes_[index + 1] = passes_[index] + layer.pass_cost;
    }
    checkpoint_ = std::max<Bytes>((checkpoint_ + std::ssize(chain) - 1) / std::ssize(chain), 1);
  }

  std::optional<ChainPlan> plan(Bytes memory) && {
    // Segments nest as deep as the chain is long when no checkpoint fits, so this does not recurse.
    std::vector<Interval> rests;
    for (Interval open{0, static_cast<std::int32_t>(chain_.size()), memory};;) {
      if (open.end - open.begin > kLongestLeaf) {
        const std::int32_t split = choose_split(open);
        rests.push_back({split, open.end, open.memory - inputs(open.begin), plan_.picks.size()});
        plan_.picks.push_back({.length = split - open.begin});
        plan_.cost += passes_[split] - passes_[open.begin];
        open.end = split;
        continue;
      }
      const IntervalDp leaf(chain_.subspan(open.begin, open.end - open.begin), open.memory, kMaxValue);
      if (leaf.front().empty()) return {};
      leaf.append(leaf.front().back(), plan_);
      if (rests.empty()) return std::move(plan_);
      open = rests.back();
      rests.pop_back();
      plan_.picks[open.after].inside = static_cast<std::int32_t>(plan_.picks.size() - open.after - 1);
    }
  }

 private:
  struct Interval {
    std::int32_t begin = 0;
    std::int32_t end = 0;
    Bytes memory = 0;
    /// The interval follows the segment with this index among the picks.
    std::size_t after = 0;
  };

  [[nodiscard]] Bytes inputs(std::int32_t layer) const { return chain_[layer].layer->inputs; }

  /// Returns the optimal place with the smallest checkpoint, or the last layer if there is room for none.
  [[nodiscard]] std::int32_t choose_split(const Interval& interval) const {
    const Bytes spare = interval.memory - inputs(interval.begin) - working_;
    const Bytes snapshots = 1 + std::min<Bytes>(spare / checkpoint_, interval.end - interval.begin);
    if (snapshots < 2) return interval.end - 1;
    const auto [least, most] = optimal_splits(interval.end - interval.begin, static_cast<double>(snapshots));
    std::int32_t split = interval.begin + least;
    for (std::int32_t other = split; other <= interval.begin + most; ++other) {
      if (inputs(other) < inputs(split)) split = other;
    }
    return inputs(split) <= spare ? split : interval.end - 1;
  }

  Chain chain_;
  /// Holds for each layer the cost of passing over all those before it.
  std::vector<double> passes_;
  /// No layer needs more than `working_` with no checkpoint held. `checkpoint_` is a checkpoint's mean size.
  Bytes working_ = 0;
  Bytes checkpoint_ = 0;
  ChainPlan plan_;
};

}  // namespace

std::optional<ChainPlan> plan_binomially(Chain chain, Bytes memory) {
  return BinomialPlanner(chain).plan(memory);
}

}  // namespace remat::search
