#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "text/read/source.hpp"

namespace remat::text {

/// One line cut into fields. Every view is part of the Source's text, and so is also a place.
struct Line {
  /// The text reaches from the first field to the last, and has no comment.
  std::string_view text;
  /// A comma, semicolon, bar or tab; or a space, for any run of white space.
  char delimiter = ' ';
  /// Trimmed and never empty: empty cells are left out. Quotes are kept; see unquote.
  std::vector<std::string_view> fields;
};

/// Removes one line and its line end from `text`.
std::string_view take_line(std::string_view& text);

/// Cuts at the given delimiter. Stops early, with one field too many, if there are more than `max_fields`.
void split_fields(std::string_view text, char delimiter, Line& line,
                  std::size_t max_fields = Limits{}.fields);

/// Cuts at whichever delimiter follows the first field. Blank lines, comments, rulers such as `|---|---|`
/// and a spreadsheet's `sep=;` have no fields.
void split_line(std::string_view text, Line& line, std::size_t max_fields = Limits{}.fields);

/// Calls `read` for each line that has fields, going on after a line that fails.
void for_each_line(Source& source, const std::function<void(Line&)>& read);

/// Tells whether a cell was left empty between two neighbouring fields.
[[nodiscard]] bool has_gap(std::string_view left, std::string_view right, char delimiter);

/// Makes "2" and "MiB" one field, from the field at `first` on.
void join_units(Line& line, std::size_t first);

/// Returns the items of a list such as `a,b`, `a b` or `[a, "b c"]`. A lone `-` has none.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view text);

/// Blanks Markdown code fences and the prose around them, except for lines of which `is_data` holds.
void strip_fences(Source& source, const std::function<bool(std::string_view)>& is_data);

}  // namespace remat::text
