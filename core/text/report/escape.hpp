#pragma once

#include <string>
#include <string_view>

// Users' text made harmless for each kind of output. Any output may end up on a terminal, so all of them
// spell out control characters, changes of writing direction and bytes that are not UTF-8.
namespace remat::report {

/// Makes text safe for one line of plain output, where such characters become `\x1b` or `\u202e`.
[[nodiscard]] std::string printable(std::string_view text);

/// Returns a JSON string with its quotes, which reads back as the same text if that is UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

/// Returns a CSV field, quoted where needed, that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_field(std::string_view text);

/// Escapes text for the inside of a quoted Graphviz label.
[[nodiscard]] std::string dot_label(std::string_view text);

/// Quotes a name, so that nothing in it looks like the `(id 7)` after a name in a report.
[[nodiscard]] std::string quoted_name(std::string_view text);

}  // namespace remat::report
