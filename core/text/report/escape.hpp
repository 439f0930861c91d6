#pragma once

#include <string>
#include <string_view>

// Users' text made harmless for each kind of output. Any output may end up on a terminal, so all of them
// spell out control characters, changes of writing direction and bytes that are not UTF-8.
namespace remat::report {

/// For one line of plain text: such characters become `\x1b` or `\u202e`.
[[nodiscard]] std::string printable(std::string_view text);

/// A JSON string with its quotes, which reads back as the same text if that is UTF-8.
[[nodiscard]] std::string json_string(std::string_view text);

/// A CSV field, quoted where needed, that no spreadsheet takes for a formula.
[[nodiscard]] std::string csv_field(std::string_view text);

/// The inside of a quoted Graphviz label.
[[nodiscard]] std::string dot_label(std::string_view text);

/// In double quotes, and with nothing that looks like the `(id 7)` after a name in a report.
[[nodiscard]] std::string quoted_name(std::string_view text);

}  // namespace remat::report
