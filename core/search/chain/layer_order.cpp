#include "search/chain/layer_order.hpp"

#include <utility>

#include "search/order/rankings.hpp"

namespace remat::search {
namespace {

/// In a shorter block there is next to no choice.
constexpr Step kShortestBlock = 6;

/// Orders blocks of one pass, counting only the values that the pass makes and reads itself.
class BlockOrderer {
 public:
  BlockOrderer(const Instance& steps, Step begin, Step end)
      : steps_(steps), end_(end), first_value_(steps.first_result[begin]) {}

  void reorder(Step begin, Step end, Order& order) {
    if (end - begin < kShortestBlock) return;
    const Instance block = excerpt(begin, end);
    Bytes least = peak(block, file_order(block), end);
    for (const auto make_order : {depth_first_order, cuthill_mckee_order}) {
      const Order tried = make_order(block);
      const Bytes tried_peak = peak(block, tried, end);
      if (tried_peak >= least) continue;
      least = tried_peak;
      std::ranges::copy(origins(block, tried), order.begin() + begin);
    }
  }

 private:
  /// Returns an instance of the block's steps, after an operator for each value that comes in.
  Instance excerpt(Step begin, Step end) {
    local_.resize(steps_.first_result[end_] - first_value_);
    whole_.clear();
    Instance block;
    const auto add_value = [&](Value value) {
      local_[value - first_value_] = block.add_result(steps_.size[value]);
      whole_.push_back(value);
    };
    for (Step step = begin; step < end; ++step) {
      for (const Value value : steps_.reads[step]) {
        if (value < first_value_ || steps_.producer[value] >= begin || has(value)) continue;
        block.add({});
        add_value(value);
      }
    }
    for (Step step = begin; step < end; ++step) {
      for (const Value value : steps_.reads[step]) {
        if (value >= first_value_) block.reads.push(local_[value - first_value_]);
      }
      block.add({.step_mem = steps_.step_mem[step]}, step);
      for (const Value value : steps_.results(step)) add_value(value);
    }
    block.link();
    return block;
  }

  [[nodiscard]] bool has(Value value) const {
    const auto own = static_cast<std::size_t>(local_[value - first_value_]);
    return own < whole_.size() && whole_[own] == value;
  }

  [[nodiscard]] Bytes peak(const Instance& block, const Order& order, Step end) const {
    std::vector<std::uint8_t> is_live(block.value_count());
    Bytes live = 0;
    for (Value value = 0; value < block.value_count(); ++value) {
      const auto users = steps_.users[whole_[value]];
      const auto later = std::ranges::lower_bound(users, end);
      is_live[value] = later != users.end() && *later < end_ ? 1 : 0;
      live += is_live[value] * block.size[value];
    }
    Bytes most = 0;
    for (const Op op : std::views::reverse(order)) {
      if (block.origin[op] != kNone) most = std::max(most, step_back(block, op, live, is_live));
    }
    return most;
  }

  const Instance& steps_;
  Step end_;
  Value first_value_;
  /// These map each value of the pass to the block's number for it, and back.
  std::vector<Value> local_;
  std::vector<Value> whole_;
};

}  // namespace

void reorder_blocks(const Timeline& line, std::span<const Layer> layers, Order& order) {
  BlockOrderer forward(line.steps, layers.front().forward_begin, layers.back().forward_end);
  BlockOrderer backward(line.steps, layers.back().backward_begin, layers.front().backward_end);
  for (const Layer& layer : layers) {
    forward.reorder(layer.forward_begin, layer.forward_end, order);
    backward.reorder(layer.backward_begin, layer.backward_end, order);
  }
}

}  // namespace remat::search
