#include "text/onnx/free_dimensions.hpp"

#include <algorithm>

#include "text/onnx/formula.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

constexpr std::size_t kMaxFree = 1000;
constexpr std::size_t kMaxNameLength = 200;

/// Returns nothing for a fixed dimension. Converters write 0 for one that they do not know.
std::string free_name(const Declaration& declaration, std::size_t axis) {
  const auto& [size, written] = (*declaration.dims)[axis];
  if (size > 0) return "";
  // Dimensions that share one of these placeholders need not be equal.
  const bool unnamed =
      written.empty() || written == "?" || written == "None" || written == "-1" || written == "0";
  return unnamed ? axis_name(declaration.name, axis) : text::printable(written, kMaxNameLength);
}

}  // namespace

std::string axis_name(std::string_view tensor, std::size_t axis) {
  return text::printable(tensor, kMaxNameLength) + '.' + std::to_string(axis);
}

void FreeDimensions::learn_names(std::span<const Declaration> inputs) {
  for (const Declaration& input : inputs) {
    for (std::size_t axis = 0; input.dims && axis < input.dims->size(); ++axis)
      input_names_.insert(free_name(input, axis));
  }
}

std::optional<std::int64_t> FreeDimensions::ask(const std::string& name) {
  if (std::ranges::find(names_, name) == names_.end()) {
    check_limit(names_.size() + 1, kMaxFree, "free dimensions");
    names_.push_back(name);
  }
  const auto found = options_.dims.find(name);
  return found == options_.dims.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::int64_t> FreeDimensions::size_of(const std::string& name,
                                                    std::vector<std::string>& missing) {
  std::vector<std::string> parts;
  const std::optional<double> value = evaluate_formula(name, [&](std::string_view part) {
    const auto found = options_.dims.find(parts.emplace_back(part));
    return found == options_.dims.end() ? 1 : static_cast<double>(found->second);
  });
  // A name such as `batch-size` only looks like a formula.
  const auto is_known = [&](const std::string& part) {
    return is_given(part) || input_names_.contains(part);
  };
  const bool follows = value && !is_given(name) && std::ranges::all_of(parts, is_known);
  if (!follows) parts = {name};
  const std::size_t missed = missing.size();
  for (const std::string& part : parts) {
    if (!ask(part)) missing.push_back(part);
  }
  if (missing.size() > missed) return std::nullopt;
  if (!follows) return ask(name);
  if (*value >= 0) return saturated(*value);
  throw Invalid("the dimension " + text::cite(name) + " is negative with the sizes given");
}

FreeDimensions::Resolved FreeDimensions::resolve(const Declaration& declaration) {
  Resolved resolved{{declaration.type}};
  auto& [tensor, missing] = resolved;
  if (!declaration.dims) {
    while (const auto size = ask(axis_name(declaration.name, tensor.dims.size())))
      tensor.dims.push_back(*size);
    if (tensor.dims.empty()) missing.push_back(axis_name(declaration.name, 0));
    tensor.follows_dims = true;
  }
  for (std::size_t axis = 0; declaration.dims && axis < declaration.dims->size(); ++axis) {
    const std::string name = free_name(declaration, axis);
    tensor.dims.push_back(name.empty() ? (*declaration.dims)[axis].size : size_of(name, missing).value_or(0));
    tensor.follows_dims = tensor.follows_dims || !name.empty();
  }
  check_dims(tensor.dims);
  return resolved;
}

bool FreeDimensions::correct(std::string_view tensor, Dims& dims) {
  bool any = false;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    const std::optional<std::int64_t> size = ask(axis_name(tensor, axis));
    dims[axis] = size.value_or(dims[axis]);
    any = any || size.has_value();
  }
  check_dims(dims);
  return any;
}

std::string FreeDimensions::request(std::span<const std::string> names) {
  const auto is_plain = [](char c) {
    return text::is_letter(c) || text::is_digit(c) || text::is_one_of(c, "_.:/-");
  };
  const bool by_flag = options_.name_of("--dim") == "--dim";
  Request& made = requests_.emplace_back();
  for (const std::string& name : names) {
    if (std::ranges::find(made.names, name) != made.names.end()) continue;
    if (!made.names.empty()) made.text += by_flag ? " " : ", ";
    made.names.push_back(name);
    const std::string setting = std::ranges::all_of(name, is_plain) ? name + "=N" : '\'' + name + "=N'";
    made.text += by_flag ? "--dim " + setting : text::cite(name);
  }
  return made.text;
}

std::vector<std::string> FreeDimensions::requested_in(std::string_view message) const {
  const auto found = std::find_if(requests_.rbegin(), requests_.rend(), [&](const Request& made) {
    return message.find(made.text) != text::kNowhere;
  });
  return found == requests_.rend() ? std::vector<std::string>() : found->names;
}

bool declares(const Body& body, const std::string& name) {
  for (const auto* declarations : {&body.inputs, &body.inner, &body.outputs}) {
    for (const Declaration& declaration : *declarations) {
      for (std::size_t axis = 0; declaration.dims && axis < declaration.dims->size(); ++axis) {
        if (!name.empty() && free_name(declaration, axis) == name) return true;
      }
    }
  }
  return std::ranges::any_of(body.nodes, [&](const Node& node) {
    return std::ranges::any_of(
        node.attributes, [&](const Attribute& part) { return part.body && declares(*part.body, name); });
  });
}

}  // namespace remat::onnx
