#include "partition/filling.hpp"

#include <algorithm>
#include <cstdlib>

#include "graph/sort.hpp"
#include "partition/orders.hpp"
#include "partition/stage_meter.hpp"

namespace remat::stages {
namespace {

constexpr double kUnlimitedCost = std::numeric_limits<double>::infinity();
/// The bisection of the cost limit ends within this share.
constexpr double kLimitTolerance = 0.002;
/// The stages next to the middle are also offered at each of this many fractions of their length.
constexpr std::int32_t kFractions = 8;

class Filler {
 public:
  Filler(const PartitionProblem& problem, const Order& order)
      : problem_(problem), order_(order), meter_(problem) {}

  Filling run() {
    const auto count = static_cast<std::int32_t>(order_.size());
    Cuts best = fill(kUnlimitedCost, false);
    const bool both_ends = !best.middle_fits;
    if (both_ends) best = fill(kUnlimitedCost, true);
    // A lower limit moves work from the filled stages to the middle, which helps until that is the dearest.
    double low = static_cast<double>(measure(0, count).time) / problem_.stages;
    if (both_ends) low = std::max(low, best.middle_cost);
    for (double high = best.bottleneck(); high - low > kLimitTolerance * high;) {
      const double limit = (low + high) / 2;
      Cuts cuts = fill(limit, both_ends);
      if (cuts.middle_cost > limit || !(both_ends || cuts.middle_fits)) {
        low = limit;
      } else {
        best = std::move(cuts);
        high = best.bottleneck();
      }
    }
    Filling filling{.cuts = best.front, .middle_peak = best.middle_peak};
    filling.cuts.insert(filling.cuts.end(), best.back.begin(), best.back.end());
    if (best.middle_fits) {
      filling.bottleneck = best.bottleneck();
    } else {
      add_fractions(best.front, filling.cuts);
      add_fractions(best.back, filling.cuts);
    }
    filling.cuts = sorted_distinct(std::move(filling.cuts));
    return filling;
  }

 private:
  /// The cuts from each end of the order inwards, and the stage that is left between them.
  struct Cuts {
    std::vector<std::int32_t> front;
    std::vector<std::int32_t> back;
    double filled_cost = 0;
    double middle_cost = 0;
    Bytes middle_peak = 0;
    bool middle_fits = false;

    [[nodiscard]] double bottleneck() const { return std::max(filled_cost, middle_cost); }
  };

  /// The two cuts may be given in either order.
  StageUsage measure(std::int32_t one, std::int32_t other) {
    return meter_.measure(std::span(order_).subspan(std::min(one, other), std::abs(other - one)));
  }

  /// Returns the far cut of the longest stage from `from` towards `until` that fits the budget and the cost
  /// limit. The peak grows with the length, and the cost nearly does, so doubling and bisection find it.
  std::int32_t longest_stage(std::int32_t from, std::int32_t until, double limit) {
    const std::int32_t direction = until < from ? -1 : 1;
    std::int32_t good = 0;
    for (std::int32_t bad = std::abs(until - from) + 1; bad - good > 1;) {
      const std::int32_t length = std::min(good > 0 ? 2 * good : last_length_, (good + bad) / 2);
      const StageUsage usage = measure(from, from + direction * length);
      (usage.peak <= problem_.stage_budget && usage.cost(problem_) <= limit ? good : bad) = length;
    }
    last_length_ = std::max(good, 1);
    return from + direction * good;
  }

  Cuts fill(double limit, bool both_ends) {
    Cuts cuts{{0}, {static_cast<std::int32_t>(order_.size())}};
    const auto extend = [&](bool front) {
      std::vector<std::int32_t>& side = front ? cuts.front : cuts.back;
      const std::int32_t cut = longest_stage(side.back(), (front ? cuts.back : cuts.front).back(), limit);
      if (cut == side.back()) return false;
      cuts.filled_cost = std::max(cuts.filled_cost, measure(side.back(), cut).cost(problem_));
      side.push_back(cut);
      return true;
    };
    const auto middle = [&] { return measure(cuts.front.back(), cuts.back.back()); };
    for (std::int32_t stage = 1; stage < problem_.stages; ++stage) {
      // The ends must keep in step, since the middle holds whatever it exchanges with the one that is ahead.
      const StageUsage rest = both_ends ? middle() : StageUsage{};
      const bool front = rest.received <= rest.sent;
      if (!extend(front) && !(both_ends && extend(!front))) break;
    }
    const StageUsage rest = middle();
    cuts.middle_cost = rest.cost(problem_);
    cuts.middle_peak = rest.least_peak;
    cuts.middle_fits = rest.peak <= problem_.stage_budget;
    return cuts;
  }

  /// The innermost stage may overshoot its counterpart at the other end, so this offers shorter ones.
  static void add_fractions(const std::vector<std::int32_t>& side, std::vector<std::int32_t>& cuts) {
    if (side.size() < 2) return;
    const std::int32_t outer = side[side.size() - 2];
    for (std::int32_t part = 1; part < kFractions; ++part)
      cuts.push_back(outer + (side.back() - outer) * part / kFractions);
  }

  const PartitionProblem& problem_;
  const Order& order_;
  StageMeter meter_;
  /// Neighbouring stages are alike, so each search starts from the last one's answer.
  std::int32_t last_length_ = 1;
};

}  // namespace

Filling fill_stages(const PartitionProblem& problem, const Order& order) {
  return Filler(problem, order).run();
}

Order nest_lifetimes(const Graph& graph, const Order& order) {
  const std::vector<Bytes> widths = cut_widths(graph, order);
  const auto widest = static_cast<std::int32_t>(std::ranges::max_element(widths) - widths.begin()) + 1;
  // An operator before that cut goes first if its last reader beyond the cut comes late. If it has no such
  // reader, it goes as early as the operators that wait for it.
  const auto count = static_cast<std::uint32_t>(graph.size());
  Keys keys(count, count);
  for (std::int32_t position = graph.size() - 1; position >= 0; --position) {
    const OpIndex op = order[position];
    if (position >= widest) {
      keys[op] = count + position;
      for (const OpIndex input : graph.inputs(op)) keys[input] = std::min(keys[input], count - position);
    } else if (keys[op] == count) {
      for (const OpIndex reader : graph.readers(op)) keys[op] = std::min(keys[op], keys[reader]);
    }
  }
  return order_by([&](OpIndex op) { return graph.readers(op); }, keys);
}

std::vector<Bytes> cut_widths(const Graph& graph, const Order& order) {
  std::vector<std::size_t> reads(graph.result_count());
  std::vector<Bytes> widths;
  Bytes live = 0;
  for (const OpIndex op : order) {
    for (const ResultIndex result : graph.results(op)) {
      if (!graph.result_readers(result).empty()) live += sent_size(graph, result);
    }
    for (const ResultIndex input : graph.reads(op)) {
      if (++reads[input] == graph.result_readers(input).size()) live -= sent_size(graph, input);
    }
    widths.push_back(live);
  }
  return widths;
}

}  // namespace remat::stages
