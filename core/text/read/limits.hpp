#pragma once

#include <cstddef>

namespace remat::text {

/// These are the most that the readers take; docs/formats.md lists the same figures.
struct Limits {
  static constexpr bool kSmallAddressSpace = sizeof(void*) < 8;

  /// This limits the file, and also its text once unpacked.
  std::size_t bytes = std::size_t{kSmallAddressSpace ? 256 : 1024} << 20U;
  std::size_t operators = kSmallAddressSpace ? 2'000'000 : 10'000'000;
  std::size_t edges = kSmallAddressSpace ? 10'000'000 : 50'000'000;
  std::size_t runs = kSmallAddressSpace ? 10'000'000 : 50'000'000;
  /// Fields on one line, or values in one JSON operator or step.
  std::size_t fields = 2'000'000;
  /// Brackets may be nested this deep in JSON, DOT and listings.
  std::size_t depth = 64;
};

}  // namespace remat::text
