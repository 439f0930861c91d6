#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace remat {

/// Holds a task or its result. Workers share no memory, so these travel as bytes. They are never stored.
using Message = std::vector<std::uint8_t>;

template <typename T>
concept PlainData = std::is_trivially_copyable_v<T>;

class MessageWriter {
 public:
  template <PlainData T>
  void put(const T& value) {
    append(&value, sizeof(T));
  }
  template <PlainData T>
  void put(const std::vector<T>& values) {
    put(static_cast<std::uint32_t>(values.size()));
    append(values.data(), values.size() * sizeof(T));
  }
  [[nodiscard]] Message take() { return std::move(message_); }

 private:
  void append(const void* data, std::size_t size);

  Message message_;
};

class MessageReader {
 public:
  explicit MessageReader(const Message& message) : rest_(message) {}

  template <PlainData T>
  void get(T& value) {
    consume(&value, sizeof(T));
  }
  template <PlainData T>
  void get(std::vector<T>& values) {
    std::uint32_t size = 0;
    get(size);
    values.resize(size);
    consume(values.data(), size * sizeof(T));
  }

 private:
  void consume(void* data, std::size_t size) {
    if (size > rest_.size()) throw std::length_error("a task message is cut short");
    if (size > 0) std::memcpy(data, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }
  std::span<const std::uint8_t> rest_;
};

/// Packs plain values and vectors of them. Messages nest, being vectors themselves.
template <typename... Parts>
[[nodiscard]] Message pack(const Parts&... parts) {
  MessageWriter writer;
  (writer.put(parts), ...);
  return writer.take();
}

/// Reads what pack wrote, or a first part of it.
template <typename... Parts>
void unpack(const Message& message, Parts&... parts) {
  MessageReader reader(message);
  (reader.get(parts), ...);
}

}  // namespace remat
