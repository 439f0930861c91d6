// A node with subgraphs is one operator. What its larger branch or one iteration needs is its scratch memory.
#include <algorithm>
#include <limits>
#include <utility>

#include "text/onnx/inference.hpp"

namespace remat::onnx {
namespace {

using Tensors = std::vector<Tensor>;

Bytes bytes_of(std::span<const Tensor> tensors) {
  Bytes total = 0;
  for (const Tensor& tensor : tensors) total = plus(total, tensor.bytes());
  return total;
}

/// Returns the value of a constant with one element. One that stems from a largest size is not certain.
std::optional<double> certain_value(const Tensor& tensor) {
  return tensor.values && tensor.values->size() == 1 && !tensor.at_most
             ? std::optional(tensor.values->front())
             : std::nullopt;
}

Tensor scalar(Type type, std::optional<double> value) {
  return {type, {}, value ? std::optional(std::vector{*value}) : std::nullopt};
}

Tensor without_values(Tensor tensor) {
  tensor.values.reset();
  return tensor;
}

/// Returns the inputs from `first` on, none of which may be left out.
Tensors inputs_from(const Site& site, std::size_t first) {
  Tensors tensors;
  for (std::size_t i = first; i < site.inputs.size(); ++i) {
    if (site.inputs[i] == nullptr) site.fail("it lacks its input " + std::to_string(i + 1));
    tensors.push_back(*site.inputs[i]);
  }
  return tensors;
}

/// Adds iterations that are each given `held` bytes of their own.
void add_iterations(BodyRun& total, const BodyRun& each, double count, Bytes held) {
  total.cost.peak = std::max(total.cost.peak, plus(each.cost.peak, held));
  total.cost.time += count * each.cost.time;
  total.cost.bytes += count * each.cost.bytes;
  total.caveats.add(each.caveats);
}

/// The first `made_inside` outputs are the subgraph's own, which its peak has counted.
void finish(Inference& inference, Site& site, BodyRun run, std::size_t made_inside) {
  site.operation.inner = run.cost;
  site.operation.inner.peak =
      std::max<Bytes>(run.cost.peak - bytes_of(std::span(run.outputs).first(made_inside)), 0);
  inference.caveats().add(run.caveats);
  inference.capture(site);
  inference.add_operation(site, std::move(run.outputs));
}

/// Makes `run` cover `other` too.
void take_larger(BodyRun& run, const BodyRun& other) {
  run.cost = {std::max(run.cost.peak, other.cost.peak), std::max(run.cost.time, other.cost.time),
              std::max(run.cost.bytes, other.cost.bytes)};
  run.caveats.add(other.caveats);
  run.outputs.resize(std::min(run.outputs.size(), other.outputs.size()));
  for (std::size_t i = 0; i < run.outputs.size(); ++i) {
    Tensor& output = run.outputs[i];
    const Tensor& rival = other.outputs[i];
    const bool at_most = output.dims != rival.dims || output.at_most || rival.at_most;
    const bool follows_dims = output.follows_dims || rival.follows_dims;
    const bool is_same = output.values == rival.values;
    if (rival.elements() > output.elements()) output = rival;
    if (!is_same) output.values.reset();
    output.at_most = at_most;
    output.follows_dims = follows_dims;
    run.caveats.upper_bound = run.caveats.upper_bound || at_most;
  }
}

void infer_if(Inference& inference, Site& site) {
  if (site.inputs.empty()) site.fail("it lacks its condition");
  if (const std::optional<double> condition = certain_value(inputs_from(site, 0)[0]))
    return inference.inline_body(site.body(*condition != 0 ? "then_branch" : "else_branch"),
                                 site.inner_frame(), site);
  std::optional<BodyRun> larger;
  bool one_cannot_run = false;
  for (const char* branch : {"then_branch", "else_branch"}) {
    try {
      BodyRun run = inference.run_apart(site.body(branch), {}, site);
      if (larger) take_larger(run, *larger);
      larger = std::move(run);
    } catch (const Contradiction&) {
      // A branch that is meant for other shapes is never taken with these.
      if (std::exchange(one_cannot_run, true)) throw;
    }
  }
  const std::size_t outputs = larger->outputs.size();
  finish(inference, site, *std::move(larger), outputs);
}

class Loop {
 public:
  Loop(Inference& inference, Site& site)
      : inference_(inference),
        site_(site),
        body_(site.body("body")),
        start_(inputs_from(site, kLeading)),
        count_name_(site.operation.name + ".trips") {
    if (site.inputs.size() < kLeading || body_.outputs.size() <= start_.size())
      site.fail("it has too few inputs or its body too few outputs");
    const Tensor* count = site.inputs[0];
    // Exporters write a while loop as one with the largest count there is.
    if (count != nullptr && count->values && count->values->size() == 1 &&
        count->values->front() < std::numeric_limits<std::int32_t>::max())
      most_ = std::max<std::int64_t>(saturated(count->values->front()), 0);
    has_condition_ = site.inputs[1] != nullptr || !most_;
    if (inference.dims().is_given(count_name_)) {
      most_ = inference.dims().ask(count_name_);
      has_condition_ = false;
    }
  }

  void infer() {
    Tensors unknown;
    for (const Tensor& carried : start_) unknown.push_back(without_values(carried));
    std::optional<BodyRun> any;
    try {
      any = iterate(std::nullopt, unknown);
    } catch (const TooLarge&) {
      throw;
    } catch (const Invalid&) {
      // Its shapes may depend on the number of the iteration.
      if (!unroll(false)) throw;
      return;
    }
    const auto has_shape = [](const Tensor& a, const Tensor& b) {
      return a.dims == b.dims && a.items == b.items;
    };
    const bool is_steady =
        std::ranges::equal(start_, std::span(any->outputs).subspan(1, start_.size()), has_shape);
    const bool never_ends_early =
        !has_condition_ || (first_condition() == 1 && certain_value(any->outputs[0]) == 1);
    const bool gains =
        !never_ends_early || any->caveats.upper_bound || !any->caveats.stated.empty() ||
        std::ranges::any_of(start_, [](const Tensor& carried) { return carried.values.has_value(); });
    if ((most_ || !never_ends_early) && (!is_steady || gains) && unroll(is_steady)) return;
    if (!is_steady) ask_for_count();
    repeat(*any, never_ends_early);
  }

 private:
  /// The count and the condition come before what is carried from one iteration to the next.
  static constexpr std::size_t kLeading = 2;

  [[nodiscard]] std::optional<double> first_condition() const {
    return site_.inputs[1] == nullptr ? 1 : certain_value(*site_.inputs[1]);
  }

  BodyRun iterate(std::optional<double> number, const Tensors& carried) {
    Tensors inputs{scalar(Type::kInt64, number), scalar(Type::kBool, 1)};
    inputs.insert(inputs.end(), carried.begin(), carried.end());
    return inference_.run_apart(body_, std::move(inputs), site_);
  }

  [[noreturn]] void ask_for_count() {
    inference_.dims().ask(count_name_);
    site_.fail("its sizes depend on how many times it runs; give that: " +
               inference_.dims().request({&count_name_, 1}));
  }

  /// `last` is the last iteration's outputs.
  void give(BodyRun total, const Tensors& last, std::int64_t count, bool at_most) {
    for (std::size_t i = 1 + start_.size(); i < body_.outputs.size(); ++i) {
      Tensor stacked = without_values(last.empty() ? Tensor{body_.outputs[i].type} : last[i]);
      check_dims(stacked.dims = joined({count}, stacked.dims));
      total.outputs.push_back(std::move(stacked));
    }
    for (Tensor& output : total.outputs) {
      if (at_most) output = without_values(output);
      output.at_most = output.at_most || at_most;
    }
    total.caveats.upper_bound = total.caveats.upper_bound || at_most;
    finish(inference_, site_, std::move(total), start_.size());
  }

  /// Follows the iterations one by one. Returns false if it cannot tell when they end or, where there is
  /// another way, if they are too many.
  bool unroll(bool is_optional) {
    const auto nodes = static_cast<double>(body_.nodes.size() + 1);
    if (is_optional && !inference_.can_spare(nodes * static_cast<double>(most_.value_or(1)))) return false;
    BodyRun total{.outputs = start_};
    Tensors last;
    std::optional<double> goes_on = has_condition_ ? first_condition() : 1;
    bool at_most = false;
    std::int64_t count = 0;
    for (; count != most_ && goes_on != 0; ++count) {
      if (is_optional ? !goes_on || !inference_.can_spare(nodes) : !goes_on && !most_) return false;
      at_most = at_most || !goes_on;
      BodyRun run = iterate(static_cast<double>(count), total.outputs);
      add_iterations(total, run, 1, count == 0 ? 0 : bytes_of(total.outputs));
      last = std::move(run.outputs);
      std::copy_n(last.begin() + 1, start_.size(), total.outputs.begin());
      if (has_condition_) goes_on = certain_value(last[0]);
    }
    if (count == 0 && is_optional) return false;
    give(std::move(total), last, count, at_most);
    return true;
  }

  /// Call this only for iterations that all have the same shapes.
  void repeat(const BodyRun& each, bool never_ends_early) {
    const bool stacks = site_.node.outputs.size() > start_.size();
    if (!most_ && stacks) {
      const StatedShapes stated = stated_shapes(site_, Type::kUndefined, inference_.dims());
      if (!stated.lack.empty() || stated.outputs.back().dims.empty()) ask_for_count();
      most_ = stated.outputs.back().dims[0];
      never_ends_early = true;
      inference_.caveats().stated.insert(site_.operation.name);
    }
    BodyRun total;
    if (!most_) {
      inference_.dims().ask(count_name_);
      total.caveats.uncounted.insert(count_name_);
    }
    for (std::size_t i = 1; i <= start_.size(); ++i) total.outputs.push_back(without_values(each.outputs[i]));
    add_iterations(total, each, static_cast<double>(most_.value_or(1)), most_ == 1 ? 0 : bytes_of(start_));
    give(std::move(total), each.outputs, most_.value_or(1), stacks && !never_ends_early);
  }

  Inference& inference_;
  Site& site_;
  const Body& body_;
  Tensors start_;
  std::string count_name_;
  /// There can be no more iterations than this, if a limit is known.
  std::optional<std::int64_t> most_;
  /// If true, a condition can end it sooner.
  bool has_condition_ = false;
};

void infer_scan(Inference& inference, Site& site) {
  constexpr int kFirstWithoutBatch = 9;
  const Call call = inference.call_of(site);
  // Opset 8 starts with the sequences' lengths, and gives every tensor a batch axis.
  const std::size_t batch_axes = call.opset() < kFirstWithoutBatch ? 1 : 0;
  Tensors inputs = inputs_from(site, batch_axes);
  const std::int64_t scanned = call.integer("num_scan_inputs", 0);
  if (scanned < 1 || scanned > std::ssize(inputs)) site.fail("num_scan_inputs does not fit its inputs");
  const std::size_t states = inputs.size() - static_cast<std::size_t>(scanned);
  const auto axis_in = [&](const char* name, std::size_t position, std::size_t rank) {
    const Dims axes = call.list(name);
    return axis_of(position < axes.size() ? axes[position] : 0, rank);
  };
  const Dims batch = part(inputs.back().dims, 0, batch_axes);
  std::int64_t length = 0;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    inputs[i].values.reset();
    Dims& dims = inputs[i].dims = part(inputs[i].dims, batch_axes);
    if (i < states) continue;
    const std::size_t axis = axis_in("scan_input_axes", i - states, dims.size());
    length = dims[axis];
    dims.erase(dims.begin() + axis);
  }
  const BodyRun each = inference.run_apart(site.body("body"), inputs, site);
  if (each.outputs.size() < states) site.fail("its body has too few outputs");
  BodyRun total{.outputs = each.outputs};
  add_iterations(total, each, static_cast<double>(times(length, product(batch))), bytes_of(inputs));
  for (std::size_t i = 0; i < total.outputs.size(); ++i) {
    total.outputs[i].values.reset();
    Dims& dims = total.outputs[i].dims;
    if (i >= states)
      dims.insert(dims.begin() + axis_in("scan_output_axes", i - states, dims.size() + 1), length);
    check_dims(dims = joined(batch, dims));
  }
  finish(inference, site, std::move(total), batch.empty() ? states : 0);
}

void infer_sequence_map(Inference& inference, Site& site) {
  const Tensors inputs = inputs_from(site, 0);
  if (inputs.empty() || !inputs[0].items) site.fail("its input is not a sequence");
  const Body& body = site.body("body");
  BodyRun total;
  for (const Declaration& output : body.outputs) total.outputs.push_back(sequence_of({}, output.type));
  std::vector<std::vector<Dims>> items(body.outputs.size());
  for (std::size_t item = 0; item < inputs[0].items->size(); ++item) {
    Tensors given;
    for (const Tensor& input : inputs) {
      if (input.items && item >= input.items->size()) site.fail("its sequences differ in length");
      given.push_back(input.items ? Tensor{input.type, (*input.items)[item]} : input);
    }
    const BodyRun run = inference.run_apart(body, std::move(given), site);
    add_iterations(total, run, 1, 0);
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i].push_back(run.outputs[i].dims);
      total.outputs[i].type = run.outputs[i].type;
    }
  }
  for (std::size_t i = 0; i < items.size(); ++i)
    total.outputs[i] = sequence_of(std::move(items[i]), total.outputs[i].type);
  finish(inference, site, std::move(total), 0);
}

}  // namespace

bool infer_control_flow(Inference& inference, Site& site) {
  const std::string_view type = site.node.domain.empty() ? site.node.type : "";
  if (type == "If") {
    infer_if(inference, site);
  } else if (type == "Loop") {
    Loop(inference, site).infer();
  } else if (type == "Scan") {
    infer_scan(inference, site);
  } else if (type == "SequenceMap") {
    infer_sequence_map(inference, site);
  } else {
    return false;
  }
  return true;
}

}  // namespace remat::onnx
