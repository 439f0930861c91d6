#include "search/order/rankings.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "graph/disjoint_sets.hpp"
#include "graph/sort.hpp"
#include "graph/topological.hpp"
#include "search/evaluate.hpp"

namespace remat::search {
namespace {

/// Ancestors are counted exactly up to a few thousand operators, and in a sample past that.
constexpr std::int64_t kAncestorWork = 8'000'000;
/// Operators that join the spine together, and hang on more of its stages than this, are a side chain.
constexpr std::int32_t kMostFeeders = 6;
/// An operator with this many times the mean number of edges, such as one that gathers all outputs, would be
/// a short cut between distant parts.
constexpr std::int64_t kHubRatio = 4;

/// Returns the list's operators in post-order, visiting each one's inputs as `inputs` has them.
Order post_order(const Adjacency& inputs, const std::vector<Op>& list) {
  Order order;
  order.reserve(inputs.size());
  std::vector<std::uint8_t> seen(inputs.size());
  std::vector<std::pair<Op, std::size_t>> path;
  const auto enter = [&](Op op) {
    if (std::exchange(seen[op], 1) == 0) path.emplace_back(op, 0);
  };
  for (const Op root : list) {
    for (enter(root); !path.empty();) {
      auto& [op, next] = path.back();
      if (next < inputs[op].size()) {
        enter(inputs[op][next++]);
      } else {
        order.push_back(op);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<std::int32_t> depths(const Instance& instance) {
  std::vector<std::int32_t> depth(instance.count());
  for (Op op = 0; op < instance.count(); ++op) {
    for (const Op input : instance.inputs[op]) depth[op] = std::max(depth[op], depth[input] + 1);
  }
  return depth;
}

/// Counts only a sample of the operators if there are many.
std::vector<std::int32_t> ancestor_counts(const Instance& instance) {
  const Op count = instance.count();
  const std::int64_t words =
      std::clamp<std::int64_t>(kAncestorWork / (count + instance.inputs.edge_count() + 1), 4, 128);
  const auto stride = static_cast<Op>(count / (64 * words) + 1);
  std::vector<std::int32_t> counts(count);
  std::vector<std::uint64_t> bits(count);
  for (Op first = 0; first < count; first += 64 * stride) {
    for (Op op = first; op < count; ++op) {
      const Op offset = op - first;
      std::uint64_t seen = offset < 64 * stride && offset % stride == 0 ? 1ULL << (offset / stride) : 0;
      for (const Op input : instance.inputs[op]) seen |= input < first ? 0 : bits[input];
      counts[op] += std::popcount(bits[op] = seen);
    }
  }
  return counts;
}

/// Sorts stably by counting. Keys must be at least 0 and below the number of operators.
std::vector<Op> sort_by_key(const std::vector<Op>& ops, const std::vector<std::int32_t>& key) {
  std::vector<std::int32_t> begin(ops.size() + 1);
  for (const Op op : ops) ++begin[key[op] + 1];
  std::partial_sum(begin.begin(), begin.end(), begin.begin());
  std::vector<Op> sorted(ops.size());
  for (const Op op : ops) sorted[begin[key[op]]++] = op;
  return sorted;
}

/// Divides a post-order into stages, each ending at an operator of the spine that takes every first input. A
/// side chain's operators go to the stages of their latest inputs; those with none go last, to be pulled in.
std::vector<std::int32_t> spine_stages(const Adjacency& inputs, const Order& order) {
  const Op count = inputs.size();
  std::vector<std::int32_t> stage(count, kNone);
  std::vector<std::int32_t> last_fed(count, kNone);
  for (std::int32_t begin = 0, end = 0; begin < count; begin = end) {
    const auto continues_spine = [&](Op op) {
      return !inputs[op].empty() && inputs[op][0] == order[begin - 1];
    };
    for (end = begin + 1; begin > 0 && end < count && !continues_spine(order[end - 1]);) ++end;
    const auto joining = std::span(order).subspan(begin, end - begin);
    std::int32_t feeders = 0;
    for (const Op op : joining) {
      for (const Op input : inputs[op]) stage[op] = std::max(stage[op], stage[input]);
      if (stage[op] != kNone && std::exchange(last_fed[stage[op]], begin) != begin) ++feeders;
    }
    for (const Op op : feeders > kMostFeeders ? joining.last(1) : joining) stage[op] = begin;
  }
  std::ranges::replace(stage, kNone, count - 1);
  return stage;
}

/// Appends the operators that the start reaches over edges in either direction, nearest first, and marks
/// them. A hub is a dead end.
void breadth_first(const Instance& instance, Op start, std::vector<Op>& list,
                   std::vector<std::int32_t>& marks) {
  const auto degree = [&](Op op) {
    return std::ssize(instance.inputs[op]) + std::ssize(instance.readers[op]);
  };
  const std::int64_t most = kHubRatio * (2 * instance.inputs.edge_count() / instance.count() + 1);
  const std::int32_t mark = marks[start] + 1;
  std::size_t next = list.size();
  marks[list.emplace_back(start)] = mark;
  for (; next < list.size(); ++next) {
    const std::size_t first = list.size();
    for (const auto neighbours : {instance.inputs[list[next]], instance.readers[list[next]]}) {
      for (const Op other : neighbours) {
        if (degree(list[next]) <= most && degree(other) <= most && marks[other] == mark - 1) {
          marks[list.emplace_back(other)] = mark;
        }
      }
    }
    sort_stably(std::span(list).subspan(first), {}, degree);
  }
}

}  // namespace

Order depth_first_order(const Instance& instance) {
  // `need` holds Sethi and Ullman's numbers, as if the graph were a tree.
  std::vector<Bytes> need(instance.count());
  const std::vector<std::int32_t> depth = depths(instance);
  const auto goes_first = [&](Op a, Op b) {
    return std::tuple(need[a] - instance.made[a], depth[a], b) >
           std::tuple(need[b] - instance.made[b], depth[b], a);
  };
  Adjacency sorted_inputs;
  std::vector<Op> sinks;
  for (Op op = 0; op < instance.count(); ++op) {
    sort_stably(sorted_inputs.add_row(instance.inputs[op]), goes_first);
    Bytes held = 0;
    for (const Op input : sorted_inputs[op]) {
      need[op] = std::max(need[op], held + need[input]);
      held += instance.made[input];
    }
    need[op] = std::min(kMaxValue, std::max({need[op], held + instance.step_mem[op], instance.made[op]}));
    if (instance.readers[op].empty()) sinks.push_back(op);
  }
  sort_stably(sinks, [&](Op a, Op b) { return depth[a] < depth[b]; });
  return post_order(sorted_inputs, sinks);
}

Order level_order(const Instance& instance) {
  return sort_by_key(file_order(instance), depths(instance));
}

Order stationary_order(const Instance& instance) {
  const std::vector<std::int32_t> depth = depths(instance);
  // Only the longest paths to the outputs go by level. The rest is pulled in just in time.
  std::vector<std::uint8_t> leads(instance.count());
  for (Op op = instance.count(); op-- > 0;) {
    const bool is_sink = instance.readers[op].empty();
    leads[op] |= is_sink ? 1 : 0;
    for (const Op input : instance.inputs[op]) {
      if (leads[op] != 0 && depth[input] > 0 && (is_sink || depth[input] + 1 == depth[op])) leads[input] = 1;
    }
  }
  std::vector<std::uint8_t> is_served(instance.value_count());
  std::vector<Op> list;
  for (const Op op : sort_by_key(file_order(instance), depth)) {
    if (leads[op] == 0) continue;
    list.push_back(op);
    // The value with the fewest readers makes the fewest others wait.
    Value shared = kNone;
    for (const Value value : instance.reads[op]) {
      const std::size_t users = instance.users[value].size();
      if (users > 1 && (shared == kNone || users < instance.users[shared].size())) shared = value;
    }
    if (shared == kNone || std::exchange(is_served[shared], 1) != 0) continue;
    for (const Op user : instance.users[shared]) {
      if (leads[user] != 0 && depth[user] == depth[op]) list.push_back(user);
    }
  }
  return pull_inputs(instance, list);
}

Order spine_order(const Instance& instance) {
  const std::vector<std::int32_t> ancestors = ancestor_counts(instance);
  const std::vector<std::int32_t> depth = depths(instance);
  const auto goes_first = [&](Op a, Op b) {
    return std::tuple(ancestors[a], depth[a], b) > std::tuple(ancestors[b], depth[b], a);
  };
  Adjacency sorted_inputs;
  std::vector<Op> sinks;
  for (Op op = 0; op < instance.count(); ++op) {
    sort_stably(sorted_inputs.add_row(instance.inputs[op]), goes_first);
    if (instance.readers[op].empty()) sinks.push_back(op);
  }
  sort_stably(sinks, goes_first);
  const Order order = post_order(sorted_inputs, sinks);
  return post_order(sorted_inputs, sort_by_key(order, spine_stages(sorted_inputs, order)));
}

Order cuthill_mckee_order(const Instance& instance) {
  std::vector<Op> list;
  std::vector<std::int32_t> marks(instance.count());
  for (Op op = 0; op < instance.count(); ++op) {
    if (marks[op] != 0) continue;
    // A first search finds the far end of the operator's component, and the second starts there.
    const std::size_t first = list.size();
    breadth_first(instance, op, list, marks);
    const Op far_end = list.back();
    list.resize(first);
    breadth_first(instance, far_end, list, marks);
  }
  return await_inputs(instance, list);
}

std::vector<Op> list_by_pieces(const Instance& instance, const Order& base, double ignored_share) {
  std::vector<std::pair<double, Value>> values;
  for (const Op op : base) {
    for (const Value value : instance.results(op)) {
      const auto users = static_cast<double>(instance.users[value].size());
      if (users > 0) values.emplace_back(static_cast<double>(instance.size[value]) / (users * users), value);
    }
  }
  if (values.empty()) return base;
  sort_stably(values, [](auto a, auto b) { return a.first > b.first; });
  const auto kept = static_cast<std::size_t>((1 - ignored_share) * static_cast<double>(values.size() - 1));

  // Each set keeps its members in a list, so that joining two puts them side by side.
  DisjointSets sets(instance.count());
  std::vector<Op> next(instance.count(), kNone);
  Order first = file_order(instance);
  Order last = first;
  auto value = values.begin();
  const auto join_down_to = [&](double weight) {
    for (; value != values.end() && value->first >= weight; ++value) {
      for (const Op user : instance.users[value->second]) {
        const Op front = sets.find(instance.producer[value->second]);
        const Op back = sets.find(user);
        if (front == back) continue;
        const Op root = sets.join(front, back);
        next[last[front]] = first[back];
        first[root] = first[front];
        last[root] = last[back];
      }
    }
  };
  join_down_to(values[kept].first);
  std::vector<Op> piece(instance.count());
  for (const Op op : base) piece[op] = first[sets.find(op)];
  join_down_to(0);

  std::vector<std::int32_t> position(instance.count(), kNone);
  std::int32_t placed = 0;
  for (const Op op : base) {
    if (position[op] != kNone) continue;
    for (Op member = first[sets.find(op)]; member != kNone; member = next[member])
      position[member] = placed++;
  }
  for (Op& entry : piece) entry = position[entry];
  return sort_by_key(base, piece);
}

Order pull_inputs(const Instance& instance, const std::vector<Op>& list) {
  return post_order(instance.inputs, list);
}

Order await_inputs(const Instance& instance, const std::vector<Op>& list) {
  std::vector<std::int32_t> rank(instance.count());
  for (std::int32_t i = 0; i < instance.count(); ++i) rank[list[i]] = i;
  std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> ready;
  return topological_order(
      instance.count(), [&](Op op) { return instance.readers[op]; }, [&](Op op) { ready.push(rank[op]); },
      [&] {
        const Op op = list[ready.top()];
        ready.pop();
        return op;
      });
}

}  // namespace remat::search
