#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace remat::onnx {

/// Returns the value of a dimension's name that is a formula as SymPy prints one, such as `past + seq` or
/// `floor(height/2)`. `value_of` is called for every name in it. Absent for any other text.
[[nodiscard]] std::optional<double> evaluate_formula(std::string_view formula,
                                                     const std::function<double(std::string_view)>& value_of);

}  // namespace remat::onnx
