#pragma once

#include <vector>

#include "remat/generate.hpp"
#include "search/chain/planner.hpp"
#include "search/reduction.hpp"
#include "search/structure/pieces.hpp"
#include "support/graphs.hpp"

namespace remat::search {

inline constexpr std::size_t kAnyLength = 10'000'000;

inline Timeline timeline_for(const Instance& instance) {
  return structural_timeline(instance, find_pieces(instance));
}

inline Bytes peak_of(const Timeline& line) {
  return std::ranges::max(line.profile.memory);
}

/// A generated graph of about this many operators.
inline Problem generated(std::string_view name, std::int32_t operators) {
  return generate::make(name, generate::find_shape(name)->size_for(operators));
}

struct Stack {
  int layers = 0;
  /// Seeds differing times; 0 makes them all alike.
  std::uint64_t jitter = 0;
  /// Every layer reads one mask.
  bool shared_mask = false;
  /// Every layer has a weight gradient, which the last operator reads.
  bool weight_gradients = false;
};

/// Appends the training step of a stack of residual layers, each with eight forward and eight backward
/// operators besides its extras. Two branches of each layer are alike. Gives what the step yields.
inline std::vector<OpId> add_stack(std::vector<testing::Row>& rows, const Stack& stack) {
  Random random(stack.jitter);
  const auto add = [&](std::vector<OpId> inputs, Bytes size, Time time) {
    const Time noise = stack.jitter == 0 ? 0 : random.below(static_cast<std::int32_t>(time / 8 + 1));
    rows.push_back({std::move(inputs), 0, 1000 * size, time + noise});
    return static_cast<OpId>(rows.size() - 1);
  };
  struct Saved {
    OpId x, norm, left, right, gate, act;
  };
  std::vector<Saved> saved;
  const OpId mask = stack.shared_mask ? add({}, 1, 10) : 0;
  OpId x = add({}, 2, 100);
  for (int layer = 0; layer < stack.layers; ++layer) {
    Saved s{.x = x, .norm = add({x}, 2, 40)};
    s.left = add({s.norm}, 6, 700);
    s.right = add({s.norm}, 6, 700);
    const OpId product = add({s.left, s.right}, 12, 400);
    s.gate = add(stack.shared_mask ? std::vector{product, mask} : std::vector{product}, 12, 90);
    s.act = add({s.gate}, 8, 60);
    x = add({x, add({s.act}, 2, 800)}, 2, 20);
    saved.push_back(s);
  }
  std::vector<OpId> results;
  OpId gradient = add({x}, 2, 50);
  for (; !saved.empty(); saved.pop_back()) {
    const Saved& s = saved.back();
    if (stack.weight_gradients) results.push_back(add({add({gradient, s.act}, 1, 800)}, 0, 5));
    const OpId d_product = add({add({gradient, s.act}, 8, 800), s.gate}, 12, 90);
    const OpId d_left = add({d_product, s.right}, 6, 400);
    const OpId d_right = add({d_product, s.left}, 6, 400);
    const OpId d_norm = add({add({d_left, d_right}, 6, 30), s.norm}, 2, 1400);
    gradient = add({gradient, add({d_norm, s.x}, 2, 40)}, 2, 20);
  }
  results.push_back(gradient);
  return results;
}

/// This many stacks that share nothing but the last operator.
inline Problem stacks(const Stack& stack, int count = 1) {
  std::vector<testing::Row> rows;
  std::vector<OpId> results;
  for (int i = 0; i < count; ++i) {
    for (const OpId result : add_stack(rows, stack)) results.push_back(result);
  }
  rows.push_back({results, 0, 0, 0});
  return {.graph = testing::graph_of(rows)};
}

}  // namespace remat::search
