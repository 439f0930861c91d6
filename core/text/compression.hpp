#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The only door to a compression library. compression_zlib.cpp is the native side; a WebAssembly build
// links its own.

namespace remat::text {

enum class Wrapping : std::uint8_t {
  /// Bare DEFLATE data (RFC 1951).
  kRaw,
  /// The stream is one gzip member, or several in a row (RFC 1952).
  kGzip,
};

struct Inflated {
  enum class Status : std::uint8_t { kOk, kDamaged, kCutShort, kTooLarge };
  Status status = Status::kOk;
  /// This is empty unless the status is kOk.
  std::string bytes;
};

/// Gives up with kTooLarge as soon as the result would pass `max_size`.
[[nodiscard]] Inflated inflate(std::string_view packed, Wrapping wrapping, std::size_t max_size);

[[nodiscard]] std::string deflate(std::string_view bytes, Wrapping wrapping);

}  // namespace remat::text
