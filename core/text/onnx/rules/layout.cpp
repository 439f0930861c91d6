// Operators that arrange all of their inputs' elements anew.
#include <algorithm>
#include <numeric>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

void give_view(Call& call, Dims dims) {
  const Tensor& view = call.give(std::move(dims));
  if (view.elements() != call.in(0).elements())
    throw Invalid("the shape " + dims_text(call.dims(0)) + " cannot become " + dims_text(view.dims));
  call.keep_values();
}

void identity(Call& call) {
  if (call.type() == "Optional" && !call.has(0)) return static_cast<void>(call.give({0}, Type::kUint8));
  give_view(call, call.dims(0));
  call.outputs[0].items = call.in(0).items;
}

void dropout(Call& call) {
  constexpr int kFirstWithBooleanMask = 10;
  identity(call);
  call.give(call.dims(0), call.opset() < kFirstWithBooleanMask ? call.in(0).type : Type::kBool);
}

void reshape(Call& call) {
  Dims dims = call.integers(1);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 0 && call.integer("allowzero", 0) == 0) dims[axis] = call.dims(0).at(axis);
  }
  if (const auto open = std::ranges::find(dims, -1); open != dims.end()) {
    *open = 1;
    *open = call.in(0).elements() / std::max<std::int64_t>(product(dims), 1);
  }
  give_view(call, dims);
}

void flatten(Call& call) {
  const Dims& dims = call.dims(0);
  const std::int64_t written = call.integer("axis", 1);
  const std::size_t axis = axis_of(written, dims.size() + (written < 0 ? 0 : 1));
  give_view(call, {product(part(dims, 0, axis)), product(part(dims, axis))});
}

void squeeze(Call& call) {
  constexpr std::int64_t kGone = -1;
  Dims dims = call.dims(0);
  const Dims axes = call.operand("axes", 1).value_or(Dims{});
  for (const std::int64_t axis : axes) dims[axis_of(axis, dims.size())] = kGone;
  std::erase(dims, axes.empty() ? 1 : kGone);
  give_view(call, dims);
}

void unsqueeze(Call& call) {
  constexpr std::int64_t kOld = -1;
  const Dims axes = call.operand("axes", 1).value_or(Dims{});
  Dims dims(call.dims(0).size() + axes.size(), kOld);
  for (const std::int64_t axis : axes) dims[axis_of(axis, dims.size())] = 1;
  std::size_t next = 0;
  for (std::int64_t& dim : dims) {
    if (dim == kOld) dim = call.dims(0).at(next++);
  }
  give_view(call, dims);
}

void transpose(Call& call) {
  const Dims& input = call.dims(0);
  Dims reversed(input.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  const Dims order = call.list("perm", reversed);
  require(order.size() == input.size() && std::ranges::is_permutation(order, reversed),
          "perm does not list its input's axes");
  Dims dims;
  for (const std::int64_t axis : order) dims.push_back(input[axis]);
  call.give(dims);
  call.fold([&](const Dims& index) {
    Dims source(index.size());
    for (std::size_t axis = 0; axis < index.size(); ++axis) source[order[axis]] = index[axis];
    return element_at(call.in(0), source);
  });
}

Dims concatenated(const std::vector<Dims>& parts, std::int64_t written_axis) {
  // Runtimes let an empty part have any shape.
  const auto filled = std::ranges::find_if(parts, [](const Dims& dims) { return product(dims) > 0; });
  Dims result = filled == parts.end() ? parts.at(0) : *filled;
  const std::size_t axis = axis_of(written_axis, result.size());
  std::int64_t total = 0;
  for (const Dims& dims : parts) {
    if (dims.size() == result.size()) result[axis] = dims[axis];
    if (dims == result) {
      total = plus(total, dims[axis]);
    } else if (product(dims) > 0) {
      throw Invalid("the shapes " + dims_text(result) + " and " + dims_text(dims) + " cannot be joined");
    }
  }
  result[axis] = total;
  return result;
}

std::vector<Dims> input_dims(const Call& call) {
  std::vector<Dims> parts;
  parts.reserve(call.input_count());
  for (std::size_t i = 0; i < call.input_count(); ++i) parts.push_back(call.dims(i));
  return parts;
}

void concat(Call& call) {
  const std::size_t rank = call.give(concatenated(input_dims(call), call.integer("axis"))).dims.size();
  const std::size_t axis = axis_of(call.integer("axis"), rank);
  call.fold([&](Dims index) {
    for (std::size_t i = 0;; ++i) {
      if (call.in(i).elements() == 0) continue;
      if (index[axis] < call.dims(i)[axis]) return element_at(call.in(i), index);
      index[axis] -= call.dims(i)[axis];
    }
  });
}

void check_parts(const Dims& sizes, std::int64_t whole) {
  require(std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}, plus) == whole,
          "its parts do not add up to its input");
}

void split(Call& call) {
  Dims dims = call.dims(0);
  const std::size_t axis = axis_of(call.integer("axis", 0), dims.size());
  Dims sizes = call.operand("split", 1).value_or(Dims{});
  if (sizes.empty()) {
    const auto count = static_cast<std::int64_t>(call.output_count());
    sizes.assign(count, divided_up(dims[axis], count));
    sizes.back() = dims[axis] - times(sizes[0], count - 1);
  }
  check_parts(sizes, dims[axis]);
  require(sizes.size() == call.output_count(), "it has not as many outputs as parts");
  std::int64_t offset = 0;
  for (const std::int64_t size : sizes) {
    dims[axis] = size;
    call.give(dims);
    call.fold([&](Dims index) {
      index[axis] += offset;
      return element_at(call.in(0), index);
    });
    offset += size;
  }
}

void expand(Call& call) {
  call.give(broadcast(call.dims(0), call.integers(1)));
  call.fold([&](const Dims& index) { return element_at(call.in(0), index); });
}

void tile(Call& call) {
  Dims dims = call.dims(0);
  const Dims repeats = call.integers(1);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = times(dims[axis], repeats.at(axis));
  call.give(dims);
  call.fold([&](Dims index) {
    for (std::size_t axis = 0; axis < index.size(); ++axis) index[axis] %= call.dims(0)[axis];
    return element_at(call.in(0), index);
  });
}

void pad(Call& call) {
  Dims dims = call.dims(0);
  const Dims pads = call.operand("pads", 1).value_or(Dims{});
  Dims axes(dims.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (call.has(3)) axes = call.integers(3);
  require(pads.size() == 2 * axes.size(), "it needs two pads for each axis");
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::int64_t& dim = dims[axis_of(axes[i], dims.size())];
    dim = plus(dim, pads[i] + pads[i + axes.size()]);
  }
  call.give(dims);
}

void center_crop_pad(Call& call) {
  Dims dims = call.dims(0);
  const Dims sizes = call.integers(1);
  const Dims axes = call.list("axes");
  for (std::size_t i = 0; i < sizes.size(); ++i)
    dims[axis_of(axes.empty() ? static_cast<std::int64_t>(i) : axes.at(i), dims.size())] = sizes[i];
  call.give(dims);
}

void depth_to_space(Call& call) {
  const Dims& x = call.dims(0);
  const std::int64_t block = call.integer("blocksize");
  call.give(
      {x.at(0), exactly_divided(x.at(1), times(block, block)), times(x.at(2), block), times(x.at(3), block)});
}

void space_to_depth(Call& call) {
  const Dims& x = call.dims(0);
  const std::int64_t block = call.integer("blocksize");
  call.give({x.at(0), times(x.at(1), times(block, block)), exactly_divided(x.at(2), block),
             exactly_divided(x.at(3), block)});
}

constexpr std::int64_t kMaxItems = 1 << 16;

void give_sequence(Call& call, std::vector<Dims> items, Type type) {
  call.outputs.push_back(sequence_of(std::move(items), type));
}

const std::vector<Dims>& items_of(const Call& call) {
  require(call.in(0).items.has_value(), "its input is not a sequence");
  return *call.in(0).items;
}

void split_to_sequence(Call& call) {
  const Dims& input = call.dims(0);
  const std::size_t axis = axis_of(call.integer("axis", 0), input.size());
  Dims sizes = call.has(1) ? call.integers(1) : Dims{1};
  if (!call.has(1) || call.dims(1).empty()) {
    const std::int64_t size = sizes[0];
    check_limit(std::min(divided_up(input[axis], size), kMaxItems + 1), kMaxItems, "tensors in a sequence");
    sizes.assign(input[axis] / size, size);
    if (input[axis] % size != 0) sizes.push_back(input[axis] % size);
  }
  check_parts(sizes, input[axis]);
  const bool keeps_axis = call.has(1) || call.integer("keepdims", 1) != 0;
  std::vector<Dims> items;
  for (const std::int64_t size : sizes)
    items.push_back(
        joined(joined(part(input, 0, axis), Dims(keeps_axis ? 1 : 0, size)), part(input, axis + 1)));
  give_sequence(call, std::move(items), call.in(0).type);
}

void sequence_empty(Call& call) {
  give_sequence(call, {}, call.type_in("dtype", Type::kFloat));
}

void sequence_construct(Call& call) {
  give_sequence(call, input_dims(call), call.in(0).type);
}

void sequence_insert(Call& call) {
  std::vector<Dims> items = items_of(call);
  const std::int64_t written = call.has(2) ? call.integers(2).at(0) : std::ssize(items);
  const std::size_t position = axis_of(written, items.size() + (written < 0 ? 0 : 1));
  items.insert(items.begin() + position, call.dims(1));
  give_sequence(call, std::move(items), call.in(1).type);
}

void sequence_erase(Call& call) {
  std::vector<Dims> items = items_of(call);
  items.erase(items.begin() + axis_of(call.has(1) ? call.integers(1).at(0) : -1, items.size()));
  give_sequence(call, std::move(items), call.in(0).type);
}

void sequence_at(Call& call) {
  const std::vector<Dims>& items = items_of(call);
  // Among equal tensors, the position does not matter.
  const bool are_equal = !items.empty() && std::ranges::count(items, items[0]) == std::ssize(items);
  call.give(items[are_equal ? 0 : axis_of(call.integers(1).at(0), items.size())]);
}

void concat_from_sequence(Call& call) {
  std::vector<Dims> items = items_of(call);
  const std::int64_t axis = call.integer("axis");
  if (call.integer("new_axis", 0) != 0) {
    for (Dims& item : items) item.insert(item.begin() + axis_of(axis, item.size() + 1), 1);
  }
  call.give(concatenated(items, axis));
}

constexpr Rule kLayoutRules[] = {
    {"Identity Optional OptionalGetElement", Kind::kView, identity, "="},
    {"Dropout", Kind::kView, dropout, "m"},
    {"Reshape", Kind::kView, reshape, "="},
    {"Flatten", Kind::kView, flatten, "="},
    {"Squeeze", Kind::kView, squeeze, "="},
    {"Unsqueeze", Kind::kView, unsqueeze, "="},
    {"Transpose", Kind::kKernel, transpose, ""},
    {"Concat", Kind::kKernel, concat, "*"},
    {"Split", Kind::kKernel, split, ""},
    {"Expand", Kind::kKernel, expand, "="},
    {"Tile", Kind::kKernel, tile, "="},
    {"Pad", Kind::kKernel, pad, ""},
    {"CenterCropPad", Kind::kKernel, center_crop_pad, ""},
    {"DepthToSpace", Kind::kKernel, depth_to_space, ""},
    {"SpaceToDepth", Kind::kKernel, space_to_depth, ""},
    {"ReverseSequence Trilu", Kind::kKernel, like_first, ""},
    {"SplitToSequence", Kind::kKernel, split_to_sequence, ""},
    {"SequenceEmpty", Kind::kKernel, sequence_empty, "-"},
    {"SequenceConstruct", Kind::kKernel, sequence_construct, "*"},
    {"SequenceInsert", Kind::kKernel, sequence_insert, ","},
    {"SequenceErase", Kind::kKernel, sequence_erase, ""},
    {"SequenceAt", Kind::kSelection, sequence_at, ""},
    {"ConcatFromSequence", Kind::kKernel, concat_from_sequence, ""},
};

}  // namespace

std::span<const Rule> layout_rules() {
  return kLayoutRules;
}

}  // namespace remat::onnx
