#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "text/onnx/tensor.hpp"

namespace remat::onnx {

/// These are the most that the ONNX reader takes; docs/onnx.md lists the same figures.
struct Limits {
  /// The model may be this large without its weights.
  std::size_t bytes = std::size_t{256} << 20U;
  /// Each of nodes and tensors, once functions and branches are inlined.
  std::size_t nodes = 1'000'000;
  /// Names, attributes, dimensions and items of sequences, likewise.
  std::size_t parts = 20'000'000;
  /// Subgraphs and functions may be nested this deep.
  std::size_t depth = 32;
  /// Constant folding computes so many elements in all, beyond those of tensors as small as a shape.
  std::size_t folded_elements = std::size_t{1} << 23U;
};

inline void check_limit(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit)
    throw TooLarge("there are more " + std::string(what) + " than the limit of " + std::to_string(limit));
}

}  // namespace remat::onnx
