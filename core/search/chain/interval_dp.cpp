#include "search/chain/interval_dp.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace remat::search {
namespace {

/// Plans closer than this part of the range of memory count as one.
constexpr std::int32_t kSegmentBands = 48;
/// Intervals that reach the chain's end are few, and every plan is built on them.
constexpr std::int32_t kOuterBandsPerLayer = 15;
/// A band also keeps a leaner plan that has this share of its gain, found among so many strips. Otherwise
/// holding some trifle would displace the plan that just fits one more checkpoint.
constexpr double kKneeShare = 0.9;
constexpr std::int32_t kStripsInBand = 4;
/// A long interval tries about this many splits besides those of its neighbours.
constexpr std::int32_t kSampledSplits = 16;
constexpr double kNoCost = std::numeric_limits<double>::infinity();

std::int16_t narrow(std::size_t index) {
  return static_cast<std::int16_t>(index);
}

/// Returns the index of the last point that needs no more than `memory`, or else 0.
std::size_t last_within(const IntervalDp::Front& front, Bytes memory) {
  const auto after = std::ranges::upper_bound(front, memory, {}, &IntervalDp::Point::need);
  return std::max<std::ptrdiff_t>(after - front.begin() - 1, 0);
}

}  // namespace

/// Collects a front: the cheapest point in each band of memory, its knees, and the leanest of all.
class IntervalDp::Bands {
 public:
  void reset(Bytes low, Bytes high, std::int32_t bands) {
    const std::int32_t count = bands * kStripsInBand;
    low_ = low;
    shift_ = 0;
    while ((high - low) >> shift_ >= count) ++shift_;
    leanest_ = {.need = std::numeric_limits<Bytes>::max(), .cost = kNoCost};
    cheapest_.assign(std::clamp<Bytes>(((high - low) >> shift_) + 1, 1, count), leanest_);
    strips_in_band_ = (cheapest_.size() - 1) / bands + 1;
    work_ += std::ssize(cheapest_);
  }

  [[nodiscard]] std::int64_t work() const { return work_; }

  void add(const Point& point) {
    const Bytes strip = std::min<Bytes>((point.need - low_) >> shift_, std::ssize(cheapest_) - 1);
    ++work_;
    Point& held = cheapest_[strip];
    if (point.cost < held.cost || (point.cost == held.cost && point.need < held.need)) held = point;
    if (point.need <= leanest_.need && (point.need < leanest_.need || point.cost < leanest_.cost))
      leanest_ = point;
  }

  [[nodiscard]] Front front() const {
    if (leanest_.cost == kNoCost) return {};
    Front front{leanest_};
    for (std::span<const Point> rest = cheapest_; !rest.empty();) {
      const auto band = rest.first(std::min(strips_in_band_, rest.size()));
      rest = rest.subspan(band.size());
      const auto cheapest = std::ranges::min_element(band, {}, &Point::cost);
      const double gain = front.back().cost - cheapest->cost;
      if (gain <= 0) continue;
      const double knee_cost = front.back().cost - kKneeShare * gain;
      const auto knee =
          std::find_if(band.begin(), cheapest, [&](const Point& p) { return p.cost <= knee_cost; });
      if (knee != cheapest) front.push_back(*knee);
      front.push_back(*cheapest);
    }
    return front;
  }

 private:
  Bytes low_ = 0;
  int shift_ = 0;
  std::size_t strips_in_band_ = 1;
  std::int64_t work_ = 0;
  Point leanest_;
  /// Holds the cheapest point of each strip.
  std::vector<Point> cheapest_;
};

IntervalDp::IntervalDp(Chain chain, Bytes limit, std::int64_t work)
    : chain_(chain), count_(static_cast<std::int32_t>(chain.size())), limit_(limit) {
  Bands bands;
  // Trying every split costs about a sixth of the cube of the length, times the points of a front.
  const bool tries_all = 2.0 * count_ * count_ * count_ <= static_cast<double>(work);
  std::vector<std::int32_t> splits;
  // For each end, no plan fits below the first figure, and none gains above the second.
  std::vector<std::pair<Bytes, Bytes>> ranges(count_ + 1);
  for (std::int32_t begin = count_; begin-- > std::max(count_ - kLongest, 0);) {
    const Link& link = chain[begin];
    fronts_.emplace_back();
    measure_passes(begin);
    for (std::int32_t end = begin + 1; end <= count_; ++end) {
      auto& [least, most] = ranges[end];
      const Bytes most_of_rest = most;
      Bytes leanest = std::numeric_limits<Bytes>::max();
      for (const Option& option : link.layer->options) {
        leanest = std::min(leanest, option.backward_peak + link.ambient);
        most = std::max({most, link.need(option, chain[end - 1].waiting()), most_of_rest + option.kept});
      }
      least = std::max(least, leanest);
      const std::int32_t count = kSegmentBands + (end == count_ ? kOuterBandsPerLayer * (end - begin) : 0);
      bands.reset(least, std::min(most, limit), count);
      add_options(begin, end, bands);
      choose_splits(begin, end, tries_all, splits);
      for (const std::int32_t split : splits) add_segment(begin, split, end, bands);
      fronts_.back().push_back(bands.front());
      work -= std::ssize(splits);
    }
    if (bands.work() > work) break;
  }
  // A tail whose own inputs are too large to hold can only be a part of a longer one.
  while (begin() > 0 && fronts_.size() > 1 && front().empty()) fronts_.pop_back();
}

void IntervalDp::add_options(std::int32_t begin, std::int32_t end, Bands& bands) const {
  const std::vector<Option>& options = chain_[begin].layer->options;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const Option& option = options[index];
    const Link& link = chain_[begin];
    const Bytes own =
        begin + 1 == end ? link.need_alone(option) : link.need(option, chain_[end - 1].waiting());
    if (own > limit_) continue;
    if (begin + 1 == end) {
      bands.add({own, option.alone, narrow(index)});
      continue;
    }
    const Front& rest = front(begin + 1, end);
    for (std::size_t at = last_within(rest, own - option.kept); at < rest.size(); ++at) {
      const Bytes need = std::max(own, rest[at].need + option.kept);
      if (need > limit_) break;
      bands.add({need, option.through + rest[at].cost, narrow(index), narrow(at)});
    }
  }
}

void IntervalDp::measure_passes(std::int32_t begin) {
  const LayerOptions& first = *chain_[begin].layer;
  passes_.assign(1, {first.held_pass_peak, first.pass_cost});
  for (const Link& link : chain_.subspan(begin + 1)) {
    passes_.push_back({std::max(passes_.back().peak, first.inputs + link.layer->pass_peak),
                       passes_.back().cost + link.layer->pass_cost});
  }
}

// An interval's best splits are mostly near those of the two intervals within it, as in Knuth's optimal
// search trees. A sample that shifts with each interval finds the others, which then pass on in the same way.
void IntervalDp::choose_splits(std::int32_t begin, std::int32_t end, bool all,
                               std::vector<std::int32_t>& splits) const {
  splits.clear();
  const std::int32_t stride = all ? 1 : 1 + (end - begin) / kSampledSplits;
  for (std::int32_t split = begin + 1 + (begin + 2 * end) % stride; split < end; split += stride) {
    splits.push_back(split);
  }
  if (stride == 1) return;
  for (const std::int32_t first : {begin, begin + 1}) {
    for (const Point& point : front(first, first + end - begin - 1)) {
      const std::int32_t length = std::max(-point.first, 1);
      for (const std::int32_t split : {begin + length, begin + length + 1}) splits.push_back(split);
    }
  }
  std::ranges::sort(splits);
  splits.erase(std::unique(splits.begin(), splits.end()), splits.end());
}

void IntervalDp::add_segment(std::int32_t begin, std::int32_t split, std::int32_t end, Bands& bands) const {
  constexpr Bytes kNoMore = std::numeric_limits<Bytes>::max();
  const Front& segment = front(begin, split);
  const Front& rest = front(split, end);
  if (segment.empty() || rest.empty()) return;
  const Bytes checkpoint = chain_[begin].layer->inputs;
  const Pass& pass = passes_[split - begin - 1];
  std::size_t in_segment = 0;
  std::size_t in_rest = 0;
  Bytes need = std::max({pass.peak + chain_[end - 1].waiting(), segment[0].need, rest[0].need + checkpoint});
  while (need <= limit_) {
    while (in_segment + 1 < segment.size() && segment[in_segment + 1].need <= need) ++in_segment;
    while (in_rest + 1 < rest.size() && rest[in_rest + 1].need + checkpoint <= need) ++in_rest;
    bands.add({need, pass.cost + segment[in_segment].cost + rest[in_rest].cost,
               static_cast<std::int16_t>(begin - split), narrow(in_rest), narrow(in_segment)});
    need = std::min(in_segment + 1 < segment.size() ? segment[in_segment + 1].need : kNoMore,
                    in_rest + 1 < rest.size() ? rest[in_rest + 1].need + checkpoint : kNoMore);
  }
}

const IntervalDp::Point* IntervalDp::best_within(Bytes memory) const {
  if (front().empty() || front().front().need > memory) return nullptr;
  return &front()[last_within(front(), memory)];
}

void IntervalDp::append(const Point& point, ChainPlan& plan) const {
  plan.cost += point.cost;
  append(begin(), count_, point, plan.picks);
}

void IntervalDp::append(std::int32_t begin, std::int32_t end, const Point& point,
                        std::vector<Pick>& picks) const {
  const std::size_t at = picks.size();
  picks.push_back(point.first >= 0 ? Pick{.option = point.first} : Pick{.length = -point.first});
  const std::int32_t next = begin + picks[at].length;
  if (picks[at].is_segment()) {
    append(begin, next, front(begin, next)[point.segment], picks);
    picks[at].inside = static_cast<std::int32_t>(picks.size() - at - 1);
  }
  if (next < end) append(next, end, front(next, end)[point.rest], picks);
}

}  // namespace remat::search
