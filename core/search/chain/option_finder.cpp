#include "search/chain/option_finder.hpp"

#include <array>
#include <limits>
#include <numeric>
#include <utility>

#include "graph/sort.hpp"

namespace remat::search {
namespace {

constexpr Step kForever = std::numeric_limits<Step>::max() / 2;
/// Holding a recomputed value to its last use is fastest; dropping it sooner lowers the peak.
constexpr std::array<Step, 3> kPatiences{kForever, 2, 0};
/// A backward block that recomputes its layer more often than this is never worth its lower peak.
constexpr std::int64_t kMostRepeats = 6;
/// Prices are bisected to this depth, which gives up to 17 sets of values to keep.
constexpr int kPriceDepth = 4;
/// No run is free, so that none is made without need.
constexpr double kLeastCost = 1.0 / 1024;
/// A layer's cut is nearly linear in its edges. This only bounds the worst case.
constexpr std::int64_t kCutWorkPerOp = 20'000;

bool covers(const Option& a, const Option& b) {
  return a.kept <= b.kept && a.forward_peak <= b.forward_peak && a.alone_peak <= b.alone_peak &&
         a.backward_peak <= b.backward_peak && a.through <= b.through && a.alone <= b.alone;
}

}  // namespace

LayerOptions ChainBuilder::OptionFinder::find() && {
  for_each_step(layer_, [&](Step step) {
    for (const Value value : steps_.reads[step]) {
      if (is_local(value) && steps_.producer[value] < layer_.forward_begin) set_live(value, true);
    }
  });
  inputs_ = take_live();
  for (const Value value : inputs_) found_.inputs += steps_.size[value];
  for (const Value value : builder_.line_.values(layer_.forward_begin, layer_.forward_end)) {
    if (is_local(value) && builder_.is_output(value)) outputs_.push_back(value);
  }
  std::vector<Value> held = outputs_;
  held.insert(held.end(), inputs_.begin(), inputs_.end());
  found_.held_pass_peak = forward_runs(held, found_.pass);
  found_.pass_peak = forward_runs(outputs_, found_.pass);
  found_.pass_cost = cost_of(found_.pass);

  const Option fast = add_options(0);
  LayerRuns all(layer_.forward_end - layer_.forward_begin);
  std::iota(all.begin(), all.end(), 0);
  // At this price, any value outweighs all the time. Keeping only the inputs need not be leanest, but nests
  // best.
  search_between(fast, add_options(cost_of(all) / (1 + static_cast<double>(fast.kept) / 1024)), kPriceDepth);
  add_options(-1);
  for (const Option& option : found_.options) {
    found_.least_peak = std::min(found_.least_peak, Link{&found_}.need_alone(option));
  }
  return std::move(found_);
}

void ChainBuilder::OptionFinder::search_between(const Option& fast, const Option& lean, int depth) {
  if (depth == 0 || lean.kept >= fast.kept || lean.through <= fast.through) return;
  const Option middle =
      add_options((lean.through - fast.through) / static_cast<double>(fast.kept - lean.kept));
  if (middle.kept >= fast.kept || middle.kept <= lean.kept) return;
  search_between(fast, middle, depth - 1);
  search_between(middle, lean, depth - 1);
}

Option ChainBuilder::OptionFinder::add_options(double price) {
  struct Costs {
    const OptionFinder& finder;
    double price;

    [[nodiscard]] bool is_free(Value value) const { return !finder.is_local(value); }
    [[nodiscard]] double hold(Value value) const {
      return price * static_cast<double>(finder.steps_.size[value]);
    }
    [[nodiscard]] std::optional<double> repeat(Step step) const {
      if (step < finder.layer_.forward_begin) return {};
      return static_cast<double>(finder.steps_.time[step]);
    }
  };
  std::vector<Step> recomputed;
  if (price < 0) {
    for (Step step = layer_.forward_begin; step < layer_.forward_end; ++step) recomputed.push_back(step);
  } else if (price > 0) {
    for (Step step = layer_.backward_begin; step < layer_.backward_end; ++step) {
      for (const Value value : steps_.reads[step]) {
        if (is_local(value)) builder_.cut_.require(value);
      }
    }
    WorkLimit work(kCutWorkPerOp * (layer_.forward_end - layer_.forward_begin + 1));
    recomputed = builder_.cut_.choose(Costs{*this, price}, work);
  }
  const Option fastest = add_option(backward_runs(recomputed, kPatiences.front()));
  for (const Step patience : std::span(kPatiences).subspan(recomputed.empty() ? kPatiences.size() : 1)) {
    if (LayerRuns back = backward_runs(recomputed, patience); !back.empty()) add_option(std::move(back));
  }
  return fastest;
}

LayerRuns ChainBuilder::OptionFinder::backward_runs(const std::vector<Step>& recomputed, Step patience) {
  constexpr Step kKept = std::numeric_limits<Step>::max();
  const Step first = layer_.forward_begin;
  std::vector<Step>& held_until = builder_.held_until_;
  std::fill(held_until.begin() + first, held_until.begin() + layer_.forward_end, kKept);
  for (const Step step : recomputed) held_until[step] = kNone;
  const std::int64_t most =
      kMostRepeats * (layer_.forward_end - first) + layer_.backward_end - layer_.backward_begin;
  LayerRuns runs;
  runs.reserve(recomputed.size() + layer_.backward_end - layer_.backward_begin);
  for (Step now = layer_.backward_begin; now < layer_.backward_end; ++now) {
    const std::size_t begin = runs.size();
    const auto use_inputs = [&](Step reader) {
      for (const Value value : steps_.reads[reader]) {
        const Step input = steps_.producer[value];
        if (!is_local(value) || input < first || held_until[input] == kKept) continue;
        if (std::exchange(held_until[input], now + patience) < now) runs.push_back(input - first);
      }
    };
    use_inputs(now);
    for (std::size_t next = begin; next < runs.size(); ++next) use_inputs(first + runs[next]);
    sort_stably(std::span(runs).subspan(begin));
    runs.push_back(layer_.backward_begin - now - 1);
    if (std::ssize(runs) > most) return {};
  }
  return runs;
}

Option ChainBuilder::OptionFinder::add_option(LayerRuns back) {
  Option option;
  Bytes live = 0;
  for (const std::int32_t run : std::views::reverse(back)) {
    const Step step = layer_.step_of(run);
    const auto kill = [&](Value value) {
      return is_local(value) ? set_live(value, false) : run < 0 && !steps_.users[value].empty();
    };
    const auto revive = [&](Value value) {
      return is_local(value) ? set_live(value, true) : run < 0 && builder_.frees(step, value);
    };
    option.backward_peak = std::max(option.backward_peak, step_back(steps_, step, live, kill, revive));
  }
  std::vector<Value> wanted = take_live();
  for (const Value value : wanted) option.kept += steps_.size[value];
  found_.gradients = live - option.kept;
  OptionRuns runs{.back = std::move(back)};
  option.alone_peak = forward_runs(wanted, runs.alone);
  wanted.insert(wanted.end(), outputs_.begin(), outputs_.end());
  option.forward_peak = forward_runs(wanted, runs.through);
  option.through = cost_of(runs.through) + cost_of(runs.back);
  option.alone = cost_of(runs.alone) + cost_of(runs.back);

  if (std::ranges::none_of(found_.options, [&](const Option& other) { return covers(other, option); })) {
    found_.options.push_back(option);
    found_.runs.push_back(std::move(runs));
  }
  return option;
}

Bytes ChainBuilder::OptionFinder::forward_runs(std::span<const Value> wanted, LayerRuns& runs) {
  Bytes live = 0;
  for (const Value value : wanted) live += set_live(value, true) ? steps_.size[value] : 0;
  Bytes peak = live;
  runs.clear();
  runs.reserve(layer_.forward_end - layer_.forward_begin);
  for (Step step = layer_.forward_end; step-- > layer_.forward_begin;) {
    bool is_needed = false;
    // Values that are not local are counted outside the layer. A step that makes one runs on the first pass.
    Bytes counted = 0;
    for (const Value value : steps_.results(step)) {
      is_needed = is_needed || builder_.is_live_[value] != 0;
      if (!is_local(value) && !steps_.users[value].empty()) counted += steps_.size[value];
    }
    if (is_needed) runs.push_back(step - layer_.forward_begin);
    if (!is_needed && counted == 0) continue;
    const Bytes memory = step_back(
        steps_, step, live, [&](Value value) { return set_live(value, false); },
        [&](Value value) { return is_local(value) && set_live(value, true); });
    peak = std::max(peak, memory - counted);
  }
  take_live();
  std::ranges::reverse(runs);
  return peak;
}

double ChainBuilder::OptionFinder::cost_of(const LayerRuns& runs) const {
  double cost = 0;
  for (const std::int32_t run : runs) {
    if (run >= 0) cost += static_cast<double>(steps_.time[layer_.step_of(run)]) + kLeastCost;
  }
  return cost;
}

bool ChainBuilder::OptionFinder::set_live(Value value, bool live) {
  if (live) touched_.push_back(value);
  return (std::exchange(builder_.is_live_[value], live ? 1 : 0) != 0) != live;
}

std::vector<Value> ChainBuilder::OptionFinder::take_live() {
  std::vector<Value> live;
  live.reserve(touched_.size());
  for (const Value value : touched_) {
    if (set_live(value, false)) live.push_back(value);
  }
  touched_.clear();
  return live;
}

}  // namespace remat::search
