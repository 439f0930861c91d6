#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "remat/graph.hpp"

// Numbers for people, the same in every locale.
namespace remat::report {

/// `1,234,567`.
[[nodiscard]] std::string grouped(std::int64_t number);

/// A number that is not negative, rounded to `digits` after the point.
[[nodiscard]] std::string decimal(double number, int digits);

/// `1 run`, `2,000 runs`.
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

/// `350 B`, `40.5 MiB`. Rounded up, so that what fits the bytes also fits this figure as a budget.
[[nodiscard]] std::string rounded_bytes(Bytes bytes);

/// `350 bytes`, `42,467,328 bytes (40.5 MiB)`.
[[nodiscard]] std::string exact_bytes(Bytes bytes);

/// `needs 400 bytes, 50 over the budget of 350`, with units for larger sizes.
[[nodiscard]] std::string overrun(Bytes memory, Bytes budget, bool in_slots);

/// `13.5%`. Only nothing is shown as `0%`, and only the whole as `100%`.
[[nodiscard]] std::string percent(std::int64_t part, std::int64_t whole);
[[nodiscard]] std::string percent(double share);

/// People count lanes from 1, as they do steps. Data keeps the replay's numbers, from 0.
[[nodiscard]] constexpr std::int32_t lane_number(std::int32_t lane) {
  return lane + 1;
}

}  // namespace remat::report
