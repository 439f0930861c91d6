#include <algorithm>

#include "text/onnx/inference.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

/// Tools that make a model's inputs free often leave its inner shapes as they were. Fixed dimensions are
/// believed only if they agree with every input that follows a free one.
bool may_be_stale(const Dims& stated, const Site& site) {
  return !stated.empty() && std::ranges::any_of(site.inputs, [&](const Tensor* input) {
    if (input == nullptr || !input->follows_dims) return false;
    const auto is_stated = [&](std::int64_t size) { return std::ranges::count(stated, size) > 0; };
    return input->dims.empty() || input->values || input->dims[0] != stated[0] ||
           !std::ranges::all_of(input->dims, is_stated);
  });
}

}  // namespace

StatedShapes stated_shapes(const Site& site, Type type, FreeDimensions& dims) {
  StatedShapes stated;
  for (const std::string_view name : site.node.outputs) {
    Tensor& output = stated.outputs.emplace_back();
    if (name.empty()) continue;
    const auto found = site.frame.declarations.find(name);
    Declaration declaration = found == site.frame.declarations.end() ? Declaration{name} : *found->second;
    if (declaration.type == Type::kUndefined) declaration.type = type;
    const std::string no_shape = "the file states no shape for " + text::cite(name);
    if (declaration.type == Type::kUndefined) return {.lack = no_shape};
    auto [tensor, missing] = dims.resolve(declaration);
    if (!missing.empty()) {
      return {.lack = declaration.dims
                          ? "the file leaves its size free; give it: " + dims.request(missing)
                          : no_shape + "; give the size of each axis, from " + dims.request(missing) + " on"};
    }
    if (!tensor.follows_dims && may_be_stale(tensor.dims, site) && !dims.correct(name, tensor.dims)) {
      return {.lack = "the file states " + dims_text(tensor.dims) + " for " + text::cite(name) +
                      " whatever the free dimensions are, which may be left from other sizes; correct or "
                      "confirm its axes, as in " +
                      dims.request(std::vector{axis_name(name, 0)})};
    }
    output = std::move(tensor);
  }
  return stated;
}

}  // namespace remat::onnx
