#pragma once

#include <string>
#include <string_view>
#include <vector>

// Rows of a table, by the rules of CSV: every cell has its column, and quotes may hold anything.

namespace remat::text {

/// Returns the first comma, semicolon, tab or bar outside quotes, or else a space.
[[nodiscard]] char delimiter_of(std::string_view row);

/// Removes one row from `text`, which is several lines if a quoted cell holds line breaks. Cells are trimmed
/// and keep their quotes; empty ones at the end are left out. A space as the delimiter is any run of them.
void take_cells(std::string_view& text, char delimiter, std::vector<std::string_view>& cells);

/// Without its quotes. CSV has no backslash escapes, so this is not the graph formats' unquote.
[[nodiscard]] std::string cell_text(std::string_view cell);

}  // namespace remat::text
