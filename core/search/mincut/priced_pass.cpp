#include "search/mincut/priced_pass.hpp"

#include <algorithm>
#include <cmath>

namespace remat::search {
namespace {

/// A raised price must free this part of the budget, and a raised budget grows by it. That limits how often
/// either happens.
constexpr Bytes kLeastPart = 64;
/// A raised price is sought up to 16,384 times the usual one, and to within a fifth.
constexpr int kMostDoublings = 14;
constexpr int kBisections = 2;
/// Each move of a recomputation to a point with more room changes the room that it needs; a few moves settle
/// it.
constexpr int kMostPlacements = 4;
/// Writing a run takes this much work, besides its edges.
constexpr std::int64_t kStepsPerRun = 6;

struct CutCosts {
  const BackwardPlan& plan;
  double price;
  double horizon;

  [[nodiscard]] bool is_free(Value value) const { return plan.is_live(value); }
  /// A value that is about to be read anyway is cheap to hold, so the earliest layers are dropped first.
  [[nodiscard]] double hold(Value value) const {
    const double idle = plan.position() - plan.previous_use(value);
    return price * static_cast<double>(plan.steps().size[value]) * idle / (idle + horizon);
  }
  [[nodiscard]] std::optional<double> repeat(Step op) const {
    const Instance& steps = plan.steps();
    if (steps.once[op] != 0) return {};
    // With no reader before this point, its first run merely moves here.
    return steps.readers[op].front() >= plan.position() ? 0 : static_cast<double>(steps.time[op]);
  }
};

}  // namespace

PricedPass::PricedPass(BackwardPlan& plan, RecomputeCut& cut, const Terms& terms, WorkLimit& work)
    : plan_(plan),
      cut_(cut),
      terms_(terms),
      work_(work),
      raised_price_(terms.price),
      ceiling_(terms.budget),
      start_(plan.size()),
      settled_(start_) {}

PricedPass::Outcome PricedPass::write_down_to(Step position) {
  // Memory has run out as far back as `obstacle`, where the last cut had to free `gain`.
  Step obstacle = plan_.position() + 1;
  Bytes gain = 0;
  while (plan_.position() > position) {
    const Step op = plan_.position() - 1;
    const Bytes excess = plan_.is_needed(op) ? plan_.memory_during(op) - ceiling_ : 0;
    work_.spend(kStepsPerRun + std::ssize(plan_.steps().reads[op]));
    if (excess <= 0) {
      plan_.advance();
      continue;
    }
    met_overflow_ = true;
    if (work_.exhausted() || plan_.time() > terms_.max_time || plan_.size() > terms_.max_runs) {
      return Outcome::kOverLimit;
    }
    if (plan_.position() < obstacle) {
      obstacle = plan_.position();
      gain = 0;
      make_room(0);
      continue;
    }
    if (!terms_.persists) return Outcome::kPriceTooLow;
    const Bytes least = std::max(excess, ceiling_ / kLeastPart);
    gain = std::max(least, 2 * gain);
    if (gain > plan_.live() || !make_room(gain)) {
      ceiling_ += least;
      gain = 0;
    }
  }
  return plan_.size() > terms_.max_runs ? Outcome::kOverLimit : Outcome::kWritten;
}

/// Recomputing takes room too, so it goes at the nearest point of the plan that has enough.
bool PricedPass::make_room(Bytes least_gain) {
  for (int placement = 0; placement < kMostPlacements && back_off(); ++placement) {
    const std::size_t at = plan_.size();
    const Bytes live = plan_.live();
    const std::optional<Effect> effect = least_gain == 0 ? drop_recent() : drop_any(least_gain);
    if (!effect) return false;
    headroom_ = effect->rise;
    if (live + headroom_ <= ceiling_) {
      settled_ = plan_.size();
      return true;
    }
    plan_.cut_back(at);
  }
  headroom_ = 0;
  return false;
}

bool PricedPass::back_off() {
  std::size_t at = plan_.size();
  for (Bytes live = plan_.live(); live + headroom_ > ceiling_; live = plan_.entries()[--at].live) {
    work_.spend(1);
    if (at == start_) return false;
  }
  plan_.cut_back(at);
  settled_ = std::min(settled_, at);
  return true;
}

/// Weighs only the results that were read since the last cut: the others were kept at this price before.
PricedPass::Effect PricedPass::drop_recent() {
  if (settled_ == start_) return drop(plan_.live_values(), terms_.price);
  std::vector<Value> candidates;
  for (const BackwardPlan::Entry& entry : plan_.entries().subspan(settled_)) {
    for (const Value value : plan_.steps().reads[entry.op]) candidates.push_back(value);
  }
  return drop(candidates, terms_.price);
}

/// Raises the price about as far as it takes to gain so much.
std::optional<PricedPass::Effect> PricedPass::drop_any(Bytes least_gain) {
  const std::size_t at = plan_.size();
  const auto suffices = [&](double price) {
    const bool enough = drop(plan_.live_values(), price).gain >= least_gain;
    plan_.cut_back(at);
    return enough;
  };
  double low = std::max(terms_.price, raised_price_ / 2);
  double high = low;
  for (int doublings = 0; !suffices(high); ++doublings) {
    if (doublings == kMostDoublings || work_.exhausted()) return {};
    low = high;
    high *= 2;
  }
  for (int i = 0; i < kBisections && low < high; ++i) {
    const double middle = std::sqrt(low * high);
    (suffices(middle) ? high : low) = middle;
  }
  raised_price_ = high;
  return drop(plan_.live_values(), high);
}

PricedPass::Effect PricedPass::drop(std::span<const Value> candidates, double price) {
  for (const Value value : candidates) {
    if (plan_.is_live(value)) cut_.require(value);
  }
  work_.spend(std::ssize(candidates));
  const Bytes live = plan_.live();
  Bytes top = live;
  for (const Step op : cut_.choose(CutCosts{plan_, price, terms_.horizon}, work_)) {
    if (plan_.is_needed(op)) top = std::max(top, plan_.write(op));
    work_.spend(kStepsPerRun);
  }
  return {live - plan_.live(), top - live};
}

}  // namespace remat::search
