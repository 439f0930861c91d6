#include "partition/orders.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>
#include <tuple>

#include "graph/sort.hpp"
#include "graph/topological.hpp"

namespace remat::stages {
namespace {

constexpr double kEliteBias = 0.7;

/// Places next the operator tied by the dearest transfer to those placed, after whatever it still waits for.
/// Cheap ties are thus left for last, and make cheap cuts.
class GreedyOrder {
 public:
  GreedyOrder(const Model& model, bool forwards, Random& random)
      : model_(model),
        forwards_(forwards),
        before_(forwards ? model.inputs : model.readers),
        after_(forwards ? model.readers : model.inputs),
        random_(random),
        placed_(model.count()),
        dearest_(model.count()) {}

  Order run() && {
    Order roots = by_index(model_.count());
    random_.shuffle(roots);
    for (const Op root : roots) {
      if (!before_[root].empty()) continue;
      for (place_with_ancestors(root); !tied_.empty();) {
        const Op next = std::get<2>(tied_.top());
        tied_.pop();
        place_with_ancestors(next);
      }
    }
    if (!forwards_) std::ranges::reverse(order_);
    return std::move(order_);
  }

 private:
  void place_with_ancestors(Op last) {
    for (stack_.assign(1, last); !stack_.empty();) {
      const Op op = stack_.back();
      const std::size_t depth = stack_.size();
      if (placed_[op] == 0) {
        for (const Op other : before_[op]) {
          if (placed_[other] != 0) continue;
          stack_.push_back(other);
          std::swap(stack_.back(),
                    stack_[depth + random_.below(static_cast<std::int32_t>(stack_.size() - depth))]);
        }
        if (stack_.size() > depth) continue;
        place(op);
      }
      stack_.pop_back();
    }
  }

  void place(Op op) {
    placed_[op] = 1;
    order_.push_back(op);
    for (const Op other : after_[op]) {
      const Op made = forwards_ ? op : other;
      const auto share = static_cast<double>(model_.output_transfer[made]) /
                         static_cast<double>(model_.readers[made].size());
      // Only an operator's dearest tie matters, and leaving out the rest keeps the heap small on dense
      // graphs.
      const double tie = share * (1 + random_.unit());
      if (tie >= dearest_[other]) tied_.emplace(dearest_[other] = tie, order_.size(), other);
    }
  }

  const Model& model_;
  bool forwards_;
  const Adjacency& before_;
  const Adjacency& after_;
  Random& random_;
  std::vector<std::uint8_t> placed_;
  std::vector<double> dearest_;
  std::priority_queue<std::tuple<double, std::size_t, Op>> tied_;
  Order stack_;
  Order order_;
};

Order by_moment(const Model& model, bool earliest) {
  Order order = by_index(model.count());
  if (!earliest) std::ranges::reverse(order);
  std::vector<Cost> wait(model.count());
  for (const Op op : order) {
    for (const Op other : earliest ? model.inputs[op] : model.readers[op]) {
      wait[op] = std::max(wait[op], wait[other] + model.time[other]);
    }
  }
  sort_stably(order, {}, [&](Op op) { return wait[op]; });
  if (!earliest) std::ranges::reverse(order);
  return order;
}

}  // namespace

Order by_index(Op count) {
  Order order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order order_by(const Model& model, const Keys& keys) {
  return order_by([&](Op op) { return model.readers[op]; }, keys);
}

Order order_by(const std::function<std::span<const Op>(Op)>& readers_of, const Keys& keys) {
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> ready;
  const auto make_ready = [&](Op op) {
    ready.push(std::uint64_t{keys[op]} << 32U | static_cast<std::uint32_t>(op));
  };
  const auto take_lowest = [&] {
    const auto op = static_cast<Op>(static_cast<std::uint32_t>(ready.top()));
    ready.pop();
    return op;
  };
  return topological_order(static_cast<Op>(keys.size()), readers_of, make_ready, take_lowest);
}

Keys keys_of(const Order& order) {
  Keys keys(order.size());
  for (std::uint64_t position = 0; position < order.size(); ++position) {
    keys[order[position]] = static_cast<std::uint32_t>((position << 32U) / order.size());
  }
  return keys;
}

Order grouped_by_stage(Order order, const Assignment& stage_of) {
  sort_stably(order, {}, [&](Op op) { return stage_of[op]; });
  return order;
}

std::vector<Order> split_by_stage(const Order& order, const Assignment& stage_of) {
  std::vector<Order> stages(stage_of.empty() ? 0 : std::ranges::max(stage_of) + 1);
  for (const Op op : order) stages[stage_of[op]].push_back(op);
  return stages;
}

Keys fresh_keys(const Model& model, Origin origin, Random& random) {
  switch (origin) {
    case Origin::kFileOrder:
      return keys_of(by_index(model.count()));
    case Origin::kGrownForwards:
    case Origin::kGrownBackwards:
      return keys_of(GreedyOrder(model, origin == Origin::kGrownForwards, random).run());
    case Origin::kEarliest:
    case Origin::kLatest:
      return keys_of(by_moment(model, origin == Origin::kEarliest));
    case Origin::kRandom:
      break;
  }
  Keys keys(model.count());
  for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(random.next());
  return keys;
}

Keys crossover(const Keys& elite, const Keys& other, Random& random) {
  Keys child = elite;
  // Mixing key by key scatters what a large graph's order had kept together, so half the children take only
  // one stretch of the elite's order and arrange it as the other parent does.
  if (random.chance(0.5)) {
    for (std::size_t op = 0; op < child.size(); ++op) {
      if (!random.chance(kEliteBias)) child[op] = other[op];
    }
    return child;
  }
  const double width = (1 - kEliteBias) * 2 * random.unit();
  const double from = (1 - width) * random.unit() * 0x1p32;
  for (std::size_t op = 0; op < child.size(); ++op) {
    if (elite[op] >= from && elite[op] < from + width * 0x1p32) {
      child[op] = static_cast<std::uint32_t>(from + width * other[op]);
    }
  }
  return child;
}

}  // namespace remat::stages
