#include "allocate/offsets_job.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "allocate/exact.hpp"
#include "allocate/layers.hpp"
#include "graph/random.hpp"
#include "graph/sort.hpp"
#include "job/work.hpp"

namespace remat::allocation {
namespace {

constexpr std::int64_t kMillion = 1'000'000;
constexpr std::int64_t kFirstSlice = 2 * kMillion;
constexpr std::int64_t kMaxSlice = 400 * kMillion;
constexpr std::int64_t kRoundsAtFullSlice = 4;
/// A part counts as large if one pass in layers takes more than this.
constexpr std::int64_t kLargePass = 80 * kMillion;
/// First fit and layers give up after this much, and this much more for each buffer.
constexpr std::int64_t kGreedyWork = 200 * kMillion;
constexpr std::int64_t kGreedyWorkPerBuffer = 4000;
/// With more items than this, exact search seldom finishes, so min-conflicts gets half of each round.
constexpr ItemIndex kManyItems = 600;
/// Beyond this many buffers the work grows in proportion, but the search ends once little is wasted.
constexpr std::int64_t kHugeTable = 100'000;
constexpr Bytes kBoundPerWaste = 100;
/// While a part with many items is one part in this many above the goal, the search gets this many times the
/// work.
constexpr Bytes kGoalPerHeavyWaste = 25;
constexpr std::int64_t kPatience = 3;

/// Every round on small parts has these tasks. The target lies that many percent of the way from the goal to
/// the best arena.
struct Attempt {
  Method method;
  std::int32_t percent;
};
constexpr std::array<Attempt, 8> kPortfolio{{{Method::kRepair, 0},
                                             {Method::kExact, 0},
                                             {Method::kExact, 60},
                                             {Method::kExact, 0},
                                             {Method::kExact, 85},
                                             {Method::kExact, 30},
                                             {Method::kExact, 0},
                                             {Method::kExact, 95}}};

std::int64_t budget_for(Effort effort, bool has_capacity, std::int64_t buffers) {
  const std::int64_t work = scale_work(effort, 2000);
  // Missing a capacity is a failure, not just some waste.
  return work * (kMillion / kHugeTable) * std::max(kHugeTable, buffers) * (has_capacity ? 4 : 1);
}

}  // namespace

OffsetsJob::OffsetsJob(std::vector<Buffer> buffers, const AllocateOptions& options,
                       const SearchOptions& search)
    : buffers_(std::move(buffers)),
      options_(options),
      seed_(search.seed),
      budget_(budget_for(search.effort, options.capacity.has_value(), std::ssize(buffers_))),
      settles_(std::ssize(buffers_) > kHugeTable && !options.capacity && search.effort != Effort::kThorough) {
}

const OffsetsJob::Split& OffsetsJob::split() const {
  std::call_once(split_made_, [this] {
    split_.devices = group_by_device(buffers_);
    split_.offsets.resize(buffers_.size());
    for (const Device& device : split_.devices) {
      for (Part& part : split_into_parts(buffers_, device.members, options_.alignment, split_.offsets)) {
        split_.parts.push_back(std::move(part));
      }
      split_.first_part.push_back(static_cast<PartIndex>(split_.parts.size()));
    }
  });
  return split_;
}

std::vector<Message> OffsetsJob::next_round() {
  if (round_ == 0) return left_edge_round();
  if (round_ == 1) return greedy_round();
  for (std::size_t tried = 0; tried < bounds_.size(); ++tried) {
    device_ = (device_ + 1) % bounds_.size();
    if (!parts_above(goal()).empty()) return search_round();
  }
  return {};
}

std::vector<Message> OffsetsJob::left_edge_round() {
  const auto& [devices, parts, first_part, offsets] = split();
  best_.resize(parts.size());
  for (std::size_t device = 0; device < devices.size(); ++device) {
    // Buffers in parts count as lying at 0 here, which is as good a bound as any.
    Bytes bound = std::max(devices[device].peak, measure_arena(buffers_, devices[device], offsets).size);
    for (PartIndex part = first_part[device]; part < first_part[device + 1]; ++part) {
      bound = std::max(bound, parts[part].base + parts[part].packing.lower_bound());
    }
    bounds_.push_back(bound);
  }
  Task task{.method = Method::kLeftEdge, .parts = std::vector<PartIndex>(parts.size())};
  std::iota(task.parts.begin(), task.parts.end(), 0);
  std::vector<Message> tasks{task.packed()};
  task.method = Method::kLeftEdgeBackwards;
  tasks.push_back(task.packed());
  return tasks;
}

std::vector<Message> OffsetsJob::greedy_round() {
  Task task{.method = Method::kLayers, .work = kGreedyWork + kGreedyWorkPerBuffer * std::ssize(buffers_)};
  for (device_ = 0; device_ < bounds_.size(); ++device_) {
    for (const PartIndex part : parts_above(goal())) task.parts.push_back(part);
  }
  device_ = 0;
  if (task.parts.empty()) return {};
  std::vector<Message> tasks{task.packed()};
  task.method = Method::kFirstFit;
  tasks.push_back(task.packed());
  return tasks;
}

std::vector<Message> OffsetsJob::search_round() const {
  const Bytes low = goal();
  const PartIndex highest = parts_above(low).front();
  const Packing& packing = split().parts[highest].packing;
  const auto level = [&](Bytes percent) {
    const Bytes gap = best_[highest].height - low;
    return low + gap / 100 * percent + gap % 100 * percent / 100;
  };
  std::vector<Message> tasks;
  const bool wasteful = packing.size() > kManyItems && best_[highest].height - low > low / kGoalPerHeavyWaste;
  std::int64_t left = budget_ * (wasteful ? kPatience : 1) - spent_;
  const auto add = [&](Method method, std::int64_t work, Bytes target, Bytes above) {
    left -= work;
    if (left < 0) return;
    Task task{method, mix(seed_, mix(round_, tasks.size())), work, target, parts_above(above)};
    for (const PartIndex part : task.parts) {
      task.offsets.insert(task.offsets.end(), best_[part].offsets.begin(), best_[part].offsets.end());
    }
    tasks.push_back(task.packed());
  };
  if (layers_work_ > kLargePass || !suits_exact_search(packing)) {
    // Only one task's layout of a part is kept, so a few long tasks get further than many short ones.
    const std::int64_t work = std::min(budget_ / 4, 2 * kMaxSlice);
    add(Method::kMinConflicts, std::min(work, std::max(left, work / 4)), low, level(50));
    if (repair_pays_ && layering_work(packing) < work / 4) add(Method::kRepair, work / 2, low, low);
    return tasks;
  }
  const std::int64_t work = std::max(slice_, layers_work_ + layers_work_ / 4);
  if (packing.size() > kManyItems)
    add(Method::kMinConflicts, std::min(std::ssize(kPortfolio) * work, left / 2), low, level(50));
  for (const auto [method, percent] : kPortfolio) add(method, work, level(percent), level(percent));
  return tasks;
}

Message OffsetsJob::run(const Message& task, Stop stop) const {
  return run_task(split().parts, task, stop);
}

void OffsetsJob::absorb(const std::vector<Message>& results) {
  int last_gain = -1;
  for (int task = 0; task < std::ssize(results); ++task) {
    const TaskResult result = TaskResult::unpacked(results[task]);
    if (round_ == 1 && task == 0) layers_work_ = result.work;
    // A round costs its leader something too, however soon its tasks end.
    if (round_ > 1) spent_ += std::max(result.work, kFirstSlice / 8);
    if (keep_better(result)) last_gain = task;
    if (result.bound > bounds_[device_]) {
      bounds_[device_] = result.bound;
      ++revision_;
    }
  }
  repair_pays_ = round_ <= 1 || last_gain != 0;
  const std::int64_t full_slice =
      std::min(budget_ / (kRoundsAtFullSlice * std::ssize(kPortfolio)), kMaxSlice);
  if (round_ > 0) slice_ = std::clamp(slice_ + slice_ / 2, kFirstSlice, full_slice);
  if (round_++ == 0) ++revision_;
}

bool OffsetsJob::keep_better(const TaskResult& result) {
  const int before = revision_;
  std::span<const Bytes> rest = result.offsets;
  for (const PartIndex index : result.parts) {
    const auto& [packing, base] = split().parts[index];
    const std::span<const Bytes> offsets = rest.first(packing.size());
    rest = rest.subspan(packing.size());
    const Bytes height = base + packing.height(offsets);
    if (height >= best_[index].height) continue;
    best_[index] = {{offsets.begin(), offsets.end()}, height};
    ++revision_;
  }
  return revision_ != before;
}

double OffsetsJob::progress() const {
  return std::min(1.0, static_cast<double>(spent_) / static_cast<double>(budget_));
}

Bytes OffsetsJob::goal() const {
  const Bytes bound = bounds_[device_];
  return std::max(bound + (settles_ ? bound / kBoundPerWaste : 0), options_.capacity.value_or(0));
}

std::vector<PartIndex> OffsetsJob::parts_above(Bytes level) const {
  std::vector<PartIndex> parts;
  for (PartIndex part = split().first_part[device_]; part < split().first_part[device_ + 1]; ++part) {
    if (best_[part].height > level) parts.push_back(part);
  }
  sort_stably(parts, [&](auto a, auto b) { return best_[a].height > best_[b].height; });
  return parts;
}

Layout OffsetsJob::assemble() const {
  const Split& whole = split();
  Layout layout{.offsets = whole.offsets};
  for (std::size_t index = 0; index < best_.size(); ++index) {
    const auto& [packing, base] = whole.parts[index];
    for (ItemIndex item = 0; item < packing.size(); ++item) {
      layout.offsets[packing.buffers[item]] = base + best_[index].offsets[item];
    }
  }
  for (std::size_t device = 0; device < bounds_.size(); ++device) {
    layout.arenas.push_back(measure_arena(buffers_, whole.devices[device], layout.offsets));
    layout.arenas.back().proved_bound = bounds_[device];
  }
  return layout;
}

}  // namespace remat::allocation
