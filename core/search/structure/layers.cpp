#include "search/structure/layers.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"

namespace remat::search {
namespace {

/// A value is a long skip, and does not stand in the way of cuts, if it spans more grains than this and also
/// this many times the steps that three quarters of the bytes span. The second rule lets layers be of any
/// width.
constexpr Step kGrainsInShortSpan = 12;
constexpr Step kShortSpanRatio = 4;
/// A layer of up to this many grains is not divided by a wide cut.
constexpr Step kGrainsInLayer = 6;
/// A cut this many times narrower than the next one is where a branch of the network ends.
constexpr Bytes kEndRatio = 16;
/// Two cuts may share this part of the bytes that cross them.
constexpr Bytes kSharedPart = 8;

/// Returns a figure that rises by one for every 12 to 25%, so that tiny results do not decide between cuts.
int magnitude(Bytes bytes) {
  const int bits = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(bytes))), 3);
  return 4 * bits + static_cast<int>(bytes >> (bits - 3));
}

/// Chooses where to cut one reversal into layers. It numbers steps and values from the start of the reversal.
class Cutter {
 public:
  Cutter(const Timeline& line, const Reversal& reversal, Step grain)
      : steps_(line.steps),
        line_(line),
        begin_(reversal.begin),
        turn_(reversal.turn - begin_),
        end_(reversal.end - begin_),
        first_value_(steps_.first_result[begin_]),
        value_count_(steps_.first_result[reversal.turn] - first_value_),
        grain_(grain),
        short_span_(std::min(std::max(kGrainsInShortSpan * grain, kShortSpanRatio * usual_span()),
                             std::max(turn_ / 2, 2 * kUsualGrain))) {
    find_long_lived();
    find_closes();
    find_reaches();
  }

  [[nodiscard]] std::vector<Layer> layers() const {
    const std::vector<Step> cuts = choose_cuts();
    std::vector<Layer> layers(cuts.size());
    Step forward_end = turn_;
    Step backward_begin = turn_;
    for (std::size_t i = cuts.size(); i-- > 0;) {
      const Step backward_end = i == 0 ? end_ : backward_cut(cuts[i], backward_begin, close_[cuts[i - 1]]);
      layers[i] = {begin_ + cuts[i], begin_ + forward_end, begin_ + backward_begin, begin_ + backward_end};
      forward_end = cuts[i];
      backward_begin = backward_end;
    }
    return layers;
  }

 private:
  [[nodiscard]] Value first_value(Step step) const {
    return steps_.first_result[begin_ + step] - first_value_;
  }
  [[nodiscard]] Step step_of(Value value) const { return steps_.producer[first_value_ + value] - begin_; }
  [[nodiscard]] Bytes size(Value value) const { return steps_.size[first_value_ + value]; }
  [[nodiscard]] Step last_read(Value value) const { return line_.last_read(first_value_ + value) - begin_; }
  [[nodiscard]] bool starts_stage(Step step) const { return line_.starts_stage(begin_ + step); }
  [[nodiscard]] bool is_saved(Value value) const { return last_read(value) >= turn_ && size(value) > 0; }
  [[nodiscard]] bool is_short(Value value) const {
    return is_long_lived_[value] == 0 && reach_[value] - step_of(value) <= short_span_;
  }
  /// Returns the values of the forward pass that a step reads.
  [[nodiscard]] auto reads(Step step) const {
    return steps_.reads[begin_ + step] |
           std::views::transform([this](Value value) { return value - first_value_; }) |
           std::views::filter([this](Value value) { return value >= 0 && value < value_count_; });
  }

  [[nodiscard]] Step usual_span() const {
    std::vector<Bytes> by_span(turn_ + 1);
    for (Value value = 0; value < value_count_; ++value) {
      const auto users = steps_.users[first_value_ + value];
      const auto saved_for = std::ranges::lower_bound(users, begin_ + turn_);
      if (saved_for != users.begin()) by_span[*(saved_for - 1) - begin_ - step_of(value)] += size(value);
    }
    std::partial_sum(by_span.begin(), by_span.end(), by_span.begin());
    return static_cast<Step>(std::ranges::lower_bound(by_span, by_span.back() - by_span.back() / 4) -
                             by_span.begin());
  }

  /// Saved results are used up last in, first out. Marks those that outlive many saved before them, such as a
  /// loss that is also returned. They would tie all those layers together, and so are left out of the cuts.
  void find_long_lived() {
    std::int32_t saved = 0;
    for (Value value = 0; value < value_count_; ++value) saved += is_saved(value) ? 1 : 0;
    const std::int32_t limit = std::clamp(saved / 4, 8, std::max(256, short_span_));
    // A Fenwick tree counts the results so far by the stage that last reads them.
    const std::int32_t first_stage = line_.stage[begin_ + turn_];
    std::vector<std::int32_t> dying(line_.stage[begin_ + end_] - first_stage + 1);
    is_long_lived_.resize(value_count_);
    for (Value value = 0; value < value_count_; ++value) {
      if (last_read(value) >= end_ || size(value) == 0) is_long_lived_[value] = 1;
      if (!is_saved(value) || is_long_lived_[value] != 0) continue;
      const auto death = static_cast<std::uint32_t>(line_.stage[begin_ + last_read(value)] - first_stage);
      std::int32_t outlived = 0;
      for (std::uint32_t i = death; i > 0; i &= i - 1) outlived += dying[i];
      for (std::uint32_t i = death + 1; i < dying.size(); i += i & (0 - i)) ++dying[i];
      is_long_lived_[value] = outlived > limit ? 1 : 0;
    }
  }

  void find_closes() {
    close_.assign(turn_ + 1, turn_);
    for (Step step = turn_; step-- > 0;) {
      Step close = close_[step + 1];
      for (Value value = first_value(step); value < first_value(step + 1); ++value) {
        if (is_long_lived_[value] == 0) close = std::max(close, last_read(value) + 1);
      }
      while (close < end_ && !starts_stage(close)) ++close;
      close_[step] = close;
    }
  }

  void find_reaches() {
    for (Value value = 0; value < value_count_; ++value) reach_.push_back(step_of(value));
    Step cut = turn_;
    for (Step step = 0; step < end_; ++step) {
      while (step >= turn_ && cut > 0 && close_[cut] <= step) --cut;
      for (const Value value : reads(step)) reach_[value] = std::max(reach_[value], std::min(step, cut));
    }
  }

  /// Returns the bytes that cross each cut.
  [[nodiscard]] std::vector<Bytes> widths() const {
    std::vector<Bytes> width(turn_ + 2);
    for (Value value = 0; value < value_count_; ++value) {
      if (!is_short(value)) continue;
      width[step_of(value) + 1] += size(value);
      width[reach_[value] + 1] -= size(value);
    }
    std::partial_sum(width.begin(), width.end(), width.begin());
    return width;
  }

  /// Returns the cuts, narrowest first. Among equals, one whose results are dear to recompute comes first,
  /// because a layer can drop the results inside it one by one but not its input.
  [[nodiscard]] std::vector<std::tuple<int, int, Step>> ranked_cuts(const std::vector<Bytes>& width) const {
    std::vector<std::tuple<int, int, Step>> cuts;
    std::vector<Time> redo_time(turn_);
    Time dearest = 0;
    for (Step step = 0; step < turn_; ++step) {
      if (step > 0 && starts_stage(step)) {
        const auto bits =
            static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::exchange(dearest, 0))));
        cuts.emplace_back(magnitude(width[step]), -bits, step);
      }
      for (const Value value : reads(step)) {
        if (!is_saved(value)) redo_time[step] = std::max(redo_time[step], redo_time[step_of(value)]);
      }
      redo_time[step] += steps_.time[begin_ + step];
      dearest = std::max(dearest, redo_time[step]);
    }
    sort_stably(cuts);
    return cuts;
  }

  /// Returns the range of cuts that taking this one rules out, for being too near it or sharing too many
  /// results.
  [[nodiscard]] std::pair<Step, Step> overlapping_cuts(Step cut, Bytes width) const {
    Step first = cut - grain_ + 1;
    Step last = cut + grain_ - 1;
    std::vector<std::pair<Step, Bytes>> ends;
    Bytes shared = 0;
    for (Value value = first_value(std::max(cut - short_span_, 0)); value < first_value(cut); ++value) {
      if (reach_[value] < cut || !is_short(value)) continue;
      ends.emplace_back(reach_[value], size(value));
      shared += ends.back().second;
      if (shared > width / kSharedPart) first = std::min(first, step_of(value) + 1);
    }
    sort_stably(ends);
    for (const auto& [reach, bytes] : ends) {
      if (shared > width / kSharedPart) last = std::max(last, reach);
      shared -= bytes;
    }
    return {std::max(first, 0), std::min(last, turn_)};
  }

  /// Returns whether the cut is much wider than the nearest cuts taken on both sides, if those are close.
  [[nodiscard]] bool is_wider_than_neighbours(Step cut, const std::vector<Bytes>& width,
                                              const std::vector<std::uint8_t>& taken) const {
    const Step longest = kGrainsInLayer * std::min(grain_, kUsualGrain);
    Step before = cut;
    while (before > 0 && taken[before] == 0 && cut - before <= longest) --before;
    Step after = cut;
    while (after < turn_ && taken[after] == 0 && after - before <= longest) ++after;
    // Next to nothing crosses the end of a branch, which says little about the widths near it.
    const auto [narrower, wider] = std::minmax(width[before], width[after]);
    const bool at_end = narrower <= wider / kEndRatio;
    return after - before <= (at_end ? longest / 3 : longest) && 2 * width[cut] > 3 * wider;
  }

  [[nodiscard]] std::vector<Step> choose_cuts() const {
    const std::vector<Bytes> width = widths();
    std::vector<std::uint8_t> barred(turn_ + 1);
    std::vector<std::uint8_t> taken(turn_ + 1);
    std::vector<Step> cuts{0};
    for (const auto& [narrowness, dearness, cut] : ranked_cuts(width)) {
      if (barred[cut] != 0 || (grain_ > 1 && is_wider_than_neighbours(cut, width, taken))) continue;
      cuts.push_back(cut);
      taken[cut] = 1;
      const auto [first, last] = overlapping_cuts(cut, width[cut]);
      std::fill(barred.begin() + first, barred.begin() + last + 1, 1);
    }
    sort_stably(cuts);
    return cuts;
  }

  /// Returns where the backward blocks of the layers from `cut` on end: at the least memory between their
  /// last read of their own results and the first read that would widen the cut.
  [[nodiscard]] Step backward_cut(Step cut, Step earliest, Step latest) const {
    const auto widens = [&](Value value) { return is_long_lived_[value] == 0 && reach_[value] < cut; };
    Step best = std::max(close_[cut], earliest);
    for (Step step = best; step < latest && std::ranges::none_of(reads(step), widens);) {
      ++step;
      if (starts_stage(step) && line_.profile.live[begin_ + step] < line_.profile.live[begin_ + best])
        best = step;
    }
    return best;
  }

  const Instance& steps_;
  const Timeline& line_;
  Step begin_;
  Step turn_;
  Step end_;
  Value first_value_;
  Value value_count_;
  Step grain_;
  Step short_span_;
  std::vector<std::uint8_t> is_long_lived_;
  /// Holds for each forward boundary the first boundary by which all that is saved after it is used up.
  std::vector<Step> close_;
  /// Holds for each value the last cut beyond which it is read, on the way out or back.
  std::vector<Step> reach_;
};

}  // namespace

std::vector<Layer> cut_into_layers(const Timeline& line, const Reversal& reversal, Step grain) {
  return Cutter(line, reversal, grain).layers();
}

}  // namespace remat::search
