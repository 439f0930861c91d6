#pragma once

#include <string>

#include "text/onnx/model.hpp"

namespace remat::onnx {

/// Returns the dotted path of the modules around a node, or nothing if its exporter did not record them.
[[nodiscard]] std::string module_path(const Node& node);

}  // namespace remat::onnx
