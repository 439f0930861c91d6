// Operators over the spatial axes of a tensor shaped [batch, channels, ...].
#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/onnx/rules.hpp"

namespace remat::onnx {
namespace {

/// Reads a sliding window from the attributes that convolutions and pools share.
class Window {
 public:
  Window(const Call& call, Dims kernel)
      : kernel_(std::move(kernel)),
        strides_(call.list("strides", Dims(kernel_.size(), 1))),
        dilations_(call.list("dilations", Dims(kernel_.size(), 1))),
        pads_(call.list("pads", Dims(2 * kernel_.size(), 0))),
        same_(call.text("auto_pad").starts_with("SAME")),
        round_up_(call.integer("ceil_mode", 0) != 0) {
    if (call.text("auto_pad") == "VALID") pads_.assign(2 * kernel_.size(), 0);
  }

  /// Returns how many times it fits along each axis.
  [[nodiscard]] Dims positions(Dims sizes) const {
    require(sizes.size() == kernel_.size(), "its kernel has not as many axes as its input");
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) sizes[axis] = positions(axis, sizes[axis]);
    return sizes;
  }

  /// The inverse: the sizes in which it has so many positions.
  [[nodiscard]] Dims extent(Dims positions, const Dims& extra) const {
    for (std::size_t axis = 0; axis < positions.size(); ++axis) {
      const std::int64_t stride = strides_.at(axis);
      const std::int64_t whole =
          times(positions[axis] - 1, stride) + span(axis) + (extra.empty() ? 0 : extra.at(axis));
      // SAME only takes padding away, so a kernel smaller than its stride falls short.
      positions[axis] = same_ ? std::min(whole, times(positions[axis], stride)) : whole - padding(axis);
    }
    return positions;
  }

 private:
  [[nodiscard]] std::int64_t span(std::size_t axis) const {
    return times(kernel_.at(axis) - 1, dilations_.at(axis)) + 1;
  }
  [[nodiscard]] std::int64_t padding(std::size_t axis) const {
    return pads_.at(axis) + pads_.at(axis + kernel_.size());
  }

  [[nodiscard]] std::int64_t positions(std::size_t axis, std::int64_t size) const {
    const std::int64_t stride = strides_.at(axis);
    require(stride > 0, "a stride is not positive");
    if (same_) return divided_up(size, stride);
    const std::int64_t room = size + padding(axis) - span(axis);
    require(room > -stride, "its window is larger than its input");
    if (!round_up_) return (room / stride) + 1;
    // The last window must start before the padding at the end.
    const std::int64_t steps = divided_up(room, stride);
    return steps * stride < size + pads_[axis] ? steps + 1 : steps;
  }

  Dims kernel_;
  Dims strides_;
  Dims dilations_;
  Dims pads_;
  bool same_;
  bool round_up_;
};

/// ONNX Runtime's own operators may have the channels as their last axis.
bool has_channels_last(const Call& call) {
  return call.type().starts_with("Nhwc") || call.integer("channels_last", 0) != 0;
}

/// Returns the shape as [batch, channels, ...].
Dims channels_first(const Call& call, Dims dims) {
  require(dims.size() >= 2, "an input has too few dimensions");
  if (has_channels_last(call)) std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  return dims;
}

/// Undoes channels_first.
Dims in_own_layout(const Call& call, Dims dims) {
  if (has_channels_last(call)) std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  return dims;
}

void give_convolved(Call& call, const Dims& weights, Type type) {
  const Dims x = channels_first(call, call.dims(0));
  if (x[1] != times(weights.at(1), call.integer("group", 1)))
    throw Invalid("the weights " + dims_text(weights) + " do not fit the channels of " + dims_text(x));
  call.give(
      in_own_layout(call, joined({x[0], weights[0]}, Window(call, part(weights, 2)).positions(part(x, 2)))),
      type);
  call.count_multiply_adds(product(part(weights, 1)));
}

void integer_convolution(Call& call) {
  give_convolved(call, call.dims(1), Type::kInt32);
}

void quantized_convolution(Call& call) {
  give_convolved(call, call.dims(3), call.in(7).type);
}

void transposed_convolution(Call& call) {
  const Dims& weights = call.dims(1);
  const Dims sizes = part(call.dims(0), 2);
  const Dims stated = call.list("output_shape");
  call.give(joined({call.dims(0)[0], times(weights.at(1), call.integer("group", 1))},
                   stated.empty() ? Window(call, part(weights, 2)).extent(sizes, call.list("output_padding"))
                                  : part(stated, stated.size() - sizes.size())));
  call.flops =
      2 * static_cast<double>(call.in(0).elements()) * static_cast<double>(product(part(weights, 1)));
}

void unpool(Call& call) {
  const Dims& x = call.dims(0);
  call.give(call.has(2)
                ? call.integers(2)
                : joined(part(x, 0, 2), Window(call, call.list("kernel_shape")).extent(part(x, 2), {})));
}

/// Scales in single precision, because runtimes do.
float scaled(std::int64_t size, double scale) {
  constexpr double kMaxScale = 1e18;
  require(scale > 0 && scale < kMaxScale, "a scale is out of range");
  return static_cast<float>(size) * static_cast<float>(scale);
}

void resize_to_sizes(const Call& call, const std::vector<std::int64_t*>& dims) {
  const Dims sizes = call.integers(3);
  const std::string_view policy = call.text("keep_aspect_ratio_policy");
  require(sizes.size() == dims.size(), "it needs one size for each axis");
  std::vector<double> ratios;
  ratios.reserve(dims.size());
  for (std::size_t i = 0; i < dims.size(); ++i)
    ratios.push_back(static_cast<double>(sizes[i]) /
                     static_cast<double>(std::max<std::int64_t>(*dims[i], 1)));
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (!policy.starts_with("not_")) {
      *dims[i] = sizes[i];
      continue;
    }
    const double ratio = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
    *dims[i] = saturated(scaled(*dims[i], ratio) + 0.5);
  }
}

void resize(Call& call) {
  Dims result = call.dims(0);
  Dims all(result.size());
  std::iota(all.begin(), all.end(), 0);
  const Dims axes = call.list("axes", all);
  require(axes.size() <= all.size(), "it lists too many axes");
  std::vector<std::int64_t*> dims;
  for (const std::int64_t axis : axes) dims.push_back(&result[axis_of(axis, result.size())]);
  if (call.has(3) && call.in(3).elements() > 0) {
    resize_to_sizes(call, dims);
  } else {
    // The scales are an attribute up to opset 8, then the second input, and from opset 11 the third.
    const Attribute* stated = call.attribute("scales");
    const std::vector<double>& scales = stated != nullptr ? stated->reals : call.values(call.has(2) ? 2 : 1);
    for (std::size_t i = 0; i < dims.size(); ++i) *dims[i] = saturated(scaled(*dims[i], scales.at(i)));
  }
  call.give(result);
}

void grid_sample(Call& call) {
  call.give(joined(part(call.dims(0), 0, 2), part(call.dims(1), 1, call.dims(1).size() - 1)));
}

void affine_grid(Call& call) {
  const Dims size = call.integers(1);
  call.give(joined(joined({size.at(0)}, part(size, 2)), {std::ssize(size) - 2}));
}

void roi_align(Call& call) {
  call.give({call.dims(1).at(0), call.dims(0).at(1), call.integer("output_height", 1),
             call.integer("output_width", 1)});
}

void roi_pool(Call& call) {
  call.give(joined({call.dims(1).at(0), call.dims(0).at(1)}, call.list("pooled_shape")));
}

void columns_to_image(Call& call) {
  const Dims& x = call.dims(0);
  call.give(joined({x.at(0), exactly_divided(x.at(1), product(call.integers(2)))}, call.integers(1)));
}

constexpr Rule kSpatialRules[] = {
    {"Conv", Kind::kKernel, convolution, "1,w0,w"},
    {"DeformConv", Kind::kKernel, convolution, "12,w02,012,w,012"},
    {"ConvInteger", Kind::kKernel, integer_convolution, "-"},
    {"QLinearConv", Kind::kKernel, quantized_convolution, "-"},
    {"ConvTranspose", Kind::kKernel, transposed_convolution, "1,w0,w"},
    {"MaxPool", Kind::kKernel, pool, "0i"},
    {"AveragePool", Kind::kKernel, pool, "0"},
    {"LpPool", Kind::kKernel, pool, "0y"},
    {"GlobalAveragePool", Kind::kKernel, global_pool, ""},
    {"GlobalMaxPool GlobalLpPool", Kind::kKernel, global_pool, "0y"},
    {"MaxUnpool", Kind::kKernel, unpool, "1"},
    {"Resize Upsample", Kind::kKernel, resize, ""},
    {"GridSample", Kind::kKernel, grid_sample, "01,01"},
    {"AffineGrid", Kind::kKernel, affine_grid, ""},
    {"RoiAlign", Kind::kKernel, roi_align, "12"},
    {"MaxRoiPool", Kind::kKernel, roi_pool, "01"},
    {"Col2Im", Kind::kKernel, columns_to_image, ""},
};

}  // namespace

void convolution(Call& call) {
  give_convolved(call, channels_first(call, call.dims(1)), call.in(0).type);
}

void pool(Call& call) {
  const Dims x = channels_first(call, call.dims(0));
  const Dims dims = joined(part(x, 0, 2), Window(call, call.list("kernel_shape")).positions(part(x, 2)));
  call.give(in_own_layout(call, dims));
  call.give(dims, Type::kInt64);
}

void global_pool(Call& call) {
  Dims dims = part(channels_first(call, call.dims(0)), 0, 2);
  dims.resize(call.dims(0).size(), 1);
  call.give(in_own_layout(call, dims));
}

std::span<const Rule> spatial_rules() {
  return kSpatialRules;
}

}  // namespace remat::onnx
