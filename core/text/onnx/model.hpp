#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "text/onnx/limits.hpp"
#include "text/onnx/tensor.hpp"

// The parts of onnx.proto that bear on sizes. Every view is part of the bytes that were decoded.

namespace remat::onnx {

struct Body;

struct Attribute {
  std::string_view name;
  /// Within a function: the caller's attribute that gives the value.
  std::string_view refers_to;
  std::string_view text;
  /// A single number is a list of one.
  Dims integers;
  std::vector<double> reals;
  std::unique_ptr<Tensor> tensor;
  std::unique_ptr<Body> body;
};

struct Node {
  std::string_view name;
  std::string_view type;
  /// The standard operators have an empty domain.
  std::string_view domain;
  std::string_view overload;
  /// This is what PyTorch's newer exporter says of the modules around it: `['', 'fc', 'linear']`.
  std::string_view modules;
  /// An optional one that is left out has no name.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::vector<Attribute> attributes;
};

/// Holds what the file says of a tensor's type and shape.
struct Declaration {
  struct Dimension {
    /// Negative if it is free.
    std::int64_t size = -1;
    std::string_view name;
  };

  std::string_view name;
  Type type = Type::kUndefined;
  std::optional<std::vector<Dimension>> dims;
};

struct Initializer {
  std::string_view name;
  Tensor tensor;
};

/// Holds a graph, a subgraph or a function.
struct Body {
  std::vector<Node> nodes;
  std::vector<Initializer> initializers;
  std::vector<Declaration> inputs;
  std::vector<Declaration> outputs;
  std::vector<Declaration> inner;
  /// These are the names that it or its subgraphs read from the graphs around it.
  std::vector<std::string_view> captured;
};

struct Function {
  std::string_view name;
  std::string_view domain;
  std::string_view overload;
  std::vector<Attribute> defaults;
  Body body;
};

struct Model {
  /// The standard operators follow this version of their specification.
  std::int64_t opset = 0;
  Body graph;
  std::vector<Function> functions;
};

/// Puts each node after those whose outputs it reads, and finds what is `captured`, in all subgraphs too.
/// Nodes that are in order stay so. Throws Invalid for a cycle.
void sort_nodes(Body& body);

/// Returns the model with its nodes sorted, or throws Invalid.
[[nodiscard]] Model decode_model(std::string_view bytes, const Limits& limits);

}  // namespace remat::onnx
