#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The only door to protozero. Everything here throws Invalid for bytes that are not protobuf.

namespace remat::onnx {

struct Field {
  std::uint32_t tag = 0;
  /// If true, the value is a varint, and otherwise `bytes` hold it.
  bool is_varint = false;
  std::int64_t number = 0;
  std::string_view bytes;
};

void for_each_field(std::string_view message, const std::function<void(const Field&)>& read);

/// Adds the values of a repeated integer field, be it packed or not.
void append_integers(const Field& field, std::vector<std::int64_t>& integers);

/// Says where a field ends, found from its first kMaxHead bytes.
struct FieldExtent {
  static constexpr std::size_t kMaxHead = 20;

  std::uint32_t tag = 0;
  std::size_t head = 0;
  /// A string, a packed array or a message has this many bytes.
  std::uint64_t body = 0;
};

[[nodiscard]] FieldExtent measure_field(std::string_view start);

void append_field(std::string& message, std::uint32_t tag, std::string_view bytes);

[[noreturn]] void fail_damaged();

}  // namespace remat::onnx
