#include "search/chain/greedy.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace remat::search {
namespace {

/// A segment stops growing after this many layers that lower its worth.
constexpr int kPatience = 4;
/// Segments that are tried and rejected may nest, so the tries have a limit.
constexpr std::int64_t kStepsPerLayer = 32;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class GreedyPlanner {
 public:
  GreedyPlanner(Chain chain, std::int32_t length, const PriceSchedule& schedule)
      : chain_(chain),
        length_(length),
        schedule_(schedule),
        steps_left_(kStepsPerLayer * (length + std::ssize(schedule.early))) {}

  GreedyPlan run(Bytes memory) {
    Frame frame{.room = memory};
    // The very last segment is cut short, so the one before it counts too.
    double yield = 0;
    double last_yield = 0;
    for (Frame before = frame; frame.end < length_ && advance(frame); before = frame) {
      const double earlier = yield;
      yield =
          (frame.worth - before.worth) / static_cast<double>(std::max<Bytes>(before.room - frame.room, 1));
      last_yield = std::max(yield, earlier);
      frame.most_waiting = kMaxValue;
    }
    return {{std::move(picks_), frame.cost}, frame.end, frame.room, last_yield};
  }

 private:
  /// Holds the state of the whole plan, or of a segment as it grows.
  struct Frame {
    std::size_t depth = 0;
    std::int32_t begin = 0;
    std::int32_t end = 0;
    Bytes room = 0;
    /// It cannot take in a layer whose pass is too high for the frames around it, or that leaves too much
    /// waiting for the forward runs already picked.
    Bytes most_pass_peak = kMaxValue;
    Bytes most_waiting = kMaxValue;
    double cost = 0;
    /// Passing over the frame's layers has this cost and this peak. The peak leaves out the first layer.
    double pass_cost = 0;
    Bytes later_pass_peak = 0;
    /// Its layers save this much against being picked one level out, before the price of the checkpoint.
    double worth = 0;
    /// This much is saved if the last pick stays last.
    double closing_saving = 0;
    bool ends_in_segment = false;
    /// No segment is tried before this layer.
    std::int32_t next_try = 0;
    std::size_t pick_count = 0;
  };

  [[nodiscard]] const Prices& prices(std::int32_t layer) const {
    return layer < schedule_.switch_at ? schedule_.early : schedule_.late;
  }
  [[nodiscard]] double price(std::size_t depth, std::int32_t layer) const {
    return depth < prices(layer).size() ? prices(layer)[depth] : 0;
  }
  [[nodiscard]] double checkpoint_price(std::size_t depth, std::int32_t layer) const {
    return price(depth, layer) * static_cast<double>(chain_[layer].layer->inputs);
  }

  /// A segment's last layer is not known yet, so the one in hand stands in for it.
  [[nodiscard]] Bytes waiting(const Frame& frame) const {
    return (frame.depth == 0 ? chain_.back() : chain_[frame.end]).waiting();
  }

  bool advance(Frame& frame) {
    const Link& link = chain_[frame.end];
    if (link.waiting() > frame.most_waiting) return false;
    if (frame.end > frame.begin && link.layer->pass_peak > frame.most_pass_peak) return false;
    const bool may_nest =
        --steps_left_ > 0 && frame.depth < prices(frame.end).size() && frame.end >= frame.next_try;
    return (may_nest && add_segment(frame)) || add_layer(frame);
  }

  /// Returns the option that is best at the price among those that fit, or kNone.
  [[nodiscard]] std::int32_t choose(const Frame& frame) const {
    const Link& link = chain_[frame.end];
    const std::vector<Option>& options = link.layer->options;
    const double rate = price(frame.depth, frame.end);
    const auto fits = [&](std::int32_t index) {
      return link.need(options[index], waiting(frame)) <= frame.room;
    };
    std::int32_t best = kNone;
    for (std::int32_t index = 0; std::cmp_less(index, options.size()); ++index) {
      if (fits(index) && (best == kNone || options[index].priced(rate) < options[best].priced(rate)))
        best = index;
    }
    return best;
  }

  bool add_layer(Frame& frame) {
    const std::int32_t index = choose(frame);
    if (index == kNone) return false;
    const LayerOptions& own = *chain_[frame.end].layer;
    const Option& option = own.options[index];
    if (frame.depth > 0) {
      const double outer = price(frame.depth - 1, frame.end);
      frame.worth += own.best_at(outer).priced(outer) - own.pass_cost - option.through;
    }
    frame.most_waiting = std::min(frame.most_waiting, frame.room - option.forward_peak);
    frame.room -= option.kept;
    frame.cost += option.through;
    frame.pass_cost += own.pass_cost;
    frame.closing_saving = option.through - option.alone;
    frame.ends_in_segment = false;
    extend(frame, frame.end + 1);
    picks_.push_back({.option = index});
    return true;
  }

  /// Grows a segment while it fits and gains, and takes back its last layers where that leaves it a smaller
  /// checkpoint to end on. It may be empty.
  Frame grow_segment(Frame& outer) {
    const LayerOptions& first = *chain_[outer.end].layer;
    const Bytes pass_room = outer.room - waiting(outer);
    Frame inner{.depth = outer.depth + 1,
                .begin = outer.end,
                .end = outer.end,
                .room = outer.room,
                .most_pass_peak = std::min(outer.most_pass_peak, pass_room - first.inputs),
                .most_waiting = outer.most_waiting};
    Frame best = inner;
    // Within a segment, another that leaves no room to go on would only move the same layers one level in.
    const bool dead_end =
        outer.depth > 0 && first.least_peak + chain_[outer.end].ambient > outer.room - first.inputs;
    if (dead_end || first.held_pass_peak > pass_room) return best;
    double best_score = -kInfinity;
    double most_worth = -kInfinity;
    for (int setbacks = 0; setbacks < kPatience && inner.end < length_ && advance(inner);) {
      setbacks = inner.worth >= most_worth ? 0 : setbacks + 1;
      most_worth = std::max(most_worth, inner.worth);
      const double score = inner.worth + (inner.ends_in_segment ? 0 : inner.closing_saving) -
                           checkpoint_price(outer.depth, inner.end);
      if (score >= best_score || inner.ends_in_segment) {
        best_score = score;
        best = inner;
        best.pick_count = picks_.size();
      }
    }
    outer.next_try = inner.end - best.end > 2 * kPatience ? (best.end + inner.end) / 2 : 0;
    return best;
  }

  [[nodiscard]] Bytes peak_of_passing(const Frame& segment) const {
    const LayerOptions& first = *chain_[segment.begin].layer;
    return std::max(first.held_pass_peak, first.inputs + segment.later_pass_peak);
  }

  bool add_segment(Frame& frame) {
    const std::size_t at = picks_.size();
    picks_.emplace_back();
    const Frame segment = grow_segment(frame);
    const double worth = segment.worth + segment.closing_saving;
    if (segment.end == segment.begin || worth <= checkpoint_price(frame.depth, frame.end)) {
      frame.next_try = std::max(frame.next_try, segment.end);
      picks_.resize(at);
      return false;
    }
    picks_.resize(segment.pick_count);
    picks_[at] = {.length = segment.end - segment.begin,
                  .inside = static_cast<std::int32_t>(picks_.size() - at - 1)};
    frame.worth += worth;
    frame.most_waiting = std::min(frame.most_waiting, frame.room - peak_of_passing(segment));
    frame.room -= chain_[frame.end].layer->inputs;
    frame.cost += segment.cost - segment.closing_saving + segment.pass_cost;
    frame.pass_cost += segment.pass_cost;
    frame.closing_saving = segment.pass_cost;
    frame.ends_in_segment = true;
    frame.later_pass_peak = std::max(frame.later_pass_peak, segment.later_pass_peak);
    extend(frame, segment.end);
    return true;
  }

  void extend(Frame& frame, std::int32_t end) const {
    if (frame.end > frame.begin) {
      frame.later_pass_peak = std::max(frame.later_pass_peak, chain_[frame.end].layer->pass_peak);
    }
    frame.end = end;
  }

  Chain chain_;
  std::int32_t length_;
  const PriceSchedule& schedule_;
  std::int64_t steps_left_;
  std::vector<Pick> picks_;
};

}  // namespace

GreedyPlan plan_greedily(Chain chain, std::int32_t length, Bytes memory, const PriceSchedule& schedule) {
  return GreedyPlanner(chain, length, schedule).run(memory);
}

}  // namespace remat::search
