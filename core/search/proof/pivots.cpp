#include "search/proof/pivots.hpp"

#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"
#include "search/evaluate.hpp"

namespace remat::search {
namespace {

/// Pivots are weighed a machine word at a time, and no more of them than can ever get a network.
constexpr std::size_t kBatch = 64;
constexpr std::int64_t kMostBatches = 256;
/// A window reaches at least this many steps each way, and at most what keeps a network near 100 MB.
constexpr std::int32_t kMinRadius = 256;
constexpr std::int32_t kMaxRadius = 1 << 17;

/// Appends for each pivot the memory of its step and of the ancestors' values that it or a descendant reads.
void append_forced_memory(const Instance& instance, std::span<const Op> pivots, std::vector<Bytes>& forced) {
  std::vector<std::uint64_t> above(instance.count());
  for (std::size_t i = 0; i < pivots.size(); ++i) above[pivots[i]] = std::uint64_t{1} << i;
  std::vector<std::uint64_t> below = above;
  for (Op op = 0; op < instance.count(); ++op) {
    for (const Op input : instance.inputs[op]) below[op] |= below[input];
  }
  // Neighbours mostly cross the same pivots, so only the differences between them are added up.
  std::array<Bytes, kBatch> sums{};
  std::uint64_t previous = 0;
  Bytes passed = 0;
  const auto add = [&](std::uint64_t crossed, Bytes bytes) {
    for (auto changed = crossed ^ std::exchange(previous, crossed); changed != 0; changed &= changed - 1) {
      const int i = std::countr_zero(changed);
      sums[i] += (crossed >> i & 1U) != 0 ? -passed : passed;
    }
    passed += bytes;
  };
  for (Op op = instance.count(); op-- > 0;) {
    std::uint64_t ancestor_of = 0;
    for (const Op reader : instance.readers[op]) ancestor_of |= above[reader];
    above[op] |= ancestor_of;
    for (const Value value : instance.results(op)) {
      std::uint64_t read_after = 0;
      for (const Op user : instance.users[value]) read_after |= below[user];
      if ((ancestor_of & read_after) != 0) add(ancestor_of & read_after, instance.size[value]);
    }
  }
  add(0, 0);
  for (std::size_t i = 0; i < pivots.size(); ++i) forced.push_back(sums[i] + instance.step_mem[pivots[i]]);
}

/// Returns how far each score is from the nearest better one. Of equal scores the earlier is better.
std::vector<std::size_t> isolation(const std::vector<Bytes>& scores) {
  std::vector<std::size_t> distance(scores.size(), scores.size());
  std::vector<std::size_t> unbeaten;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (; !unbeaten.empty() && scores[unbeaten.back()] < scores[i]; unbeaten.pop_back()) {
      distance[unbeaten.back()] = std::min(distance[unbeaten.back()], i - unbeaten.back());
    }
    if (!unbeaten.empty()) distance[i] = i - unbeaten.back();
    unbeaten.push_back(i);
  }
  return distance;
}

}  // namespace

Bytes bare_step(const Instance& instance, Op op) {
  Bytes bytes = instance.step_mem[op];
  for (const Value value : instance.reads[op])
    bytes += value == instance.overwrites[op] ? 0 : instance.size[value];
  return bytes;
}

bool is_in_bare_step(const Instance& instance, Op op, Value value) {
  return value != instance.overwrites[op] && std::ranges::binary_search(instance.users[value], op);
}

std::vector<Value> waiting_values(const Instance& instance, Op pivot) {
  std::vector<bool> is_kin(instance.count());
  is_kin[pivot] = true;
  for (Op op = pivot; op < instance.count(); ++op) {
    if (!is_kin[op]) continue;
    for (const Op reader : instance.readers[op]) is_kin[reader] = true;
  }
  const auto is_descendant = [&](Op op) { return op > pivot && is_kin[op]; };
  std::vector<Value> waiting;
  for (Op op = pivot; op >= 0; --op) {
    if (!is_kin[op]) continue;
    for (const Op input : instance.inputs[op]) is_kin[input] = true;
    for (const Value value : std::views::reverse(instance.results(op))) {
      if (op == pivot || instance.size[value] == 0 || is_in_bare_step(instance, pivot, value)) continue;
      if (std::ranges::any_of(instance.users[value], is_descendant)) waiting.push_back(value);
    }
  }
  return waiting;
}

Pivots::Pivots(const Instance& instance, const Order& plain)
    : instance_(instance),
      order_(plain),
      step_of_(plain.size()),
      last_read_(instance.value_count(), kNone),
      memory_(memory_profile(instance, plain).memory) {
  for (std::int32_t step = 0; step < instance.count(); ++step) {
    step_of_[plain[step]] = step;
    for (const Value value : instance.reads[plain[step]]) last_read_[value] = step;
  }
}

/// Returns in order up to `count` steps above the level: the fullest, and the fullest of each equal stretch.
std::vector<Op> Pivots::sample_above(Bytes level, std::size_t count) const {
  std::vector<Op> above = order_;
  std::erase_if(above, [&](Op op) { return memory_at(op) <= level; });
  if (above.size() <= count) return above;
  const auto fuller = [&](Op a, Op b) { return std::pair(memory_at(a), a) > std::pair(memory_at(b), b); };
  const std::size_t half = count / 2;
  const std::size_t stretch = (above.size() + half - 1) / half;
  std::vector<Op> sample;
  for (std::size_t i = 0; i < above.size(); ++i) {
    if (i % stretch == 0) sample.push_back(above[i]);
    if (fuller(above[i], sample.back())) sample.back() = above[i];
  }
  sort_stably(above, fuller);
  sample.insert(sample.end(), above.data(), above.data() + half);
  sort_stably(sample, {}, [&](Op op) { return step_of_[op]; });
  sample.erase(std::ranges::unique(sample).begin(), sample.end());
  return sample;
}

std::vector<Op> Pivots::above(Bytes level, WorkLimit work) const {
  const std::int64_t batch_steps = 4 * std::int64_t{instance_.count()} + instance_.reads.edge_count() + 1;
  const auto batches =
      static_cast<std::size_t>(std::clamp<std::int64_t>(work.left() / batch_steps, 1, kMostBatches));
  const std::vector<Op> sample = sample_above(level, batches * kBatch);
  std::vector<Bytes> forced;
  for (std::size_t begin = 0; begin < sample.size(); begin += kBatch) {
    append_forced_memory(instance_, std::span(sample).subspan(begin, std::min(kBatch, sample.size() - begin)),
                         forced);
    work.spend(batch_steps);
  }
  const std::vector<std::size_t> distance = isolation(forced);
  std::vector<Op> ranked = sorted_indices(sample.size(), [&](int a, int b) {
    return std::tie(distance[b], forced[b]) < std::tie(distance[a], forced[a]);
  });
  for (Op& entry : ranked) entry = sample[entry];
  return ranked;
}

std::span<const Op> Pivots::window(Op pivot, Bytes neglect, WorkLimit& work) const {
  const std::int32_t at = step_of_[pivot];
  Bytes missing = memory_[at] - instance_.step_mem[pivot];
  if (instance_.overwrites[pivot] != kNone) missing += instance_.size[instance_.overwrites[pivot]];
  std::int32_t reach = 0;
  std::int32_t step = at;
  while (missing > neglect && step > 0 && at - step < kMaxRadius) {
    for (const Value value : instance_.results(order_[--step])) {
      if (last_read_[value] < at || instance_.size[value] == 0) continue;
      missing -= instance_.size[value];
      reach = std::max({reach, at - step, last_read_[value] - at});
    }
  }
  work.spend((at - step) / 4);
  const std::int32_t radius = std::clamp(2 * reach, kMinRadius, kMaxRadius);
  const std::int32_t count = std::min(2 * radius, instance_.count());
  return std::span(order_).subspan(std::clamp(at - radius, 0, instance_.count() - count), count);
}

}  // namespace remat::search
