#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "remat/plan.hpp"
#include "text/onnx/network.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

// The roofline of an A100, in nanoseconds: 312 TFLOP/s, 1,555 GB/s, and 2 us to launch a kernel.
constexpr double kFlopsInATick = 312'000;
constexpr double kBytesInATick = 1'555;
constexpr Time kLaunch = 2'000;

/// What is computed once, when the model is loaded.
enum class Folding : std::uint8_t {
  /// All that follows from constants alone, and arithmetic on shapes.
  kConstants,
  /// Only the arithmetic on shapes.
  kShapes,
  kNothing,
};

/// Whether it is as small as a shape, or as the scales that go with one.
bool is_shape_sized(const Tensor& tensor) {
  constexpr std::int64_t kMostScales = 8;
  return tensor.elements() <= (is_real(tensor.type) ? kMostScales : std::int64_t{2 * kMaxRank});
}

class GraphMaker {
 public:
  GraphMaker(const Network& network, Folding folding) : network_(network), folding_(folding) {}

  /// Empty if no step runs.
  Graph run(std::span<const Step> steps, std::span<const ValueIndex> outputs) && {
    std::vector<const Step*> running;
    for (const Step& step : steps) {
      if (trace(step)) running.push_back(&step);
    }
    for (const ValueIndex output : outputs) storage_of(output).last_reader = nullptr;
    for (const Step* step : running) add_operator(*step);
    for (const ValueIndex output : outputs) {
      hold(output);
      if (use(output).result) traits_.outputs.push_back(*use(output).result);
    }
    traits_.time_scale.unit = TimeUnit::kNanosecond;
    traits_.upper_bound = network_.caveats.upper_bound;
    traits_.estimated = network_.caveats.estimated;
    return builder_.build(traits_);
  }

  /// Counts an input or a constant as resident, once however many views it has.
  void hold(ValueIndex value) {
    Use& storage = storage_of(value);
    if (folding_ == Folding::kShapes || storage.result || std::exchange(storage.is_held, true)) return;
    traits_.resident = plus(traits_.resident, bytes(storage.storage));
  }

 private:
  struct Use {
    /// Whether it depends on the model's inputs, or on chance.
    bool varies = false;
    /// Whether it depends on the shape of something that varies.
    bool follows_shapes = false;
    /// The value that it is a view of, or itself.
    ValueIndex storage = kAbsent;
    const Step* last_reader = nullptr;
    /// Absent for inputs and constants.
    std::optional<ResultRef> result;
    bool is_held = false;
    /// Its position among the graph's weights, once an operator has read it.
    std::optional<std::int32_t> weight;
  };

  Use& use(ValueIndex value) {
    const bool is_input = network_.values[value].origin == Value::Origin::kInput;
    return uses_.try_emplace(value, Use{.varies = is_input, .storage = value}).first->second;
  }
  Use& storage_of(ValueIndex value) { return use(use(value).storage); }

  static std::vector<ValueIndex> present(std::vector<ValueIndex> values) {
    std::erase(values, kAbsent);
    return values;
  }

  static bool is_view(const Step& step) {
    return step.kind == Kind::kView && !step.inputs.empty() && step.inputs[0] != kAbsent &&
           step.outputs[0] != kAbsent;
  }

  [[nodiscard]] const Tensor& tensor(ValueIndex value) const { return network_.values[value].tensor; }

  [[nodiscard]] Bytes bytes(ValueIndex value) const try {
    return tensor(value).bytes();
  } catch (const Invalid& invalid) {
    throw Invalid("tensor " + text::cite(network_.values[value].name) + ": " + invalid.what());
  }

  bool must_run(const Step& step, std::span<const ValueIndex> inputs, std::span<const ValueIndex> outputs) {
    if (step.type == "Constant") return false;
    if (folding_ == Folding::kNothing || step.kind == Kind::kRandom || step.kind == Kind::kUnpacking ||
        !step.gradient)
      return true;
    if (step.kind == Kind::kShape) return false;
    const bool is_small =
        std::ranges::all_of(outputs, [&](ValueIndex output) { return is_shape_sized(tensor(output)); });
    if (folding_ == Folding::kShapes) return !is_small || !tensor(outputs[0]).values;
    // What is as large as the data, such as zeros_like, is made in each run and freed like any other result.
    return std::ranges::any_of(inputs, [&](ValueIndex input) {
      return use(input).varies || (use(input).follows_shapes && !is_small && !is_view(step));
    });
  }

  /// Returns whether the step runs, rather than being folded when the model is loaded.
  bool trace(const Step& step) {
    const std::vector<ValueIndex> inputs = present(step.inputs);
    const std::vector<ValueIndex> outputs = present(step.outputs);
    if (outputs.empty()) return false;
    if (is_view(step)) use(outputs[0]).storage = use(inputs[0]).storage;
    const bool runs = must_run(step, inputs, outputs);
    const bool follows_shapes =
        std::ranges::any_of(std::span(inputs).first(is_view(step) ? 1 : inputs.size()),
                            [&](ValueIndex input) { return use(input).varies || use(input).follows_shapes; });
    for (const ValueIndex output : outputs) {
      use(output).varies = runs;
      use(output).follows_shapes = follows_shapes;
    }
    if (!runs) return false;
    for (const ValueIndex input : inputs) storage_of(input).last_reader = &step;
    return true;
  }

  void read(ValueIndex value, Operator& op) {
    hold(value);
    if (use(value).result) op.add_input(*use(value).result);
    Use& storage = storage_of(value);
    if (!storage.is_held) return;
    if (!storage.weight) {
      storage.weight = static_cast<std::int32_t>(traits_.weights.size());
      traits_.weights.push_back(bytes(storage.storage));
    }
    op.weights.push_back(*storage.weight);
  }

  /// Prefers an input that nothing reads later in the file's order.
  [[nodiscard]] std::optional<ResultRef> overwritable_input(const Step& step, ValueIndex output) {
    std::optional<ResultRef> choice;
    for (const ValueIndex input : present(step.inputs)) {
      const Use& storage = storage_of(input);
      if (!storage.result || tensor(input).elements() != tensor(output).elements()) continue;
      if (bytes(input) != bytes(output)) continue;
      if (storage.last_reader == &step) return use(input).result;
      if (!choice) choice = use(input).result;
    }
    return choice;
  }

  void set_marks(const Step& step, Operator& op) {
    BufferMarks& marks = op.marks;
    op.once = step.kind == Kind::kRandom;
    if (is_view(step)) {
      const Use& viewed = use(step.inputs[0]);
      marks.external = !viewed.result;
      if (viewed.result)
        std::tie(marks.identity, marks.identity_result) = std::pair(viewed.result->op, viewed.result->result);
    } else if (step.kind == Kind::kElementwise) {
      if (const auto input = overwritable_input(step, present(step.outputs)[0]))
        std::tie(marks.inplace, marks.inplace_result) = std::pair(input->op, input->result);
    }
  }

  [[nodiscard]] Time roofline_time(const Step& step) const {
    if (is_view(step)) return 0;
    if (step.inner.time > 0) return plus(kLaunch, saturated(step.inner.time));
    const std::vector<ValueIndex> inputs = present(step.inputs);
    double traffic = 0;
    for (const ValueIndex output : present(step.outputs)) traffic += static_cast<double>(bytes(output));
    const double written = traffic;
    for (std::size_t i = 0; i < inputs.size(); ++i)
      traffic += i == 0 && step.kind == Kind::kSelection ? written : static_cast<double>(bytes(inputs[i]));
    return plus(kLaunch, saturated(std::max(step.flops / kFlopsInATick, traffic / kBytesInATick)));
  }

  void add_operator(const Step& step) {
    Operator op{.id = next_id_++, .name = text::valid_utf8(step.name), .scope = text::valid_utf8(step.scope)};
    for (const ValueIndex input : present(step.inputs)) read(input, op);
    op.run_mem = step.inner.peak;
    op.time_cost = roofline_time(step);
    set_marks(step, op);
    for (const ValueIndex output : present(step.outputs)) {
      use(output).result = {op.id, static_cast<std::int32_t>(op.results.size())};
      op.results.push_back(bytes(output));
      op.shapes.push_back(tensor(output).text());
    }
    builder_.add(op);
  }

  const Network& network_;
  Folding folding_;
  std::unordered_map<ValueIndex, Use> uses_;
  GraphBuilder builder_;
  GraphTraits traits_;
  OpId next_id_ = 0;
};

}  // namespace

Graph to_graph(const Network& network) {
  // A model of constants alone would leave nothing to plan.
  for (const Folding folding : {Folding::kConstants, Folding::kNothing}) {
    GraphMaker maker(network, folding);
    for (ValueIndex value = 0; value < std::ssize(network.values); ++value) {
      if (network.values[value].origin == Value::Origin::kInput) maker.hold(value);
    }
    if (Graph graph = std::move(maker).run(network.steps, network.outputs); graph.size() > 0) return graph;
  }
  throw Invalid("the model computes nothing");
}

InnerCost measure(const Network& network, std::size_t first, std::span<const ValueIndex> outputs) {
  const Graph graph =
      GraphMaker(network, Folding::kShapes).run(std::span(network.steps).subspan(first), outputs);
  InnerCost cost{.peak = graph.size() == 0 ? 0 : file_order_peak(graph, MemoryRule::kAdditive)};
  for (OpIndex op = 0; op < graph.size(); ++op) cost.time += static_cast<double>(graph.time_cost(op));
  for (ResultIndex result = 0; result < graph.result_count(); ++result)
    cost.bytes += static_cast<double>(graph.result_bytes(result));
  for (const Step& step : std::span(network.steps).subspan(first)) cost.bytes += step.inner.bytes;
  return cost;
}

}  // namespace remat::onnx
