#include "search/mincut/min_cut_plan.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

#include "search/mincut/priced_pass.hpp"
#include "search/structure/reversals.hpp"

namespace remat::search {
namespace {

// Prices are given as multiples of a reversal's natural price.
/// One price for the whole reversal is sought in this range, and to within the last factor. Above the range,
/// whole segments would be recomputed many times over.
constexpr double kLowestPrice = 1.0 / 16;
constexpr double kHighestPrice = 1.5;
constexpr double kFinestFactor = 1.005;
/// If that takes more than the natural price, it is cheaper to start lower and to raise the price only where
/// memory runs out. The likeliest starting price comes first.
constexpr std::array kStartingPrices{0.5, 1.0, 0.125};

/// Finds the best way to write one reversal onto the plan.
class PriceSearch {
 public:
  PriceSearch(const Timeline& line, BackwardPlan& plan, RecomputeCut& cut, const Reversal& reversal,
              const MinCutSettings& settings)
      : line_(line), plan_(plan), cut_(cut), reversal_(reversal), settings_(settings), start_(plan.size()) {}

  /// The best price is mostly the lowest that never has to be raised.
  bool write(WorkLimit& work) {
    const double natural = natural_price();
    double low = natural * kLowestPrice;
    double high = natural * kHighestPrice;
    WorkLimit for_bisection = work.part(work.left() / 2);
    const auto suffices = [&](double price) {
      return try_price(price, false, for_bisection) != PricedPass::Outcome::kPriceTooLow;
    };
    if (!suffices(high)) low = high;
    if (fits_as_it_is_) return true;
    while (high > low * kFinestFactor && !for_bisection.exhausted()) {
      const double middle = std::sqrt(low * high);
      (suffices(middle) ? high : low) = middle;
    }
    for (const double multiple : kStartingPrices) {
      if ((!best_ || high > natural) && !work.exhausted()) try_price(multiple * natural, true, work);
    }
    if (!best_) return false;
    plan_.cut_back(start_);
    plan_.restore(best_entries_, reversal_.begin);
    return true;
  }

 private:
  /// At this price, holding the reversal's peak costs as much as running it.
  [[nodiscard]] double natural_price() const {
    double time = 1;
    Bytes peak = 1;
    for (Step step = reversal_.begin; step < reversal_.end; ++step) {
      time += static_cast<double>(line_.steps.time[step]);
      peak = std::max(peak, line_.profile.live[step]);
    }
    return time / static_cast<double>(peak);
  }

  PricedPass::Outcome try_price(double price, bool persists, WorkLimit& work) {
    plan_.cut_back(start_);
    PricedPass pass(plan_, cut_,
                    {.budget = settings_.budget,
                     .price = price,
                     .horizon = 1 + settings_.horizon_share * (reversal_.end - reversal_.begin),
                     .persists = persists,
                     .max_time = best_ && best_->peak <= settings_.budget ? best_->time : settings_.max_time,
                     .max_runs = settings_.max_runs},
                    work);
    const PricedPass::Outcome outcome = pass.write_down_to(reversal_.begin);
    fits_as_it_is_ = !pass.met_overflow();
    const Score score{plan_.time(), pass.ceiling()};
    if (outcome == PricedPass::Outcome::kWritten &&
        (!best_ || score.rank_within(0) < best_->rank_within(0))) {
      best_ = score;
      const auto written = plan_.entries().subspan(start_);
      best_entries_.assign(written.begin(), written.end());
    }
    return outcome;
  }

  const Timeline& line_;
  BackwardPlan& plan_;
  RecomputeCut& cut_;
  const Reversal& reversal_;
  const MinCutSettings& settings_;
  std::size_t start_;
  bool fits_as_it_is_ = false;
  std::optional<Score> best_;
  std::vector<BackwardPlan::Entry> best_entries_;
};

}  // namespace

Order plan_by_min_cuts(const Timeline& line, const MinCutSettings& settings, WorkLimit& work) {
  BackwardPlan plan(line.steps);
  RecomputeCut cut(line.steps);
  const auto reversals = find_reversals(line, 0, line.size(), settings.budget);
  for (const Reversal& reversal : std::views::reverse(reversals)) {
    // A reversal may take twice its share of the work, since most need far less.
    WorkLimit for_reversal = work.part(work.left() / reversal.end * 2 * (reversal.end - reversal.begin));
    if (!PriceSearch(line, plan, cut, reversal, settings).write(for_reversal)) return {};
  }
  Order order;
  for (const BackwardPlan::Entry& entry : std::views::reverse(plan.entries())) order.push_back(entry.op);
  drop_needless_runs(line.steps, order);
  return order;
}

}  // namespace remat::search
