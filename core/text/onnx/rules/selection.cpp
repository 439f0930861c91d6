// Operators that pick or replace elements by position.
#include <algorithm>
#include <numeric>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

/// Returns the position of an index that may count from the end.
std::int64_t position_in(double index, std::int64_t dim) {
  return saturated(index) + (index < 0 ? dim : 0);
}

void gather(Call& call) {
  const Dims& data = call.dims(0);
  const std::size_t axis = axis_of(call.integer("axis", 0), data.size());
  const std::size_t after = axis + call.dims(1).size();
  call.give(gathered(data, call.dims(1), axis));
  call.fold([&](const Dims& index) {
    const std::int64_t position = position_in(element_at(call.in(1), part(index, axis, after)), data[axis]);
    return element_at(call.in(0), joined(joined(part(index, 0, axis), {position}), part(index, after)));
  });
}

void gather_elements(Call& call) {
  const std::size_t axis = axis_of(call.integer("axis", 0), call.dims(0).size());
  call.give(call.dims(1));
  call.fold([&](Dims index) {
    index.at(axis) = position_in(element_at(call.in(1), index), call.dims(0)[axis]);
    return element_at(call.in(0), index);
  });
}

void gather_nd(Call& call) {
  const Dims& indices = call.dims(1);
  const Dims outer = part(indices, 0, indices.size() - 1);
  const std::int64_t indexed = call.integer("batch_dims", 0) + indices.back();
  call.give(joined(outer, part(call.dims(0), axis_of(indexed, call.dims(0).size() + 1))));
}

void slice(Call& call) {
  Dims dims = call.dims(0);
  if (call.is_data(1) || call.is_data(2) || call.is_data(3) || call.is_data(4)) {
    call.certainty = Call::Certainty::kLargestUnlessStated;
    return like_first(call);
  }
  const Dims starts = call.operand("starts", 1).value_or(Dims{});
  const Dims ends = call.operand("ends", 2).value_or(Dims{});
  Dims axes(starts.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = call.operand("axes", 3).value_or(axes);
  const Dims steps = call.operand("steps", 4).value_or(Dims(starts.size(), 1));
  Dims first(dims.size());
  Dims stride(dims.size(), 1);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const std::size_t axis = axis_of(axes.at(i), dims.size());
    const std::int64_t dim = call.dims(0)[axis];
    const std::int64_t step = steps.at(i);
    const auto within = [&](std::int64_t index, std::int64_t least) {
      return std::min(std::max(index < 0 ? index + dim : index, least), step < 0 ? dim - 1 : dim);
    };
    first[axis] = within(starts[i], 0);
    const std::int64_t distance = within(ends.at(i), step < 0 ? -1 : 0) - first[axis];
    dims[axis] = std::max<std::int64_t>(divided_up(step < 0 ? -distance : distance, std::abs(step)), 0);
    stride[axis] = step;
  }
  call.give(dims);
  call.fold([&](Dims index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis)
      index[axis] = first[axis] + (index[axis] * stride[axis]);
    return element_at(call.in(0), index);
  });
}

/// Exporters set single dimensions of a shape with these, so vectors are folded.
void scatter(Call& call) {
  const std::string_view reduction = call.text("reduction");
  call.give(call.dims(0));
  if (call.dims(0).size() != 1 || call.in(1).elements() > std::int64_t{kMaxRank}) return;
  if (!reduction.empty() && reduction != "none") return;
  call.fold([&](const Dims& index) {
    const std::vector<double>& positions = call.values(1);
    for (std::size_t i = positions.size(); i-- > 0;) {
      if (position_in(positions[i], call.dims(0)[0]) == index[0]) return call.values(2).at(i);
    }
    return element_at(call.in(0), index);
  });
}

/// PyTorch writes `arange` with it before opset 11.
void non_zero(Call& call) {
  const Dims dims = call.dims(0).empty() ? Dims{1} : call.dims(0);
  if (!call.in(0).values) {
    call.certainty = Call::Certainty::kLargest;
    call.give({std::ssize(dims), product(dims)}, Type::kInt64);
    return;
  }
  std::vector<Dims> found;
  Dims index(dims.size());
  for (const double value : call.values(0)) {
    if (value != 0) found.push_back(index);
    advance(index, dims);
  }
  call.give({std::ssize(dims), std::ssize(found)}, Type::kInt64);
  call.fold([&](const Dims& at) { return static_cast<double>(found[at[1]][at[0]]); });
}

void compress(Call& call) {
  Dims dims = call.attribute("axis") == nullptr ? Dims{call.in(0).elements()} : call.dims(0);
  std::int64_t& length = dims[axis_of(call.integer("axis", 0), dims.size())];
  const auto& chosen = call.in(1).values;
  if (!chosen) call.certainty = Call::Certainty::kLargest;
  length = std::min(length, call.in(1).elements() - (chosen ? std::ranges::count(*chosen, 0) : 0));
  call.give(dims);
}

void top_k(Call& call) {
  Dims dims = call.dims(0);
  if (call.is_data(1)) {
    call.certainty = Call::Certainty::kLargestUnlessStated;
  } else {
    dims[axis_of(call.integer("axis", -1), dims.size())] = call.operand("k", 1).value_or(Dims{}).at(0);
  }
  call.give(dims);
  call.give(dims, Type::kInt64);
}

void non_max_suppression(Call& call) {
  const Dims& scores = call.dims(1);
  std::int64_t kept = call.has(2) ? scores.at(2) : 0;
  if (call.has(2) && call.in(2).values) kept = std::clamp<std::int64_t>(call.integers(2).at(0), 0, kept);
  call.certainty = Call::Certainty::kLargest;
  call.give({times(product(part(scores, 0, 2)), kept), 3}, Type::kInt64);
}

void unique(Call& call) {
  const Dims dims = call.attribute("axis") == nullptr ? Dims{call.in(0).elements()} : call.dims(0);
  call.certainty = Call::Certainty::kLargest;
  call.give(dims);
  for (int i = 0; i < 3; ++i) call.give({dims[axis_of(call.integer("axis", 0), dims.size())]}, Type::kInt64);
}

constexpr Rule kSelectionRules[] = {
    {"Gather", Kind::kSelection, gather, "w1"},
    {"GatherElements", Kind::kSelection, gather_elements, "1"},
    {"GatherND", Kind::kSelection, gather_nd, "1"},
    {"Slice DynamicSlice", Kind::kSelection, slice, ""},
    {"Scatter ScatterElements ScatterND", Kind::kKernel, scatter, "1,-,1"},
    {"TensorScatter", Kind::kKernel, like_first, ","},
    {"NonZero", Kind::kKernel, non_zero, "-"},
    {"Compress", Kind::kSelection, compress, "1"},
    {"TopK", Kind::kKernel, top_k, "i"},
    {"NonMaxSuppression", Kind::kKernel, non_max_suppression, "-"},
    {"Unique", Kind::kKernel, unique, "-"},
};

}  // namespace

Dims gathered(const Dims& data, const Dims& indices, std::size_t axis) {
  return joined(joined(part(data, 0, axis), indices), part(data, axis + 1));
}

std::span<const Rule> selection_rules() {
  return kSelectionRules;
}

}  // namespace remat::onnx
