#include "partition/exact.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "partition/ideals.hpp"

namespace remat::stages {
namespace {

/// A pair of cuts takes at least this many steps.
constexpr std::int64_t kStepsPerPair = 16;

struct Cut {
  Ideal before;
  Cost time = 0;
  /// These results cross the cut at a cost.
  std::vector<Result> crossing;
};

std::vector<Cut> describe(const Model& model, std::vector<Ideal> ideals) {
  std::vector<Cut> cuts;
  for (Ideal& ideal : ideals) {
    Cut& cut = cuts.emplace_back(Cut{std::move(ideal)});
    const auto after = [&](Op op) { return !cut.before.has(op); };
    for (Op op = 0; op < model.count(); ++op) {
      if (after(op)) continue;
      cut.time += model.time[op];
      for (const Result result : model.makes[op]) {
        if (std::ranges::any_of(model.result_readers[result], after)) cut.crossing.push_back(result);
      }
    }
  }
  return cuts;
}

std::int64_t steps_needed(const Model& model, const std::vector<Cut>& cuts, std::int32_t stages) {
  std::int64_t steps = 0;
  for (const Cut& cut : cuts) {
    steps += kStepsPerPair + stages + model.count() / 64;
    for (const Result result : cut.crossing) steps += 1 + std::ssize(model.result_readers[result]);
  }
  return steps * std::ssize(cuts) / 2;
}

Cost stage_cost(const Model& model, const Cut& from, const Cut& to) {
  const auto inside = [&](Op op) { return to.before.has(op) && !from.before.has(op); };
  Cost cost = to.time - from.time;
  for (const Result result : from.crossing) {
    if (std::ranges::any_of(model.result_readers[result], inside)) cost += model.transfer[result];
  }
  for (const Result result : to.crossing) {
    if (!from.before.has(model.producer[result])) cost += model.transfer[result];
  }
  return cost;
}

/// This records the best way to reach a cut in at most some number of stages.
struct Way {
  Cost bottleneck = std::numeric_limits<Cost>::max();
  std::size_t from = 0;
};

Split trace_back(const Model& model, const std::vector<Cut>& cuts, const std::vector<std::vector<Way>>& ways,
                 std::int32_t stages) {
  Split split{Assignment(model.count()), ways.back()[stages].bottleneck};
  while (stages > 1 && ways.back()[stages - 1].bottleneck == split.bottleneck) --stages;
  for (std::size_t cut = cuts.size() - 1; cut > 0; cut = ways[cut][stages--].from) {
    for (Op op = 0; op < model.count(); ++op) {
      if (cuts[cut].before.has(op)) split.stage_of[op] = stages - 1;
    }
  }
  return split;
}

}  // namespace

std::optional<ExactAnswer> solve_exactly(const Model& model, std::int32_t stages, std::int32_t most_stages,
                                         std::int64_t work, Stop stop) {
  const std::int64_t most_pairs = work / (kStepsPerPair + most_stages);
  const auto most_cuts = static_cast<std::int64_t>(std::sqrt(static_cast<double>(2 * most_pairs)));
  const std::vector<Cut> cuts =
      describe(model, all_ideals(model.count(), [&](Op op) { return model.inputs[op]; }, most_cuts));
  if (cuts.empty() || steps_needed(model, cuts, most_stages) > work) return std::nullopt;

  std::vector<std::vector<Way>> ways(cuts.size(), std::vector<Way>(most_stages + 1));
  std::ranges::fill(ways.front(), Way{0, 0});
  for (std::size_t to = 1; to < cuts.size(); ++to) {
    if (stop.requested()) return std::nullopt;
    for (std::size_t from = 0; from < to; ++from) {
      if (!cuts[from].before.within(cuts[to].before)) continue;
      const Cost cost = stage_cost(model, cuts[from], cuts[to]);
      for (std::int32_t count = 1; count <= most_stages && cost < ways[to][count].bottleneck; ++count) {
        const Cost bottleneck = std::max(cost, ways[from][count - 1].bottleneck);
        if (bottleneck < ways[to][count].bottleneck) ways[to][count] = {bottleneck, from};
      }
    }
  }
  ExactAnswer answer{trace_back(model, cuts, ways, stages)};
  for (std::int32_t count = 1; count <= most_stages; ++count)
    answer.bottlenecks.push_back(ways.back()[count].bottleneck);
  return answer;
}

}  // namespace remat::stages
