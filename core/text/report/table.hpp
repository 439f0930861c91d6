#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "text/report/writer.hpp"

namespace remat::report {

using TableRow = std::vector<std::string>;

/// Counts code points, and not bytes.
inline std::size_t width_of(const std::string& cell) {
  return std::ranges::count_if(cell, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; });
}

/// Rows of equal length. Columns are aligned right, except the last, and an empty column takes no room.
inline void write_table(Writer& out, const std::vector<TableRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const TableRow& row : rows) {
    Separator gap("  ");
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      if (widths[i] > 0) out << gap << std::string(widths[i] - width_of(row[i]), ' ') << row[i];
    }
    if (!row.back().empty()) out << gap << row.back();
    out << '\n';
  }
}

}  // namespace remat::report
