#pragma once

#include <functional>

#include "text/read/draft.hpp"
#include "text/read/fields.hpp"

namespace remat::text {

/// Tells whether the line is a setting, or has the shape of a header: `[output] budget [settings]`.
[[nodiscard]] bool resembles_header(const Line& line);

/// Describes a format with one operator to a line.
struct LineFormat {
  /// Finds the first operator. Every later line is an operator or a setting.
  bool (*resembles_operator)(const Line&);
  std::function<void(Line&)> read_operator;
  /// Called after the last line.
  std::function<void()> finish;
};

/// Reads the operators, and sorts the lines above them into header, settings and titles.
void read_lines(Draft& draft, const LineFormat& format);

}  // namespace remat::text
