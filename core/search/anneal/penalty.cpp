#include "search/anneal/penalty.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace remat::search {
namespace {

// Two doubles are what SSE2, NEON and WebAssembly SIMD all have, so sums round alike everywhere.
using Pair = double __attribute__((vector_size(16)));
using PairBits = std::int64_t __attribute__((vector_size(16)));

Pair load(const double* from) {
  Pair pair;
  std::memcpy(&pair, from, sizeof pair);
  return pair;
}

Pair charge_pair(Pair excess, double fixed_charge) {
  return std::bit_cast<Pair>(std::bit_cast<PairBits>(excess + fixed_charge) &
                             std::bit_cast<PairBits>(excess > 0));
}

}  // namespace

Penalty::Penalty(const Schedule& schedule, std::vector<double> prices, const Terms& terms)
    : prices_(std::move(prices)),
      target_(terms.target),
      fixed_charge_(terms.fixed_charge),
      least_spare_(terms.least_spare),
      segments_per_zone_(schedule.list().segments() / static_cast<std::int32_t>(prices_.size())),
      segments_(schedule.list().segments()),
      zones_(prices_.size()),
      tops_(prices_.size()) {
  measure(schedule);
}

void Penalty::measure(const Schedule& schedule) {
  double live = 0;
  std::int32_t segment = 0;
  for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
    zones_[zone] = {};
    for (std::int32_t i = 0; i < segments_per_zone_; ++i, ++segment) {
      zones_[zone].append(segments_[segment] = schedule.shape(segment));
    }
    tops_[zone] = live + zones_[zone].rise;
    live += zones_[zone].net;
  }
  sum_up();
}

void Penalty::sum_up() {
  total_ = 0;
  for (std::size_t zone = 0; zone < tops_.size(); ++zone) total_ += prices_[zone] * charge(tops_[zone]);
}

double Penalty::peak() const {
  return *std::max_element(tops_.begin(), tops_.end());
}

std::vector<std::int32_t> Penalty::segments_over() const {
  std::vector<std::int32_t> over;
  double live = 0;
  for (std::int32_t segment = 0; segment < std::ssize(segments_); live += segments_[segment++].net) {
    if (live + segments_[segment].rise > target_) over.push_back(segment);
  }
  return over;
}

bool Penalty::exceeds(double limit) {
  if (tops_[witness_] > limit) return true;
  witness_ = std::max_element(tops_.begin(), tops_.end()) - tops_.begin();
  return tops_[witness_] > limit;
}

double Penalty::assess_shift(std::int32_t begin, std::int32_t end, double shift) const {
  Pair sum = {0, 0};
  std::int32_t zone = begin;
  for (; zone + 2 <= end; zone += 2) {
    const Pair excess = load(&tops_[zone]) - target_;
    sum += load(&prices_[zone]) *
           (charge_pair(excess + shift, fixed_charge_) - charge_pair(excess, fixed_charge_));
  }
  if (zone < end) sum[0] += prices_[zone] * (charge(tops_[zone] + shift) - charge(tops_[zone]));
  return sum[0] + sum[1];
}

double Penalty::assess(Schedule& schedule) {
  segment_changes_.clear();
  zone_changes_.clear();
  assessed_ = 0;
  double shift = 0;
  const auto touched = schedule.touched_segments();
  for (std::size_t next = 0; next < touched.size();) {
    const std::int32_t zone = touched[next] / segments_per_zone_;
    if (shift != 0) assessed_ += assess_shift(zone_changes_.back().zone + 1, zone, shift);
    Shape shape;
    std::int32_t segment = zone * segments_per_zone_;
    const std::int32_t end = segment + segments_per_zone_;
    for (; next < touched.size() && touched[next] < end; ++next, ++segment) {
      for (; segment < touched[next]; ++segment) shape.append(segments_[segment]);
      segment_changes_.push_back({segment, schedule.shape(segment)});
      shape.append(segment_changes_.back().shape);
    }
    for (; segment < end; ++segment) shape.append(segments_[segment]);

    const double top = tops_[zone] + shift + (shape.rise - zones_[zone].rise);
    assessed_ += prices_[zone] * (charge(top) - charge(tops_[zone]));
    shift += shape.net - zones_[zone].net;
    zone_changes_.push_back({zone, shape, top, shift});
    schedule.spend(10 + segments_per_zone_ / 2);
  }
  return assessed_;
}

bool Penalty::overfills_zone() const {
  if (least_spare_ == 0) return false;
  // The fullest step may also leave its zone for one that has no protection.
  bool leaves = false;
  bool worsens = false;
  for (std::size_t i = 0; i < zone_changes_.size(); ++i) {
    const auto& [zone, shape, top, shift] = zone_changes_[i];
    leaves |= is_full(tops_[zone]) && !is_full(top);
    worsens |= top > std::max(target_, tops_[zone]);
    if (shift <= 0 || i + 1 == zone_changes_.size()) continue;
    for (std::int32_t between = zone + 1; between < zone_changes_[i + 1].zone; ++between) {
      if (is_full(tops_[between]) && tops_[between] + shift > target_) return true;
    }
  }
  return leaves && worsens;
}

void Penalty::commit() {
  for (const auto& [segment, shape] : segment_changes_) segments_[segment] = shape;
  for (std::size_t i = 0; i < zone_changes_.size(); ++i) {
    const ZoneChange change = zone_changes_[i];
    zones_[change.zone] = change.shape;
    tops_[change.zone] = change.top;
    if (change.shift == 0 || i + 1 == zone_changes_.size()) continue;
    const std::int32_t end = zone_changes_[i + 1].zone;
    for (std::int32_t zone = change.zone + 1; zone < end; ++zone) tops_[zone] += change.shift;
  }
  total_ += assessed_;
}

void Penalty::set_target(double target) {
  target_ = target;
  sum_up();
}

void Penalty::adjust_prices(double missed, double met, double lowest, double highest) {
  for (std::size_t zone = 0; zone < tops_.size(); ++zone) {
    prices_[zone] = std::clamp(prices_[zone] * (tops_[zone] > target_ ? missed : met), lowest, highest);
  }
  sum_up();
}

}  // namespace remat::search
