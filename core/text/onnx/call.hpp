#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "text/onnx/model.hpp"

namespace remat::onnx {

using Attributes = std::map<std::string_view, const Attribute*>;

/// Shows one node to its operator's rule. Asking for what it lacks throws Invalid or std::out_of_range.
class Call {
 public:
  /// Says what a rule's shapes are. A shape that the user gives wins over the largest.
  enum class Certainty : std::uint8_t {
    kExact,
    /// They depend on an operand that is data, though the file may know better.
    kLargestUnlessStated,
    /// They differ from one run to the next.
    kLargest,
  };

  /// An input that is left out is null. Folding spends `elements_left`.
  Call(const Node& node, std::int64_t opset, std::vector<const Tensor*> inputs, const Attributes& attributes,
       std::size_t& elements_left)
      : output_type(!inputs.empty() && inputs[0] != nullptr ? inputs[0]->type : Type::kUndefined),
        node_(node),
        opset_(opset),
        inputs_(std::move(inputs)),
        attributes_(attributes),
        elements_left_(elements_left) {}

  [[nodiscard]] std::string_view type() const { return node_.type; }
  [[nodiscard]] std::int64_t opset() const { return opset_; }
  [[nodiscard]] std::size_t input_count() const { return inputs_.size(); }
  [[nodiscard]] std::size_t output_count() const { return node_.outputs.size(); }

  [[nodiscard]] bool has(std::size_t input) const { return input < inputs_.size() && inputs_[input]; }
  [[nodiscard]] const Tensor& in(std::size_t input) const;
  [[nodiscard]] const Dims& dims(std::size_t input) const { return in(input).dims; }
  /// Tells whether the input is there, and has values that only a run can tell.
  [[nodiscard]] bool is_data(std::size_t input) const {
    return has(input) && !in(input).values && !in(input).is_external;
  }
  /// Throw Unknown unless the input is a constant.
  [[nodiscard]] const std::vector<double>& values(std::size_t input) const;
  [[nodiscard]] Dims integers(std::size_t input) const;

  [[nodiscard]] const Attribute* attribute(std::string_view name) const;
  /// With no fallback, the attribute is required.
  [[nodiscard]] std::int64_t integer(std::string_view name, std::optional<std::int64_t> fallback = {}) const;
  [[nodiscard]] Dims list(std::string_view name, const Dims& fallback = {}) const;
  [[nodiscard]] std::string_view text(std::string_view name) const;
  [[nodiscard]] Type type_in(std::string_view name, Type fallback) const;
  /// Returns what older opsets give as an attribute, and newer ones as an input.
  [[nodiscard]] std::optional<Dims> operand(std::string_view name, std::size_t input) const;

  /// Adds the next output, of the first input's type unless another is given. A rule may give more outputs
  /// than the node has.
  Tensor& give(Dims dims, std::optional<Type> type = {});
  /// Computes the last output, element by element, if every input is a constant and it is small.
  void fold(const std::function<double(const Dims& index)>& element);
  /// Gives the last output the values of the first input, in their order.
  void keep_values();
  /// This is for operators that do more than a few operations an element: `terms` for each element of the
  /// last output.
  void count_multiply_adds(std::int64_t terms);

  std::vector<Tensor> outputs;
  double flops = 0;
  Certainty certainty = Certainty::kExact;
  /// This type is used when the shape turns out to be Unknown. A rule whose output is not of its input's type
  /// sets it first.
  Type output_type;

 private:
  [[nodiscard]] bool affords(const Tensor& tensor);

  const Node& node_;
  std::int64_t opset_;
  std::vector<const Tensor*> inputs_;
  const Attributes& attributes_;
  std::size_t& elements_left_;
};

/// Throws Invalid with the message.
void require(bool holds, std::string_view otherwise);

/// Returns the position of an axis that may count from the end.
[[nodiscard]] std::size_t axis_of(std::int64_t axis, std::size_t rank);
/// The dimensions from `begin` up to `end`.
[[nodiscard]] Dims part(const Dims& dims, std::size_t begin, std::optional<std::size_t> end = {});
[[nodiscard]] Dims joined(Dims first, const Dims& second);
/// Combines two shapes by NumPy's rule.
[[nodiscard]] Dims broadcast(const Dims& a, const Dims& b);
/// `dividend / divisor`, which must leave nothing over.
[[nodiscard]] std::int64_t exactly_divided(std::int64_t dividend, std::int64_t divisor);
[[nodiscard]] std::int64_t divided_up(std::int64_t dividend, std::int64_t divisor);

/// Returns the element of a constant at an index, after broadcasting it to the index's rank.
[[nodiscard]] double element_at(const Tensor& tensor, const Dims& index);
/// Moves to the next index in row-major order.
void advance(Dims& index, const Dims& dims);

}  // namespace remat::onnx
