#include "search/tiling/fused_order.hpp"

#include <algorithm>
#include <utility>

#include "graph/disjoint_sets.hpp"
#include "graph/sort.hpp"
#include "search/order/rankings.hpp"

namespace remat::search {
namespace {

/// Numbers each operator's loop nest, counting back from the last operator, which is a nest of its own. A
/// nest ends at a shared operator that itself needs a shared one. Any other is an operand of a nest.
std::vector<std::int32_t> find_nests(const Instance& instance) {
  const auto is_shared = [&](Op op) { return instance.readers[op].size() > 1; };
  std::vector<bool> needs_shared(instance.count());
  for (Op op = 0; op < instance.count(); ++op) {
    needs_shared[op] = std::ranges::any_of(instance.inputs[op],
                                           [&](Op input) { return is_shared(input) || needs_shared[input]; });
  }
  std::vector<std::int32_t> nest(instance.count());
  for (Op op = instance.count() - 1; op-- > 0;) {
    nest[op] = 1;
    for (const Op reader : instance.readers[op]) nest[op] = std::max(nest[op], nest[reader]);
    if (is_shared(op) && needs_shared[op]) ++nest[op];
  }
  return nest;
}

/// For each operator, how many steps of the last nest remain when it is first needed.
std::vector<std::int32_t> find_deadlines(const Instance& instance, const std::vector<std::int32_t>& nest) {
  std::vector<std::int32_t> deadline(instance.count());
  for (Op op = instance.count(); op-- > 0;) {
    for (const Op reader : instance.readers[op]) deadline[op] = std::max(deadline[op], deadline[reader]);
    if (nest[op] == 1 && !instance.inputs[op].empty()) ++deadline[op];
  }
  return deadline;
}

}  // namespace

Order fused_order(const Instance& instance, Stationary stationary) {
  const std::vector<std::int32_t> nest = find_nests(instance);
  // This has the instance's operators and values, but no edge from one nest to another.
  Instance apart;
  DisjointSets parts(instance.count());
  for (Op op = 0; op < instance.count(); ++op) {
    for (const Value value : instance.reads[op]) {
      if (nest[instance.producer[value]] != nest[op]) continue;
      apart.reads.push(value);
      parts.join(op, instance.producer[value]);
    }
    apart.add({});
    for (const Value value : instance.results(op)) apart.add_result(instance.size[value]);
  }
  apart.link();
  Order order = stationary_order(apart);
  const std::vector<std::int32_t> deadline = find_deadlines(instance, nest);
  sort_stably(order, {}, [&](Op op) {
    return stationary == Stationary::kOutputs ? std::pair(-deadline[op], -nest[op])
                                              : std::pair(-nest[op], parts.find(op));
  });
  return order;
}

}  // namespace remat::search
