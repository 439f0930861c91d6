#include "partition/bound.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "graph/sort.hpp"
#include "partition/cheapest_stage.hpp"
#include "partition/cutter.hpp"
#include "partition/orders.hpp"

namespace remat::stages {
namespace {

/// Of the m x stages + 1 longest operators, some stage has m + 1.
Cost pigeonhole_bound(const Model& model, std::int32_t stages) {
  std::vector<Cost> sums = model.time;
  sort_stably(sums, std::greater{});
  sums.insert(sums.begin(), 0);
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  Cost bound = (model.total_time + stages - 1) / stages;
  for (std::int64_t m = 0; m * stages < model.count(); ++m) {
    bound = std::max(bound, sums[m * stages + 1] - sums[m * stages - m]);
  }
  return bound;
}

/// Raises a bound to the cost of the dearest operator's cheapest stage.
Cost surroundings_bound(const Model& model, CheapestStage& cheapest, Cost bound) {
  std::vector<std::pair<Cost, Op>> costs_alone;
  for (Op op = 0; op < model.count(); ++op) {
    Cost cost = model.time[op];
    for (const Result result : model.makes[op]) cost += model.transfer[result];
    for (const Result input : model.reads[op]) cost += model.transfer[input];
    if (cost > bound) costs_alone.emplace_back(cost, op);
  }
  sort_stably(costs_alone, std::greater{});
  for (const auto& [alone, op] : costs_alone) {
    if (alone <= bound || cheapest.exhausted()) break;
    // An operator inside an earlier answer has a stage that is no dearer.
    if (cheapest.ever_enclosed(op)) continue;
    cheapest.clear();
    bound = std::max(bound, cheapest.include(op));
  }
  return bound;
}

/// Returns the path that takes the longest, from its last operator to its first.
Order critical_path(const Model& model) {
  std::vector<Cost> finish = model.time;
  const auto finish_of = [&](Op op) { return finish[op]; };
  for (Op op = 0; op < model.count(); ++op) {
    if (!model.inputs[op].empty()) finish[op] += finish[std::ranges::max(model.inputs[op], {}, finish_of)];
  }
  Order path{static_cast<Op>(std::ranges::max_element(finish) - finish.begin())};
  while (!model.inputs[path.back()].empty())
    path.push_back(std::ranges::max(model.inputs[path.back()], {}, finish_of));
  return path;
}

/// Returns whether the path can be cut into that many pieces whose cheapest stages are all within the limit.
bool path_fits(const Order& path, CheapestStage& cheapest, std::int32_t stages, Cost limit) {
  cheapest.clear();
  for (const Op op : path) {
    if (cheapest.include(op) <= limit) continue;
    if (--stages == 0) return false;
    cheapest.clear();
    cheapest.include(op);
  }
  return true;
}

/// Stages never fall along a path, so each has one piece of it.
Cost path_bound(const Model& model, CheapestStage& cheapest, std::int32_t stages, Cost bound) {
  const Order path = critical_path(model);
  for (Cost fitting = model.total_time; bound < fitting && !cheapest.exhausted();) {
    // Small steps come first, since a limit that fits teaches little and the work may run out.
    const Cost limit = bound + std::min(fitting - bound, bound) / 2;
    if (path_fits(path, cheapest, stages, limit)) {
      fitting = limit;
    } else {
      bound = limit + 1;
    }
  }
  return bound;
}

bool has_one_order(const Model& model) {
  for (Op op = 1; op < model.count(); ++op) {
    if (model.readers[op - 1].empty() || model.readers[op - 1].front() != op) return false;
  }
  return true;
}

}  // namespace

Cost bottleneck_bound(const Model& model, std::int32_t stages, std::int64_t work) {
  if (has_one_order(model)) return Cutter(model, by_index(model.count())).best_cut(stages).bottleneck;
  CheapestStage cheapest(model);
  cheapest.allow(work / 2);
  const Cost bound = surroundings_bound(model, cheapest, pigeonhole_bound(model, stages));
  cheapest.allow(work / 2);
  return path_bound(model, cheapest, stages, bound);
}

}  // namespace remat::stages
