#include "search/chain/planner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "search/chain/chain_builder.hpp"
#include "search/chain/interval_dp.hpp"
#include "search/chain/layer_order.hpp"
#include "search/chain/long_chain.hpp"

namespace remat::search {
namespace {

/// The chains are planned again up to this often, corrected by how far their real peak missed the budget.
constexpr int kMostCorrections = 2;
/// The least peak is sought to within this part of it, each probe with this part of the work.
constexpr Bytes kPeakResolution = 256;
constexpr std::int64_t kProbeWorkPart = 16;
/// The layers at a chain's two ends differ from the others for having no neighbours.
constexpr std::ptrdiff_t kOutermostLayers = 4;

/// Holds a reversal that is over the budget, cut into layers.
struct LayerChain {
  std::vector<Layer> layers;
  std::vector<Link> links;
  Bytes peak = 0;
  /// This is true if the chain before has the same links, as with micro-batches, so one plan serves both.
  bool repeats = false;
};

Bytes peak_between(const Timeline& line, Step begin, Step end) {
  return std::ranges::max(std::span(line.profile.memory).subspan(begin, end - begin));
}

/// Returns whether the binomial schedule is as good as any, which holds if all but the outermost layers are
/// alike and have no choice.
bool is_uniform(const LayerChain& chain) {
  const LayerOptions* middle = chain.links[chain.links.size() / 2].layer;
  return middle->options.size() == 1 &&
         std::ranges::count(chain.links, middle, &Link::layer) + kOutermostLayers >= std::ssize(chain.links);
}

/// Appends the runs of a chain's plan, and returns false if that makes the order too long.
bool expand(const LayerChain& chain, std::span<const Pick> picks, std::size_t max_runs, Order& order) {
  // The first time round, every forward step runs: some make values that no layer owns.
  std::int32_t visited = 0;
  const auto run = [&](std::int32_t index, const LayerRuns& runs) {
    const Layer& layer = chain.layers[index];
    if (index < visited) {
      for (const std::int32_t entry : runs) order.push_back(layer.step_of(entry));
      return;
    }
    for (Step step = layer.forward_begin; step < layer.forward_end; ++step) order.push_back(step);
    ++visited;
  };
  // This lists the picks that have run forward, with their first layers.
  std::vector<std::pair<std::size_t, std::int32_t>> pending;
  const auto run_forward = [&](std::size_t begin, std::size_t end, std::int32_t layer) {
    for (std::size_t at = begin; at < end; layer += picks[at].length, at += 1 + picks[at].inside) {
      const Pick& pick = picks[pending.emplace_back(at, layer).first];
      const bool is_last = at + 1 + pick.inside == end;
      if (!pick.is_segment()) {
        const OptionRuns& runs = chain.links[layer].layer->runs[pick.option];
        run(layer, is_last ? runs.alone : runs.through);
      } else if (!is_last) {
        for (std::int32_t passed = layer; passed < layer + pick.length; ++passed) {
          run(passed, chain.links[passed].layer->pass);
        }
      }
    }
  };
  for (run_forward(0, picks.size(), 0); !pending.empty() && order.size() <= max_runs;) {
    const auto [at, layer] = pending.back();
    pending.pop_back();
    if (picks[at].is_segment()) {
      run_forward(at + 1, at + 1 + picks[at].inside, layer);
    } else {
      run(layer, chain.links[layer].layer->runs[picks[at].option].back);
    }
  }
  return order.size() <= max_runs;
}

class Planner {
 public:
  Planner(const Timeline& line, std::vector<LayerChain> chains, const ChainSettings& settings, Stop stop)
      : line_(line), settings_(settings), stop_(stop), builder_(line), chains_(std::move(chains)) {
    best_.order = file_order(line.steps);
    best_score_ = evaluate(line.steps, best_.order);
  }

  ChainOutcome plan() && {
    if (chains_.empty()) return std::move(best_);
    build_links();
    fit_budget();
    best_.met_run_cap = was_too_long_;
    if (best_score_.peak > settings_.budget) find_least_memory();
    return std::move(best_);
  }

 private:
  void build_links() {
    for (const LayerChain* previous = nullptr; LayerChain & chain : chains_) {
      chain.peak = peak_between(line_, chain.layers.front().forward_begin, chain.layers.front().backward_end);
      chain.links = builder_.build(chain.layers);
      chain.repeats = previous != nullptr && previous->links == chain.links;
      previous = &chain;
      if (!chain.repeats) layer_count_ += std::ssize(chain.links);
      for (const Link& link : chain.links) floor_ = std::max(floor_, link.layer->least_peak + link.ambient);
    }
  }

  /// Plans the chains for this much memory, keeps the order if it is the best yet, and returns its real peak.
  std::optional<Bytes> attempt(Bytes memory, std::int64_t work) {
    Order order;
    Step done = 0;
    const auto copy_up_to = [&](Step end) {
      for (; done < end; ++done) order.push_back(done);
    };
    std::optional<ChainPlan> plan;
    for (const LayerChain& chain : chains_) {
      if (!chain.repeats) plan.reset();
      if (chain.peak <= memory) continue;
      if (stop_.requested() || memory < floor_) return {};
      if (!plan)
        plan = plan_chain(chain.links, memory, work / layer_count_ * std::ssize(chain.links),
                          settings_.techniques);
      if (!plan) return {};
      copy_up_to(chain.layers.front().forward_begin);
      was_too_long_ = !expand(chain, plan->picks, settings_.max_runs, order);
      if (was_too_long_) return {};
      done = chain.layers.front().backward_end;
    }
    copy_up_to(line_.size());
    drop_needless_runs(line_.steps, order);
    const Score score = evaluate(line_.steps, order);
    if (score.rank_within(settings_.budget) < best_score_.rank_within(settings_.budget)) {
      best_.order = std::move(order);
      best_score_ = score;
    }
    return score.peak;
  }

  /// The chains count some memory twice, so a plan for a little more than the budget may still fit it.
  void fit_budget() {
    const bool goes_deep = layer_count_ <= IntervalDp::kLongest && !std::ranges::all_of(chains_, is_uniform);
    const std::int64_t work = settings_.work + (goes_deep ? settings_.deep_work : 0);
    Bytes memory = settings_.budget;
    for (int corrections = 0; corrections <= kMostCorrections; ++corrections) {
      const std::optional<Bytes> peak = attempt(memory, work);
      if (!peak || (*peak <= settings_.budget && *peak >= settings_.budget - settings_.budget / 64)) return;
      memory += settings_.budget - *peak;
    }
  }

  /// The answer is mostly near the floor, so the distance from there is bisected on a logarithmic scale.
  void find_least_memory() {
    const Bytes floor = std::max(floor_, settings_.budget);
    const Bytes resolution = 1 + floor / kPeakResolution;
    Bytes too_little = -1;
    Bytes enough = std::min(best_score_.peak, settings_.known_peak) - floor;
    for (Bytes extra = 0; enough - too_little > resolution;) {
      (attempt(floor + extra, settings_.work / kProbeWorkPart) ? enough : too_little) = extra;
      const double product =
          static_cast<double>(too_little + resolution) * static_cast<double>(enough + resolution);
      extra = std::max(too_little + 1, static_cast<Bytes>(std::sqrt(product)) - resolution);
    }
  }

  const Timeline& line_;
  ChainSettings settings_;
  Stop stop_;
  ChainBuilder builder_;
  std::vector<LayerChain> chains_;
  std::int64_t layer_count_ = 0;
  /// No chain has a plan in less memory.
  Bytes floor_ = 0;
  bool was_too_long_ = false;
  ChainOutcome best_;
  Score best_score_;
};

}  // namespace

ChainOutcome plan_as_chains(const Timeline& line, const ChainSettings& settings, Stop stop) {
  std::vector<LayerChain> chains;
  Order order = file_order(line.steps);
  for (const Reversal& reversal : find_reversals(line, 0, line.size(), settings.budget)) {
    if (peak_between(line, reversal.begin, reversal.end) <= settings.budget || stop.requested()) continue;
    chains.push_back({cut_into_layers(line, reversal, settings.grain)});
    if (settings.reorders_blocks) reorder_blocks(line, chains.back().layers, order);
  }
  if (std::ranges::is_sorted(order)) return Planner(line, std::move(chains), settings, stop).plan();
  const Timeline reordered = timeline_of(line.steps, order);
  ChainOutcome outcome = Planner(reordered, std::move(chains), settings, stop).plan();
  outcome.order = origins(reordered.steps, outcome.order);
  return outcome;
}

}  // namespace remat::search
