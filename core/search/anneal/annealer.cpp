#include "search/anneal/annealer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/portable_math.hpp"
#include "remat/gap.hpp"
#include "search/anneal/moves.hpp"
#include "search/anneal/penalty.hpp"
#include "search/order/untangle.hpp"

namespace remat::search {
namespace {

/// A shorter zone has no peak of its own.
constexpr double kLeastRunsPerZone = 10;
/// These are Penalty::Terms, as shares of the mean result size.
constexpr double kFixedCharge = 0.1;
constexpr double kLeastSpare = 0.01;
/// A plan this far from its bound may be at the least budget.
constexpr double kTightGap = 0.01;
/// Says how prices and moves react to a plan that is over the budget.
struct Steering {
  /// Prices aim to have the walk within the budget for these shares of the time, at its start and at its end.
  double first_fit_share;
  double last_fit_share;
  /// The base price can move by this many natural logarithms over a whole walk.
  double reach;
  /// The price of a zone that is over the budget leaves the base price at this rate, by up to this factor.
  double zone_rise;
  double zone_span;
  /// The base price rises no higher than this, in mean times for a mean result.
  double highest_base_price;
  /// Moves go to large values and to full segments if this is 1, and anywhere if it is 0.
  double focus;
  /// Prices change once for this many moves for each two runs.
  std::int32_t epoch_length;
};
/// Long excursions over the budget let a walk find a new structure.
constexpr Steering kRoaming{0.06, 0.25, 30, 0.5, 100, 1e6, 0, 2};
/// A walk that has little work, or next to no room, must get back quickly. Its base price stays moderate, or
/// one zone that is hard to fit would freeze all the others.
constexpr Steering kHoming{0.2, 0.4, 10, 1.5, 1e6, 3, 1, 1};

/// This share of focused moves goes to the segments over the budget. For the least time it starts low, and
/// grows this fast with the share of the walk that has passed since it last fitted.
constexpr double kPeakFocus = 0.5;
constexpr double kLeastFocus = 0.2;
constexpr double kMostFocus = 0.9;
constexpr double kFocusGrowth = 5;
/// The base price moves at least this fast in each epoch, and stays above the lowest price.
constexpr double kLeastPriceRate = 0.04;
constexpr double kLowestPrice = 1e-9;
/// It rises this much faster after being over the budget for a whole walk.
constexpr double kImpatience = 20;
/// It rises by this many natural logarithms over a walk for the least peak.
constexpr double kPeakPriceReach = 5;
/// A zone's price returns to the base price at this rate while the zone fits.
constexpr double kZoneFall = 0.1;
/// Before each slice, untangling gets this share of the slice's work.
constexpr double kUntangleShare = 0.05;
/// That untangling favours large steps in this share of the slices.
constexpr double kLargeStepsShare = 0.6;
/// Edits crowd some segments, which makes them slow to measure.
constexpr int kEpochsPerRebalance = 32;

double mean_or_one(const std::vector<std::int64_t>& values) {
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return sum > 0 ? sum / static_cast<double>(values.size()) : 1;
}

std::int32_t zone_count(const Instance& instance, const WalkSettings& settings) {
  return std::clamp(static_cast<std::int32_t>(instance.count() / kLeastRunsPerZone), 1,
                    settings.cooling.zones);
}

/// About as many segments in a zone as runs in a segment, which makes a zone cheapest to measure again.
std::int32_t segment_count(std::size_t runs, std::int32_t zones) {
  const auto per_zone = static_cast<std::int32_t>(std::sqrt(static_cast<double>(runs) / zones));
  return zones * std::clamp(per_zone, 1, RunList::kMaxSegments / zones);
}

class Annealer {
 public:
  Annealer(const Instance& instance, const WalkSettings& settings, Walk& walk)
      : settings_(settings),
        walk_(walk),
        mean_time_(mean_or_one(instance.time)),
        mean_size_(mean_or_one(instance.made)),
        random_(mix(settings.seed, walk.slices_done)),
        schedule_(instance, walk.order, settings.pins,
                  segment_count(walk.order.size(), zone_count(instance, settings)), settings.max_runs),
        penalty_(schedule_, first_prices(zone_count(instance, settings)),
                 {static_cast<double>(settings.budget), kFixedCharge * mean_size_, least_spare()}),
        moves_(schedule_, random_) {
    if (!walk.best.empty()) best_ = evaluate(instance, walk.best);
    record();
    const auto spare = static_cast<double>(settings.budget - best_.peak);
    const bool is_full = spare >= 0 && spare < least_spare();
    if (settings.hurries || settings.goal == Goal::kLeastPeak || is_full) steering_ = kHoming;
  }

  void run(Stop stop) {
    const std::int64_t work = settings_.work / settings_.slices;
    const std::int32_t epoch_moves =
        std::clamp(schedule_.run_count() / 2, 100, 1000) * steering_.epoch_length;
    double share = static_cast<double>(walk_.slices_done) / settings_.slices;
    for (int epoch = 1; schedule_.work() < work && !is_good_enough() && !stop.requested(); ++epoch) {
      if (settings_.goal == Goal::kLeastPeak) aim_below_peak(share);
      const double temperature =
          mean_time_ * geometric_blend(settings_.cooling.hot, settings_.cooling.cold, share);
      const std::int64_t work_before = schedule_.work();
      moves_.set_focus(focus());
      try_moves(epoch_moves, work, temperature);
      if (epoch % kEpochsPerRebalance == 0) {
        schedule_.rebalance();
        penalty_.measure(schedule_);
      }
      const double step =
          static_cast<double>(schedule_.work() - work_before) / static_cast<double>(settings_.work);
      share = std::min(1.0, share + step);
      steer_prices(share, step);
    }
    schedule_.write_order(walk_.order);
    walk_.prices = penalty_.prices();
    ++walk_.slices_done;
  }

 private:
  std::vector<double> first_prices(std::int32_t zones) {
    if (walk_.prices.empty()) {
      walk_.base_price = settings_.cooling.price * mean_time_ / mean_size_;
      walk_.prices.assign(zones, walk_.base_price);
    }
    return walk_.prices;
  }

  /// A plan near its bound is not at the least budget, and its full zones are better left free.
  [[nodiscard]] double least_spare() const {
    const double spare = kLeastSpare * mean_size_;
    const auto is_tiny = [&](Bytes size) { return size > 0 && static_cast<double>(size) < spare; };
    const bool is_tight = settings_.hurries || gap(schedule_.time(), settings_.time_bound) > kTightGap;
    return settings_.goal == Goal::kLeastTime && is_tight &&
                   std::ranges::any_of(schedule_.instance().size, is_tiny)
               ? spare
               : 0;
  }

  /// A small excess can be cured by a small value, so those then get their turn too.
  [[nodiscard]] Moves::Focus focus() const {
    if (settings_.goal == Goal::kLeastPeak) return {mean_size_, penalty_.segments_over(), kPeakFocus};
    const double excess = penalty_.peak() - static_cast<double>(settings_.budget);
    return {steering_.focus * (excess > 0 ? std::min(excess, mean_size_) : mean_size_),
            penalty_.segments_over(),
            steering_.focus * std::min(kLeastFocus + kFocusGrowth * walk_.share_over, kMostFocus)};
  }

  [[nodiscard]] bool is_good_enough() const {
    return settings_.goal == Goal::kLeastTime ? best_.time <= settings_.time_bound
                                              : best_.peak <= settings_.budget;
  }

  void record() {
    const Time time = schedule_.time();
    if (settings_.goal == Goal::kLeastTime && time > best_.time) return;
    const Bytes ceiling = settings_.goal == Goal::kLeastTime ? settings_.budget : best_.peak;
    if (penalty_.exceeds(static_cast<double>(time < best_.time ? ceiling : best_.peak - 1))) return;
    best_ = {time, static_cast<Bytes>(penalty_.peak())};
    schedule_.write_order(walk_.best);
  }

  /// Tells whether the edits since the schedule took `time` add at most `threshold` to time and penalty.
  bool is_acceptable(Time time, double threshold) {
    if (!schedule_.sweep() || schedule_.time() > settings_.time_limit) return false;
    const auto added = static_cast<double>(schedule_.time() - time);
    return added - penalty_.total() <= threshold && added + penalty_.assess(schedule_) <= threshold &&
           !penalty_.overfills_zone();
  }

  void try_move(double temperature) {
    // Drawing the threshold first lets most moves that add time be refused before they are made.
    const double threshold = -temperature * portable_log(1 - random_.unit());
    const Time time = schedule_.time();
    if (!moves_.propose(
            std::min(threshold + penalty_.total(), static_cast<double>(settings_.time_limit - time))))
      return;
    if (is_acceptable(time, threshold)) {
      schedule_.commit();
      penalty_.commit();
      record();
    } else {
      schedule_.undo();
    }
  }

  // Browsers switch a function to optimised code only between calls, so the hot loop must return now and
  // then.
  [[gnu::noinline]] void try_moves(std::int32_t count, std::int64_t work, double temperature) {
    for (std::int32_t move = 0; move < count && schedule_.work() < work; ++move) try_move(temperature);
  }

  void aim_below_peak(double share) {
    const double margin = std::max(1.0, settings_.cooling.margin * mean_size_ * (1 - share) * (1 - share));
    penalty_.set_target(std::max(static_cast<double>(best_.peak) - std::floor(margin),
                                 static_cast<double>(settings_.budget)));
  }

  /// Prices act as Lagrange multipliers: up while over the budget and down while within it, so the walk keeps
  /// crossing that edge, where the best plans are. A peak to lower is never met, so there they rise steadily.
  void steer_prices(double share, double step) {
    const double rate = std::clamp(steering_.reach * step, kLeastPriceRate, 0.5);
    const double fit_share =
        steering_.first_fit_share + share * (steering_.last_fit_share - steering_.first_fit_share);
    double factor = portable_exp(kPeakPriceReach * step);
    if (settings_.goal == Goal::kLeastTime) {
      const bool is_over = penalty_.exceeds(static_cast<double>(settings_.budget));
      walk_.share_over = is_over ? walk_.share_over + step : 0;
      factor =
          is_over ? 1 + rate * fit_share * (1 + kImpatience * walk_.share_over) : 1 - rate * (1 - fit_share);
    }
    const double unit = mean_time_ / mean_size_;
    double& base = walk_.base_price;
    base = std::clamp(base * factor, kLowestPrice * unit, steering_.highest_base_price * unit);
    penalty_.adjust_prices(factor * (1 + rate * steering_.zone_rise), factor * (1 - rate * kZoneFall), base,
                           base * steering_.zone_span);
  }

  const WalkSettings& settings_;
  Walk& walk_;
  double mean_time_;
  double mean_size_;
  Random random_;
  Schedule schedule_;
  Penalty penalty_;
  Moves moves_;
  Steering steering_ = kRoaming;
  Score best_{kMaxValue + 1, Bytes{1} << 62};
};

}  // namespace

Walk anneal(const Instance& instance, const WalkSettings& settings, Walk walk, Stop stop) {
  const double work = kUntangleShare * static_cast<double>(settings.work) / settings.slices;
  Random random(mix(settings.seed) + walk.slices_done);
  walk.order = untangle(instance, walk.order,
                        {.allowed_peak = settings.budget,
                         .power = 1 << random.between(0, 4),
                         .favours_large_steps = random.chance(kLargeStepsShare),
                         .pins = settings.pins,
                         .work = static_cast<std::int64_t>(work),
                         .seed = random.next(),
                         .kicks = walk.slices_done == 0 ? settings.kicks : 0});
  Annealer(instance, settings, walk).run(stop);
  return walk;
}

}  // namespace remat::search
