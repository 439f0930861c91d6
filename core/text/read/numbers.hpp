#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "remat/graph.hpp"

namespace remat::text {

enum class Quantity : std::uint8_t {
  /// An id or a count: a whole number with no unit.
  kCount,
  /// Bytes, perhaps with a unit. A fraction of a byte that the unit leaves is rounded up.
  kSize,
  /// Like a size but rounded down; also a percentage or "unlimited".
  kBudget,
};

struct Number {
  /// The value is from 0 to kMaxValue.
  std::int64_t value = 0;
  /// Why the text is not such a number, as in "is negative".
  std::string error;
  /// This is what was assumed in order to read it, worded likewise.
  std::string warning;
};

/// Reads every spelling in docs/formats.md exactly. A percentage is of `whole`.
[[nodiscard]] Number parse_number(std::string_view text, Quantity quantity, Bytes whole = 0);

/// Holds a number that may have decimals.
struct Fraction {
  /// Times 10^decimals, to the nearest whole number.
  std::int64_t value = 0;
  std::string error;
  /// Says how many decimals it needs to be exact.
  std::int32_t decimals = 0;
  /// This is its decimal mark, if it has one that can mean nothing else.
  char mark = '\0';
  /// Tells whether its point or comma could mark either thousands or decimals.
  bool two_ways = false;
};

/// `mark` is the decimal mark if that is known. Otherwise `1.024` has decimals and `1,024` has none.
[[nodiscard]] Fraction parse_fraction(std::string_view text, std::int32_t decimals, char mark);

/// Reads a number that is not negative, whose point marks decimals. Any other text gives nothing.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

[[nodiscard]] bool is_percentage(std::string_view text);
/// Tells whether the text ends in a unit of bytes, as `4 MiB` does.
[[nodiscard]] bool names_bytes(std::string_view text);
[[nodiscard]] bool is_size_unit(std::string_view word);
/// Tells whether the text starts as a number does, be it a valid one or not.
[[nodiscard]] bool looks_numeric(std::string_view text);

}  // namespace remat::text
