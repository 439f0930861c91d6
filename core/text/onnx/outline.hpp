#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "text/onnx/limits.hpp"

namespace remat::onnx {

/// Tells whether a file starts as a model does: with its IR version, and then another field. No text starts
/// so, and nor does a safetensors file, whose first byte may be the same.
constexpr bool starts_model(std::string_view start) {
  return start.size() > 2 && start[0] == '\x08' && static_cast<unsigned char>(start[2]) >= 0x12;
}

/// Returns `size` bytes of a file from `offset`, or fewer if it ends. They last until the next call.
using ReadAt = std::function<std::string_view(std::uint64_t offset, std::size_t size)>;

/// The same model without the data of its large tensors, which is never read. Throws Invalid.
[[nodiscard]] std::string outline(std::uint64_t file_size, const ReadAt& read, const Limits& limits = {});

}  // namespace remat::onnx
