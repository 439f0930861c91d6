#pragma once

#include <deque>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "text/onnx/free_dimensions.hpp"
#include "text/onnx/rules.hpp"

// A model with every shape known, and its functions and decided branches inlined.

namespace remat::onnx {

using ValueIndex = std::int32_t;
/// In place of an optional input or output.
inline constexpr ValueIndex kAbsent = -1;

struct Value {
  enum class Origin : std::uint8_t { kInput, kInitializer, kStep };

  std::string_view name;
  Tensor tensor;
  Origin origin = Origin::kStep;
};

/// What goes on inside a subgraph, over all its iterations.
struct InnerCost {
  /// The most memory at once.
  Bytes peak = 0;
  double time = 0;
  /// Of all the results made, which a backward pass would keep.
  double bytes = 0;
};

struct Step {
  std::string name;
  std::string scope;
  std::string_view type;
  Kind kind = Kind::kKernel;
  /// As in Rule. Absent for an operator that has no rule.
  std::optional<std::string_view> gradient;
  std::vector<ValueIndex> inputs;
  std::vector<ValueIndex> outputs;
  double flops = 0;
  /// Its peak leaves out what becomes the step's outputs.
  InnerCost inner;
};

/// What the user must know of how the shapes were found.
struct Caveats {
  /// The nodes whose shapes were taken from the file.
  std::set<std::string> stated;
  /// The names for the counts of loops that were timed for one iteration.
  std::set<std::string> uncounted;
  /// Whether some size is only the largest that data could make it.
  bool upper_bound = false;
  /// Set for the whole network, once it has a backward pass.
  bool estimated = false;

  void add(const Caveats& other) {
    stated.insert(other.stated.begin(), other.stated.end());
    uncounted.insert(other.uncounted.begin(), other.uncounted.end());
    upper_bound = upper_bound || other.upper_bound;
  }
};

struct Network {
  std::deque<Value> values;
  /// Each after those whose outputs it reads.
  std::vector<Step> steps;
  std::vector<ValueIndex> outputs;
  Caveats caveats;

  ValueIndex add(Value value) {
    values.push_back(std::move(value));
    return static_cast<ValueIndex>(values.size() - 1);
  }
};

/// Throws Invalid, naming the node.
[[nodiscard]] Network infer_shapes(const Model& model, FreeDimensions& dims, const Limits& limits);

/// Adds a loss and the backward pass, and makes the weights' gradients the outputs. Throws Invalid.
void add_backward_pass(Network& network);

/// Folds what depends on no input into resident bytes, and makes an operator of every other step.
/// Throws Invalid or GraphError.
[[nodiscard]] Graph to_graph(const Network& network);

/// Of the steps from `first` on, run in their order. Values that none of them makes count nothing.
[[nodiscard]] InnerCost measure(const Network& network, std::size_t first,
                                std::span<const ValueIndex> outputs);

}  // namespace remat::onnx
