#include "search/lanes/annealer.hpp"

#include <array>
#include <numeric>
#include <tuple>
#include <utility>

#include "graph/portable_math.hpp"
#include "search/lanes/moves.hpp"

namespace remat::search::lanes {
namespace {

/// This is in mean operator times, and so cold that only moves which lose nothing are taken.
constexpr double kLastTemperature = 0.003;
/// The cost of a unit of work beside a unit of makespan, so that a recomputation has to earn its place.
constexpr double kWorkWeight = 0.02;
/// The temperature and the penalty are updated after this many steps.
constexpr std::int64_t kBatch = 4096;
/// The penalty for a byte over the budget rises by this factor while any is, and falls otherwise. Its floor
/// is the mean time for each mean size, divided by the leniency or multiplied by it.
constexpr double kPenaltyStep = 1.05;
constexpr double kPenaltySpread = 1e6;
constexpr double kLeniency = 10;
/// An edit that would have to save this many mean times, beyond the work it saves, is not worth timing.
constexpr double kHopeless = 8;
constexpr std::int32_t kNearReach = 7;
constexpr int kMovesPerPlace = 2;

enum MoveKind : std::uint8_t { kNearShift, kFarShift, kAddRun, kRemoveRun, kKindCount };
/// Each kind of move has a share of the work rather than of the moves, since some take far more steps.
constexpr std::array<double, kKindCount> kShares{0.43, 0.25, 0.22, 0.1};
/// A move that finds nothing to do costs its kind this many steps, so that it gives up most of its share.
constexpr std::int64_t kIdleCharge = 6;

class Annealer {
 public:
  Annealer(const Dataflow& flow, const FinishOrder& order, const AnnealSettings& settings)
      : flow_(flow),
        settings_(settings),
        schedule_(flow, settings.limits, order),
        random_(settings.seed),
        moves_(flow, schedule_, random_),
        best_{order, settings.limits.budget} {
    const double time = static_cast<double>(flow.total_time()) + 1;
    const double bytes = std::accumulate(flow.made.begin(), flow.made.end(), 1.0);
    mean_time_ = time / flow.count();
    least_penalty_ = time / bytes * (settings.lenient ? 1 / kLeniency : kLeniency);
    penalty_ = settings.lenient ? least_penalty_ * kLeniency : least_penalty_;
    note_progress();
  }

  Annealed run(Stop stop) && {
    while (spent() < settings_.work && !finished() && !stop.requested()) {
      const double done = static_cast<double>(spent()) / static_cast<double>(settings_.work);
      temperature_ = mean_time_ * geometric_blend(settings_.temperature, kLastTemperature, done);
      penalty_ = schedule_.costs().overruns > 0 ? penalty_ * kPenaltyStep : penalty_ / kPenaltyStep;
      penalty_ = std::clamp(penalty_, least_penalty_, least_penalty_ * kPenaltySpread);
      for (const auto until = std::min(settings_.work, spent() + kBatch); spent() < until && !finished();) {
        for (int move = 0; move < kMovesPerPlace; ++move) try_move();
        schedule_.step_back();
      }
    }
    save_best();
    return std::move(best_);
  }

 private:
  [[nodiscard]] std::int64_t spent() const { return schedule_.steps_taken() + own_steps_; }
  [[nodiscard]] bool finished() const {
    return !settings_.lower_peak && best_costs_.makespan <= settings_.target;
  }

  bool choose_move(MoveKind kind) {
    if (kind == kRemoveRun) return moves_.remove_run();
    if (kind != kAddRun) return moves_.shift(kind == kNearShift ? kNearReach : schedule_.size() / 2 + 1);
    return moves_.add_run() && schedule_.size() + std::ssize(moves_.runs) <= settings_.most_runs;
  }

  void try_move() {
    const auto kind = static_cast<MoveKind>(std::ranges::min_element(turns_) - turns_.begin());
    const std::int64_t before = spent();
    own_steps_ += 2;
    const bool chosen = choose_move(kind);
    if (chosen) try_edit();
    turns_[kind] += static_cast<double>(spent() - before + (chosen ? 0 : kIdleCharge)) / kShares[kind];
  }

  void try_edit() {
    const std::optional<Costs> change = schedule_.draft(moves_.begin, moves_.runs);
    if (!change) return;
    const double allowed = -temperature_ * portable_log(1 - random_.unit()) - penalty_ * change->excess -
                           kWorkWeight * static_cast<double>(change->work);
    if (allowed < -kHopeless * mean_time_ + static_cast<double>(std::min<Time>(0, change->work))) return;
    const std::optional<Time> delay = schedule_.time_draft(allowed);
    if (!delay || schedule_.costs().work + change->work > kMaxValue) return;
    if (*delay > 0 || change->overruns > 0 || change->work > 0) save_best();
    schedule_.commit();
    note_progress();
  }

  void note_progress() {
    const Costs& costs = schedule_.costs();
    if (costs.overruns > 0) return;
    if (!settings_.lower_peak) {
      if (std::tie(costs.makespan, costs.work) >= std::tie(best_costs_.makespan, best_costs_.work)) return;
      best_costs_ = costs;
      at_unsaved_best_ = true;
    } else if (costs.makespan == settings_.target) {
      best_.order = schedule_.order();
      best_.budget = dispatch(flow_, settings_.limits, best_.order)->peak;
      settings_.limits.budget = best_.budget - 1;
      schedule_.reset(best_.order, settings_.limits.budget);
      own_steps_ += 3 * schedule_.size();
    }
  }

  /// The best order is copied only when the search is about to leave it.
  void save_best() {
    if (!std::exchange(at_unsaved_best_, false)) return;
    best_.order = schedule_.order();
    own_steps_ += schedule_.size() / 16;
  }

  const Dataflow& flow_;
  AnnealSettings settings_;
  IncrementalSchedule schedule_;
  Random random_;
  Moves moves_;
  double mean_time_ = 0;
  double least_penalty_ = 0;
  /// This is the makespan that one byte over the budget, at one run, is worth.
  double penalty_ = 0;
  double temperature_ = 0;
  /// The kind of move whose entry is least goes next.
  std::array<double, kKindCount> turns_{};
  std::int64_t own_steps_ = 0;
  Annealed best_;
  Costs best_costs_{.makespan = kMaxValue + 1};
  bool at_unsaved_best_ = false;
};

}  // namespace

Annealed anneal(const Dataflow& flow, const FinishOrder& order, const AnnealSettings& settings, Stop stop) {
  return Annealer(flow, order, settings).run(stop);
}

}  // namespace remat::search::lanes
