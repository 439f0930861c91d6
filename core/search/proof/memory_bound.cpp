#include "search/proof/memory_bound.hpp"

#include <numeric>
#include <utility>

#include "graph/sort.hpp"
#include "search/evaluate.hpp"
#include "search/proof/a_star.hpp"
#include "search/proof/pivot_network.hpp"

namespace remat::search {
namespace {

/// A neighbourhood is about one layer of a network, which the exact search can finish.
constexpr std::size_t kNeighbourhoodOps = 40;
/// This many of the fullest steps get a neighbourhood, and as many of the largest.
constexpr std::size_t kNeighbourhoods = 24;
/// Ranking the pivots, and each neighbourhood, may take this part of the work that is left.
constexpr int kWorkPart = 4;

MemoryBound step_with_inputs(const Instance& instance, Op op) {
  return {bare_step(instance, op), op, {instance.reads[op].begin(), instance.reads[op].end()}};
}

/// Returns an operator and its nearest ancestors. Any plan for the whole holds a plan for these that is no
/// fuller. `local` must be all kNone, and is left so.
Instance neighbourhood(const Instance& instance, Op centre, std::vector<Value>& local) {
  std::vector<Op> ops{centre};
  for (std::size_t next = 0; next < ops.size(); ++next) {
    for (const Op input : instance.inputs[ops[next]]) {
      if (ops.size() < kNeighbourhoodOps && std::ranges::count(ops, input) == 0) ops.push_back(input);
    }
  }
  sort_stably(ops);
  Instance part;
  for (const Op op : ops) {
    part.add_copy(instance, op, local);
    for (const Value value : instance.reads[op]) {
      if (local[value] == kNone && value != instance.overwrites[op])
        part.step_mem.back() += instance.size[value];
    }
  }
  for (const Op op : ops)
    std::ranges::fill_n(local.begin() + instance.first_result[op], std::ssize(instance.results(op)), kNone);
  part.link();
  return part;
}

/// Raises a bound on a small instance's peak by bisection. One probe is enough if the bound fits.
Bytes least_memory(const Instance& instance, Bytes bound, WorkLimit work) {
  Bytes enough = evaluate(instance, file_order(instance)).peak;
  if (enough <= bound || !SmallInstance::can_hold(instance)) return bound;
  const SmallInstance small(instance);
  bool halve = true;
  for (Bytes room = bound; bound < enough && !work.exhausted(); halve = !halve) {
    WorkLimit for_probe = work.part(work.left() / 2);
    const Answer answer = a_star({.small = small, .room = room, .timed = false}, for_probe);
    if (answer.extra > 0) {
      bound = room + 1;
    } else {
      enough = answer.order ? evaluate(small, *answer.order).peak : room;
    }
    room = halve ? std::midpoint(bound, enough - 1) : enough - 1;
  }
  return bound;
}

/// Appends the operators with the largest amounts, without repeats.
void append_largest(std::vector<std::pair<Bytes, Op>> amounts, std::vector<Op>& ops) {
  const auto count = static_cast<std::ptrdiff_t>(std::min(kNeighbourhoods, amounts.size()));
  std::ranges::partial_sort(amounts, amounts.begin() + count, std::greater{});
  for (const auto& [unused, op] : std::span(amounts).first(count)) {
    if (std::ranges::count(ops, op) == 0) ops.push_back(op);
  }
}

/// Returns the operators that wait longest for the fullest steps' values, then those with the largest steps.
std::vector<Op> tight_places(const Instance& instance, const Order& order, const std::vector<Bytes>& memory) {
  std::vector<std::pair<Bytes, Op>> amounts;
  std::vector<Op> last_reader(instance.count(), kNone);
  for (std::size_t step = order.size(); step-- > 0;) {
    const Op op = order[step];
    const Op reader = std::exchange(last_reader[op], kNone);
    amounts.emplace_back(memory[step], reader == kNone ? op : reader);
    for (const Op input : instance.inputs[op])
      last_reader[input] = last_reader[input] == kNone ? op : last_reader[input];
  }
  std::vector<Op> places;
  append_largest(std::exchange(amounts, {}), places);
  for (Op op = 0; op < instance.count(); ++op) amounts.emplace_back(bare_step(instance, op), op);
  append_largest(std::move(amounts), places);
  return places;
}

}  // namespace

MemoryBound largest_step(const Instance& instance) {
  MemoryBound bound;
  for (Op op = 0; op < instance.count(); ++op) {
    if (bare_step(instance, op) > bound.bytes) bound = step_with_inputs(instance, op);
    if (instance.made[op] > bound.bytes) bound = {instance.made[op], op};
  }
  return bound;
}

MemoryBound cut_bound(const Instance& instance, Plans plans, const Order& plain, MemoryBound known,
                      WorkLimit& work) {
  const auto may_repeat = [&](Op op) {
    return instance.once[op] == 0 && (plans == Plans::kAll || instance.time[op] == 0);
  };
  if (std::ranges::all_of(plain, may_repeat)) return known;
  const Pivots pivots(instance, plain);
  const std::vector<Op> ranked = pivots.above(known.bytes, work.part(work.left() / kWorkPart));
  if (ranked.empty()) return known;
  MemoryBound bound = step_with_inputs(instance, ranked.front());
  for (const Value value : waiting_values(instance, ranked.front())) {
    if (!may_repeat(instance.producer[value])) bound.bytes += instance.size[bound.held.emplace_back(value)];
  }
  if (bound.bytes > known.bytes) known = bound;
  for (const Op pivot : ranked) {
    if (work.exhausted()) break;
    if (pivots.memory_at(pivot) <= known.bytes) continue;
    PivotNetwork network(instance, pivots, pivot, 0, work);
    for (const auto& [value, edge] : network.holds) network.set_capacity(edge, instance.size[value]);
    for (const auto& [op, edge] : network.repeats)
      network.set_capacity(edge, may_repeat(op) ? 0 : MaxFlow::kUnbounded);
    bound = step_with_inputs(instance, pivot);
    bound.bytes += network.solve(work);
    if (bound.bytes <= known.bytes) continue;
    known = bound;
    for (const auto& [value, edge] : network.holds) {
      if (!work.exhausted() && network.is_cut(edge) && value != instance.overwrites[pivot])
        known.held.push_back(value);
    }
  }
  return known;
}

MemoryBound neighbourhood_bound(const Instance& instance, const Order& lean, MemoryBound known,
                                WorkLimit& work) {
  if (lean.empty()) return known;
  const std::vector<Bytes> memory = memory_profile(instance, lean).memory;
  const Bytes peak = std::ranges::max(memory);
  std::vector<Value> local(instance.value_count(), kNone);
  for (const Op op : tight_places(instance, lean, memory)) {
    if (work.exhausted() || known.bytes >= peak) break;
    const Bytes bytes =
        least_memory(neighbourhood(instance, op, local), known.bytes, work.part(work.left() / kWorkPart));
    if (bytes > known.bytes) known = {bytes, op, step_with_inputs(instance, op).held};
  }
  return known;
}

}  // namespace remat::search
