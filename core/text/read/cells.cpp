#include "text/read/cells.hpp"

#include <algorithm>

#include "text/read/characters.hpp"
#include "text/read/limits.hpp"

namespace remat::text {
namespace {

/// Returns the length of the quoted part that `text` starts with, or 0 if it has none or that is never
/// closed.
std::size_t quoted_part(std::string_view text) {
  if (!text.starts_with('"')) return 0;
  for (std::size_t quote = 1; (quote = text.find('"', quote)) != kNowhere; quote += 2) {
    if (!text.substr(quote + 1).starts_with('"')) return quote + 1;
  }
  return 0;
}

}  // namespace

char delimiter_of(std::string_view row) {
  for (; !row.empty(); row.remove_prefix(std::max<std::size_t>(quoted_part(row), 1))) {
    if (is_one_of(row.front(), ",;\t|")) return row.front();
  }
  return ' ';
}

void take_cells(std::string_view& text, char delimiter, std::vector<std::string_view>& cells) {
  const auto ends_cell = [&](char c) {
    return c == delimiter || is_line_end(c) || (delimiter == ' ' && c == '\t');
  };
  cells.clear();
  for (bool more = true; more;) {
    while (!text.empty() && (text.front() == ' ' || (text.front() == '\t' && delimiter != '\t')))
      text.remove_prefix(1);
    std::size_t length = quoted_part(text);
    while (length < text.size() && !ends_cell(text[length])) ++length;
    if (cells.size() <= Limits{}.fields) cells.push_back(trim(text.substr(0, length)));
    more = length < text.size() && !is_line_end(text[length]);
    text.remove_prefix(std::min(length + 1, text.size()));
  }
  while (!cells.empty() && (cells.back().empty() || cells.back() == "\"\"")) cells.pop_back();
}

std::string cell_text(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
  std::string text;
  for (std::size_t i = 1; i + 1 < cell.size(); i += cell.substr(i, 2) == "\"\"" ? 2 : 1) text += cell[i];
  return text;
}

}  // namespace remat::text
