// An estimate of a training step: only what each gradient reads and writes is modelled.
#include <algorithm>
#include <utility>

#include "text/onnx/network.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

using Origin = Value::Origin;
using text::kNowhere;

/// Returns the entry of Rule::gradient for one input. An unknown operator is taken to read all that it can.
std::string_view gradient_of(const Operation& operation, std::size_t input) {
  if (!operation.gradient) return "0123456789y";
  std::string_view rest = *operation.gradient;
  for (; input > 0 && rest.find(',') != kNowhere; --input) rest.remove_prefix(rest.find(',') + 1);
  if (input > 0 && !rest.ends_with('*')) return "-";
  return rest.substr(0, rest.find_first_of(",*"));
}

class BackwardPass {
 public:
  explicit BackwardPass(Network& network)
      : network_(network),
        forward_(network.operations.size()),
        is_weight_(network.values.size()),
        learns_(network.values.size()),
        gradient_types_(network.values.size()),
        gradients_(network.values.size(), kAbsent) {}

  void run() && {
    find_weights();
    learns_ = is_weight_;
    for (Operation& operation : network_.operations) follow(operation);
    const ValueIndex loss = add_loss();
    for (std::size_t operation = forward_; operation-- > 0;) differentiate(operation);
    network_.outputs = {loss};
    for (ValueIndex value = 0; value < std::ssize(is_weight_); ++value) {
      if (!is_weight_[value] || gradients_[value] == kAbsent) continue;
      // It changes from step to step, so nothing that reads it can be folded.
      network_.values[value].origin = Origin::kInput;
      network_.outputs.push_back(gradients_[value]);
    }
  }

 private:
  [[nodiscard]] const Tensor& tensor(ValueIndex value) const { return network_.values[value].tensor; }
  ValueIndex add_like(ValueIndex value) {
    const Type type = is_real(tensor(value).type) ? tensor(value).type : gradient_types_[value];
    return network_.add({network_.values[value].name, {type, tensor(value).dims}});
  }

  /// ONNX does not say which tensors are trained. Exporters store them as initializers or constants, or
  /// leave them as inputs after the data.
  void find_weights() {
    std::vector<bool> in_weight_role(is_weight_.size());
    for (std::size_t index = forward_; index-- > 0;) {
      const Operation& operation = network_.operations[index];
      const ValueIndex output = operation.outputs.empty() ? kAbsent : operation.outputs[0];
      if (output == kAbsent) continue;
      const bool passes_on =
          in_weight_role[output] && (operation.kind == Kind::kView || operation.type == "Transpose");
      for (std::size_t i = 0; i < operation.inputs.size(); ++i) {
        if (operation.inputs[i] != kAbsent && (passes_on || gradient_of(operation, i).starts_with('w')))
          in_weight_role[operation.inputs[i]] = true;
      }
      // Models shipped without their weights fill them from a stored shape.
      const bool stands_in = operation.type == "ConstantOfShape" && !operation.inputs.empty() &&
                             operation.inputs[0] != kAbsent &&
                             network_.values[operation.inputs[0]].origin == Origin::kInitializer;
      is_weight_[output] = stands_in || (operation.type == "Constant" && in_weight_role[output]);
    }
    bool after_data = false;
    for (ValueIndex index = 0; index < std::ssize(is_weight_); ++index) {
      const auto& [name, value, origin] = network_.values[index];
      if (origin == Origin::kInitializer) is_weight_[index] = in_weight_role[index] || value.elements() > 1;
      if (origin == Origin::kInput && std::exchange(after_data, true)) {
        is_weight_[index] = in_weight_role[index] || name.starts_with("onnx::") || name.ends_with("weight") ||
                            name.ends_with("bias");
      }
      if (!is_real(value.type)) is_weight_[index] = false;
    }
  }

  [[nodiscard]] bool needs_gradient(const Operation& operation, std::size_t input) const {
    return operation.inputs[input] != kAbsent && learns_[operation.inputs[input]] &&
           gradient_of(operation, input) != "-";
  }

  void follow(Operation& operation) {
    if (operation.type == "Dropout") operation.kind = Kind::kRandom;
    bool learns = false;
    for (std::size_t i = 0; i < operation.inputs.size(); ++i) learns = learns || needs_gradient(operation, i);
    for (const ValueIndex output : operation.outputs) {
      if (output != kAbsent && learns && is_real(tensor(output).type)) learns_[output] = true;
    }
    // Fake quantisation lets a real gradient pass straight through its integers.
    if (!learns || operation.outputs.empty() || operation.outputs[0] == kAbsent ||
        !needs_gradient(operation, 0))
      return;
    const ValueIndex input = operation.inputs[0];
    const ValueIndex output = operation.outputs[0];
    const bool quantises = operation.type == "QuantizeLinear";
    if (!quantises && (is_real(tensor(input).type) || tensor(input).type != tensor(output).type)) return;
    learns_[output] = true;
    gradient_types_[output] = quantises ? tensor(input).type : gradient_types_[input];
  }

  /// Adds one number made from all the model's outputs, whose gradients read them again.
  ValueIndex add_loss() {
    std::vector<ValueIndex> outputs = network_.outputs;
    std::erase_if(outputs, [&](ValueIndex output) { return !learns_[output]; });
    if (outputs.empty()) throw Invalid("no output depends on a weight that can be trained");
    const ValueIndex loss = network_.add({"loss", {Type::kFloat}});
    network_.operations.push_back({"loss", "loss", "loss", Kind::kKernel, "", outputs, {loss}});
    Operation backward{"loss.grad", "loss", "loss", Kind::kKernel, "", outputs};
    backward.inputs.push_back(loss);
    add_gradients(std::move(backward), outputs);
    return loss;
  }

  /// Returns what the forward operation keeps for its gradient, as one more output of it.
  ValueIndex saved(Operation& operation, char what) {
    if (text::is_one_of(what, "im") && operation.outputs.size() > 1 && operation.outputs[1] != kAbsent)
      return operation.outputs[1];
    const Tensor& x = tensor(operation.inputs[0]);
    const Tensor& y = tensor(*std::ranges::max_element(operation.outputs, {}, [&](ValueIndex output) {
      return output == kAbsent ? -1 : tensor(output).elements();
    }));
    Tensor extra{what == 'm' ? Type::kBool : Type::kInt64, y.dims};
    if (what == 's') extra = {Type::kFloat, {2, normalised_groups(operation, x)}};
    if (what == 'g')
      extra = {y.type, {operation.type == "LSTM" ? 5 : (operation.type == "GRU" ? 4 : 1), y.elements()}};
    operation.outputs.push_back(network_.add({"saved", extra}));
    return operation.outputs.back();
  }

  static std::int64_t normalised_groups(const Operation& operation, const Tensor& x) {
    if (operation.type.starts_with("Batch")) return x.dims.size() > 1 ? x.dims[1] : 1;
    if (operation.type.starts_with("Group") || operation.type.starts_with("Instance"))
      return product(part(x.dims, 0, 2));
    return x.elements() / std::max<std::int64_t>(x.dims.empty() ? 1 : x.dims.back(), 1);
  }

  void add_reads(Operation& operation, std::string_view reads, Operation& backward) {
    for (const char what : std::string_view("0123456789ysimg")) {
      if (reads.find(what) == kNowhere) continue;
      if (!text::is_digit(what)) {
        backward.inputs.push_back(what == 'y' ? operation.outputs[0] : saved(operation, what));
      } else if (const std::size_t input = what - '0'; input < operation.inputs.size()) {
        backward.inputs.push_back(operation.inputs[input]);
      }
    }
  }

  /// Every iteration's results are kept for the gradient, which takes twice their time.
  void add_subgraph_reads(Operation& operation, Operation& backward) {
    operation.outputs.push_back(network_.add({"saved", {Type::kUint8, {saturated(operation.inner.bytes)}}}));
    backward.inputs.push_back(operation.outputs.back());
    backward.inputs.insert(backward.inputs.end(), operation.inputs.begin(), operation.inputs.end());
    backward.inner = {.peak = operation.inner.peak, .time = 2 * operation.inner.time};
  }

  void differentiate(std::size_t index) {
    // This is a copy, since adding operations moves them.
    Operation operation = network_.operations[index];
    Operation backward{operation.name + ".grad", operation.scope, operation.type,
                       operation.kind == Kind::kElementwise ? Kind::kElementwise : Kind::kKernel, ""};
    for (const ValueIndex output : operation.outputs) {
      if (output != kAbsent && gradients_[output] != kAbsent) backward.inputs.push_back(gradients_[output]);
    }
    if (backward.inputs.empty()) return;
    const ValueIndex incoming = backward.inputs[0];
    std::vector<ValueIndex> computed;
    std::vector<ValueIndex> passed;
    std::string reads;
    for (std::size_t i = 0; i < operation.inputs.size(); ++i) {
      if (!needs_gradient(operation, i)) continue;
      const bool same_size = tensor(operation.inputs[i]).elements() == tensor(incoming).elements();
      (gradient_of(operation, i) == "=" && same_size ? passed : computed).push_back(operation.inputs[i]);
      reads += gradient_of(operation, i);
      // The gradient of either factor of a product costs as much as the product.
      if (i < 2) backward.flops += operation.flops;
    }
    add_reads(operation, reads, backward);
    if (operation.inner.bytes > 0) add_subgraph_reads(operation, backward);
    network_.operations[index].outputs = operation.outputs;
    if (!computed.empty()) add_gradients(backward, computed);
    for (const ValueIndex input : passed) accumulate(input, incoming, backward);
  }

  void add_gradients(Operation backward, const std::vector<ValueIndex>& values) {
    for (const ValueIndex value : values) backward.outputs.push_back(add_like(value));
    network_.operations.push_back(backward);
    for (std::size_t i = 0; i < values.size(); ++i) accumulate(values[i], backward.outputs[i], backward);
  }

  /// The gradient of a tensor with several readers is the sum of theirs.
  void accumulate(ValueIndex value, ValueIndex gradient, const Operation& source) {
    const ValueIndex earlier = std::exchange(gradients_[value], gradient);
    if (earlier == kAbsent) return;
    gradients_[value] = add_like(value);
    network_.operations.push_back({source.name + ".sum",
                                   source.scope,
                                   "Add",
                                   Kind::kElementwise,
                                   "",
                                   {earlier, gradient},
                                   {gradients_[value]}});
  }

  Network& network_;
  /// The forward pass has this many operations. The lists below are over its values.
  std::size_t forward_;
  std::vector<bool> is_weight_;
  /// Tells for each value whether it depends on a weight, and so needs a gradient.
  std::vector<bool> learns_;
  /// These are the gradients' types, for the values that learn though they are not real.
  std::vector<Type> gradient_types_;
  std::vector<ValueIndex> gradients_;
};

}  // namespace

void add_backward_pass(Network& network) {
  BackwardPass(network).run();
}

}  // namespace remat::onnx
