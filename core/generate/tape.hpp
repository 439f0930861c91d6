#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generate/builders.hpp"
#include "graph/random.hpp"

namespace remat::generate {

/// Names a value of the forward pass, by its place on the tape.
using Tensor = std::int32_t;

/// Holds a tensor's sides and the type of its items. No sides make a scalar.
struct Dims {
  enum class Type : std::uint8_t { kFloat, kIndex, kMask };

  /// The sides after the last are 0.
  std::array<std::int64_t, 4> sides{};
  Type type = Type::kFloat;

  /// Returns the size in words of 4 bytes, of which a mask's items take a quarter.
  [[nodiscard]] std::int64_t elements() const;
  /// Returns a text such as `f32[8,512,768]`.
  [[nodiscard]] std::string text() const;
};

/// Stands for parameters. They stay in memory throughout, so only their gradients are in the graph.
struct Weight {
  std::int32_t index = 0;
};

/// Says what a layer's backward operators read besides the gradient of its output.
enum class Saves : std::uint8_t {
  /// There is no backward operator: each input's gradient is the output's, as for a sum.
  kPassesThrough,
  kNothing,
  kInputs,
  kOutput,
  /// Each input's gradient reads the other inputs, as for a product.
  kOtherInputs,
};

struct Layer {
  /// Pass a literal, since the tape keeps the view.
  std::string_view name;
  std::vector<Tensor> inputs;
  Dims dims;
  Saves saves = Saves::kNothing;
  /// Give the count of arithmetic operations, where those take longer than moving the data.
  std::int64_t flops = 0;
  std::optional<Weight> weight;
  /// It needs this many elements of scratch memory.
  std::int64_t scratch = 0;
};

/// Records a forward pass and differentiates it as a framework would: a gradient for each input and weight,
/// sums where a value is used twice, and an update for each weight. Elements have 4 bytes. Times are
/// microseconds on a notional accelerator, with seeded noise as a profile would have.
class Tape {
 public:
  explicit Tape(std::uint64_t seed) : random_(seed) { listing_.set_time_unit(TimeUnit::kMicrosecond); }

  /// The layers from here on, and their backward operators, belong to this module.
  void enter(std::string scope);
  Weight weight(Dims dims);
  /// Adds data, which takes no gradient.
  Tensor input(std::string_view name, Dims dims) { return apply({name, {}, dims}); }
  Tensor apply(Layer layer);
  /// Returns the same value, through which no gradient flows.
  Tensor detach(Tensor tensor);
  [[nodiscard]] Dims dims(Tensor tensor) const { return entries_[tensor].layer.dims; }

  /// Adds an elementwise layer, which has the size of its first input.
  Tensor map(std::string_view name, std::vector<Tensor> inputs, Saves saves);
  Tensor add(Tensor a, Tensor b) { return map("Add", {a, b}, Saves::kPassesThrough); }
  Tensor multiply(Tensor a, Tensor b) { return map("Mul", {a, b}, Saves::kOtherInputs); }
  /// Joins the inputs along their second side.
  Tensor concat(std::vector<Tensor> inputs);
  /// Adds a layer that is linear in `x`, with `fan_in` products for each element of its result.
  Tensor linear(std::string_view name, Tensor x, Dims dims, std::int64_t fan_in, std::optional<Weight> weight,
                std::int64_t scratch = 0);
  Tensor normalize(std::string_view name, Tensor x, std::optional<Weight> weight);
  Tensor loss(Tensor x) { return apply({"Loss", {x}, {}, Saves::kInputs}); }

  /// Adds the backward pass from `loss` and a `Return` that waits for every update.
  [[nodiscard]] Problem train(Tensor loss);

 private:
  static constexpr OpId kNone = -1;

  struct Entry {
    Layer layer;
    OpId op = 0;
    std::int32_t scope = 0;
    bool needs_gradient = false;
    OpId gradient = kNone;
  };
  struct Parameters {
    Dims dims;
    /// This is the earliest layer that uses them, which is the last to add to their gradient.
    Tensor first_use = -1;
    OpId gradient = kNone;
  };

  OpId emit(std::string_view name, std::string_view suffix, const std::vector<OpId>& inputs, Dims dims,
            std::int64_t flops = 0, std::int64_t scratch = 0);
  void accumulate(OpId& total, OpId part);
  void differentiate(Tensor tensor);
  void differentiate_weight(Tensor tensor, Weight weight);

  Random random_;
  Listing listing_;
  std::vector<Entry> entries_;
  std::vector<Parameters> weights_;
  std::vector<Dims> op_dims_;
  std::vector<std::string> scopes_{""};
  /// New operators get the scope at this position.
  std::int32_t scope_ = 0;
  std::vector<OpId> updates_;
};

}  // namespace remat::generate
