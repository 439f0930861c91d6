#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Writes small ONNX models, by the field numbers of onnx.proto and without the reader's library.

namespace remat::testing::proto {

inline std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

inline std::string number(std::uint32_t tag, std::int64_t value) {
  return varint(tag << 3U) + varint(static_cast<std::uint64_t>(value));
}

/// What stands before `size` bytes of a string or a message.
inline std::string head(std::uint32_t tag, std::uint64_t size) {
  return varint((tag << 3U) | 2U) + varint(size);
}

inline std::string field(std::uint32_t tag, const std::string& bytes) {
  return head(tag, bytes.size()) + bytes;
}

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;
/// A size, or the name of a free dimension.
using Dimension = std::variant<int, const char*>;

inline constexpr int kFloat = 1;
inline constexpr int kInt64 = 7;
inline constexpr int kBool = 9;

inline std::string repeated(std::uint32_t tag, const Integers& values) {
  std::string bytes;
  for (const std::int64_t value : values) bytes += number(tag, value);
  return bytes;
}

inline std::string repeated(std::uint32_t tag, const Names& names) {
  std::string bytes;
  for (const std::string& name : names) bytes += field(tag, name);
  return bytes;
}

inline std::string declaration(const std::string& name, const std::vector<Dimension>& dims, int type) {
  std::string shape;
  for (const Dimension& dim : dims)
    shape += field(1, dim.index() == 0 ? number(1, std::get<0>(dim)) : field(2, std::get<1>(dim)));
  return field(1, name) + field(2, field(1, number(1, type) + field(2, shape)));
}

// The parts of a graph.

inline std::string input(const std::string& name, const std::vector<Dimension>& dims, int type = kFloat) {
  return field(11, declaration(name, dims, type));
}
inline std::string shapeless_input(const std::string& name) {
  return field(11, field(1, name) + field(2, field(1, number(1, kFloat))));
}
inline std::string output(const std::string& name) {
  return field(12, field(1, name));
}
inline std::string stated(const std::string& name, const std::vector<Dimension>& dims) {
  return field(13, declaration(name, dims, kFloat));
}
/// Its data is external.
inline std::string weight(const std::string& name, const Integers& dims) {
  return field(5, repeated(1, dims) + number(2, kFloat) + field(8, name) + number(14, 1));
}
inline std::string integers(const std::string& name, const Integers& values) {
  return field(5, number(1, std::ssize(values)) + number(2, kInt64) + repeated(7, values) + field(8, name));
}
/// `more` holds attributes or a domain.
inline std::string node_fields(const std::string& name, const std::string& type, const Names& inputs,
                               const Names& outputs, const std::string& more = "") {
  return repeated(1, inputs) + repeated(2, outputs) + field(3, name) + field(4, type) + more;
}
/// Its one output has its name.
inline std::string node(const std::string& name, const std::string& type, const Names& inputs,
                        const std::string& more = "") {
  return field(1, node_fields(name, type, inputs, {name}, more));
}

inline std::string attribute(const std::string& name, const Integers& values) {
  return field(5, field(1, name) + repeated(8, values));
}
/// A weight as a node, with its data left out.
inline std::string constant(const std::string& name, const Integers& dims) {
  return node(name, "Constant", {},
              field(5, field(1, "value") + field(5, repeated(1, dims) + number(2, kFloat))));
}
inline std::string subgraph(const std::string& name, const std::string& graph) {
  return field(5, field(1, name) + field(6, graph));
}
inline std::string domain(const std::string& name) {
  return field(7, name);
}

/// `more` holds functions.
inline std::string model(const std::string& graph, const std::string& more = "", int opset = 17) {
  return number(1, 8) + field(7, graph) + field(8, number(2, opset)) + more;
}

}  // namespace remat::testing::proto
