#include "search/proof/time_bound.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "graph/sort.hpp"
#include "search/proof/pivot_network.hpp"

namespace remat::search {
namespace {

/// Ticks count time in fixed point, so that flows are exact although prices are fractions.
using Ticks = std::int64_t;

/// The search for the best price of memory ends this close to it.
constexpr double kTolerance = 1e-4;
constexpr int kMaxPrices = 40;

/// One pivot proves that every plan recomputes operators whose `shares` add up to `value` or more.
struct Charge {
  Ticks value = 0;
  std::vector<std::pair<Op, Ticks>> shares;
};

/// A cut is a way to pass the pivot. At a price for memory it costs `time + price * excess`.
struct Cut {
  double time = 0;
  double excess = 0;
};

class Charger {
 public:
  Charger(const Instance& instance, Bytes budget, const Pivots& pivots, int shift)
      : instance_(instance), budget_(budget), pivots_(pivots), unclaimed_(instance.time) {
    for (Ticks& ticks : unclaimed_) ticks <<= shift;
  }

  /// Returns the Lagrangian bound at the best price, which it finds by intersecting cuts on either side.
  [[nodiscard]] Charge charge(Op pivot, WorkLimit& work) const {
    const Bytes room = budget_ - bare_step(instance_, pivot);
    if (room < 0) return {};
    const Bytes neglect = (pivots_.memory_at(pivot) - budget_) / 64;
    PivotNetwork network(instance_, pivots_, pivot, neglect, work);
    Cut over{0, static_cast<double>(pivots_.memory_at(pivot) - budget_)};
    Cut within;
    for (const auto& [op, edge] : network.repeats) within.time += static_cast<double>(unclaimed_[op]);
    Charge best;
    for (int round = 0; round < kMaxPrices && !work.exhausted(); ++round) {
      const double price = (within.time - over.time) / (over.excess - within.excess);
      const double at_most = over.time + price * over.excess;
      if (price <= 0 || at_most * (1 - kTolerance) <= static_cast<double>(best.value)) break;
      const Ticks credit = credit_for(price, room);
      if (credit > MaxFlow::kUnbounded) break;
      const Ticks value = flow_at(price, network, work) - credit;
      if (value > best.value) best = {value, shares(network)};
      if (static_cast<double>(value) >= at_most * (1 - kTolerance)) break;
      const Cut cut = least_cut(network, room);
      (cut.excess > 0 ? over : within) = cut;
    }
    return best;
  }

  /// Solves a fractional knapsack that sees the whole instance, but not the ancestors of what is dropped.
  [[nodiscard]] Charge rough_charge(Op pivot) const {
    const Bytes room = budget_ - bare_step(instance_, pivot);
    if (room < 0) return {};
    std::vector<std::pair<Op, Bytes>> waiting;
    for (const Value value : waiting_values(instance_, pivot)) {
      const Op op = instance_.producer[value];
      if (waiting.empty() || waiting.back().first != op) waiting.emplace_back(op, 0);
      waiting.back().second += instance_.size[value];
    }
    const double price = knapsack_price(waiting, room);
    Charge charge;
    for (const auto& [op, bytes] : waiting) {
      Ticks ticks = cost_of(price, bytes);
      if (instance_.once[op] == 0) charge.shares.emplace_back(op, ticks = std::min(ticks, unclaimed_[op]));
      charge.value = std::min(charge.value + ticks, MaxFlow::kUnbounded);
    }
    charge.value -= credit_for(price, room);
    return charge.value > 0 ? charge : Charge{};
  }

  /// Keeps later charges from counting the same time again.
  void claim(const Charge& charge) {
    for (const auto& [op, ticks] : charge.shares) unclaimed_[op] -= ticks;
  }

 private:
  static Ticks cost_of(double price, Bytes bytes) {
    return static_cast<Ticks>(
        std::min(price * static_cast<double>(bytes), static_cast<double>(MaxFlow::kUnbounded)));
  }

  /// Returns the cost of all the room, rounded up by more than `cost_of` can be in error.
  static Ticks credit_for(double price, Bytes room) { return cost_of(price * (1 + 0x1p-48), room) + 1; }

  /// Returns the time for each byte of the dearest operator whose bytes no longer fit, or 0 if all do.
  [[nodiscard]] double knapsack_price(const std::vector<std::pair<Op, Bytes>>& waiting, Bytes room) const {
    std::vector<std::pair<double, Bytes>> items;
    for (const auto& [op, bytes] : waiting) {
      if (instance_.once[op] != 0) {
        room -= bytes;
      } else {
        items.emplace_back(static_cast<double>(unclaimed_[op]) / static_cast<double>(bytes), bytes);
      }
    }
    sort_stably(items, std::greater{});
    for (const auto& [price, bytes] : items) {
      room -= bytes;
      if (room < 0) return price;
    }
    return 0;
  }

  Ticks flow_at(double price, PivotNetwork& network, WorkLimit& work) const {
    for (const auto& [value, edge] : network.holds)
      network.set_capacity(edge, cost_of(price, instance_.size[value]));
    for (const auto& [op, edge] : network.repeats) network.set_capacity(edge, unclaimed_[op]);
    work.spend(3 * std::ssize(network.holds));
    return network.solve(work);
  }

  [[nodiscard]] Cut least_cut(const PivotNetwork& network, Bytes room) const {
    Ticks time = 0;
    for (const auto& [value, edge] : network.holds) room -= network.is_cut(edge) ? instance_.size[value] : 0;
    for (const auto& [op, edge] : network.repeats) time += network.is_cut(edge) ? unclaimed_[op] : 0;
    return {static_cast<double>(time), static_cast<double>(-room)};
  }

  [[nodiscard]] static std::vector<std::pair<Op, Ticks>> shares(const PivotNetwork& network) {
    std::vector<std::pair<Op, Ticks>> used;
    used.reserve(network.repeats.size());
    for (const auto& [op, edge] : network.repeats) used.emplace_back(op, network.flow(edge));
    return used;
  }

  const Instance& instance_;
  Bytes budget_;
  const Pivots& pivots_;
  std::vector<Ticks> unclaimed_;
};

/// Charges the strongest pivot in full, and each of the others with the time that is still unclaimed.
Ticks charge_all(Charger& charger, const std::vector<Op>& ranked, WorkLimit& work) {
  if (ranked.empty()) return 0;
  std::vector<std::pair<Ticks, Op>> useful;
  Charge strongest = charger.rough_charge(ranked.front());
  const std::int64_t reserve = work.left() / 2;
  for (std::size_t i = 0; i < ranked.size() && work.left() > reserve && !work.exhausted(); ++i) {
    Charge charge = charger.charge(ranked[i], work);
    if (charge.value > 0) useful.emplace_back(charge.value, ranked[i]);
    if (charge.value > strongest.value) strongest = std::move(charge);
  }
  sort_stably(useful, std::greater{});
  charger.claim(strongest);
  Ticks total = strongest.value;
  for (std::size_t i = 0; i < useful.size() && total < MaxFlow::kUnbounded && !work.exhausted(); ++i) {
    const Charge charge = charger.charge(useful[i].second, work);
    charger.claim(charge);
    total += std::min(charge.value, MaxFlow::kUnbounded);
  }
  return total;
}

}  // namespace

Time recomputation_bound(const Instance& instance, Bytes room, const Order& plain, WorkLimit& work) {
  const Time total = instance.total_time();
  if (total == 0) return 0;
  const int shift = 53 - static_cast<int>(std::bit_width(static_cast<std::uint64_t>(total)));
  const Pivots pivots(instance, plain);
  Charger charger(instance, room, pivots, shift);
  const Ticks ticks = charge_all(charger, pivots.above(room, work.part(work.left() / 8)), work);
  const Time extra = std::min((ticks + (Ticks{1} << shift) - 1) >> shift, kMaxValue);
  // Every plan's time is a multiple of this.
  const Time grain = std::accumulate(instance.time.begin(), instance.time.end(), Time{0},
                                     [](Time a, Time b) { return std::gcd(a, b); });
  return total + (extra + grain - 1) / grain * grain;
}

}  // namespace remat::search
