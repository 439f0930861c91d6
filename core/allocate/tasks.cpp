#include "allocate/tasks.hpp"

#include "allocate/exact.hpp"
#include "allocate/first_fit.hpp"
#include "allocate/layers.hpp"
#include "allocate/left_edge.hpp"
#include "allocate/min_conflicts.hpp"
#include "allocate/repair.hpp"

namespace remat::allocation {
namespace {

PackingResult attempt(Method method, const Packing& packing, Bytes capacity, std::span<const Bytes> best,
                      Random& random, WorkLimit& work) {
  switch (method) {
    case Method::kLeftEdge:
    case Method::kLeftEdgeBackwards:
      return {left_edge(packing, method == Method::kLeftEdgeBackwards)};
    case Method::kFirstFit:
      return {first_fit(packing, work)};
    case Method::kLayers:
      if (layering_work(packing) > work.left()) return {};
      return {lay_in_layers(packing, {}, std::vector<double>(packing.sections, 1), work)};
    case Method::kMinConflicts:
      return {min_conflicts(packing, capacity, {best.begin(), best.end()}, random, work)};
    case Method::kExact:
      if (suits_exact_search(packing)) return search_exactly(packing, capacity, random, work);
      break;
    case Method::kRepair:
      break;
  }
  std::vector<Bytes> offsets(best.begin(), best.end());
  repair(packing, capacity, offsets, random, work);
  return {std::move(offsets)};
}

}  // namespace

TaskResult TaskResult::unpacked(const Message& message) {
  TaskResult result;
  unpack(message, result.work, result.parts, result.offsets, result.bound);
  return result;
}

Message run_task(std::span<const Part> parts, const Message& message, Stop stop) {
  Task task;
  unpack(message, task.method, task.seed, task.work, task.target, task.parts, task.offsets);
  Random random(task.seed);
  // These two must reach their target on every part to gain anything. The others share out their work.
  const bool all_or_nothing = task.method == Method::kExact || task.method == Method::kRepair;
  std::int64_t items_left = 0;
  for (const PartIndex index : task.parts) items_left += parts[index].packing.size();
  TaskResult result;
  std::span<const Bytes> rest = task.offsets;
  for (const PartIndex index : task.parts) {
    const auto& [packing, base] = parts[index];
    const Bytes granularity = packing.granularity();
    const Bytes capacity = (task.target - base) / granularity * granularity;
    const auto best = rest.first(rest.empty() ? 0 : packing.size());
    rest = rest.subspan(best.size());
    const std::int64_t left = task.work - result.work;
    WorkLimit work(all_or_nothing ? left : left / items_left * packing.size(), stop);
    const std::int64_t allowed = work.left();
    items_left -= packing.size();
    const PackingResult found = attempt(task.method, packing, capacity, best, random, work);
    result.work += allowed - work.left();
    if (found.impossible) result.bound = base + capacity + granularity;
    if (found.offsets) {
      result.parts.push_back(index);
      result.offsets.insert(result.offsets.end(), found.offsets->begin(), found.offsets->end());
    } else if (all_or_nothing) {
      break;
    }
  }
  return pack(result.work, result.parts, result.offsets, result.bound);
}

}  // namespace remat::allocation
