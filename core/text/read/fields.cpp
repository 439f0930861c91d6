#include "text/read/fields.hpp"

#include <algorithm>
#include <array>

#include "text/read/characters.hpp"

namespace remat::text {
namespace {

constexpr std::string_view kDelimiters = ",;|\t";

bool starts_comment(std::string_view text) {
  if (text.front() != '#') return text.front() == '/' && text.starts_with("//");
  // A failed spreadsheet cell taken for a comment would drop its row unnoticed.
  constexpr std::array<std::string_view, 7> kCellErrors{"#N/A",  "#DIV/0!", "#NAME?", "#NULL!",
                                                        "#NUM!", "#REF!",   "#VALUE!"};
  return std::none_of(kCellErrors.begin(), kCellErrors.end(),
                      [&](auto error) { return text.starts_with(error); });
}

/// Returns the length of the field that `text` starts with, up to a comment or a character for which `ends`
/// holds.
template <typename Ends>
std::size_t field_length(std::string_view text, Ends ends) {
  std::size_t i = 0;
  for (; i < text.size() && !ends(text[i]); ++i) {
    if (text[i] > '/') continue;
    if (text[i] == '"' && (i == 0 || is_one_of(text[i - 1], "=,:[{( "))) {
      i += std::max<std::size_t>(quoted_length(text.substr(i)), 1) - 1;
    } else if (i > 0 && is_space(text[i - 1]) && starts_comment(text.substr(i))) {
      break;
    }
  }
  return i;
}

char find_delimiter(std::string_view text) {
  text.remove_prefix(field_length(text, [](char c) { return is_space(c) || is_one_of(c, kDelimiters); }));
  const std::size_t next = text.find_first_not_of(' ');
  return next != kNowhere && is_one_of(text[next], kDelimiters) ? text[next] : ' ';
}

bool is_decoration(std::string_view text) {
  if (text.size() <= 5 && same_ignoring_case(text.substr(0, 4), "sep=")) return true;
  return text.find_first_not_of("-=_*+|:\" \t") == kNowhere;
}

bool is_fence(std::string_view line) {
  line = trim(line);
  return line.starts_with("~~~") ||
         (line.starts_with("```") && line.find('`', line.find_first_not_of('`')) == kNowhere);
}

/// Tells whether a fence opens commands or a program, such as stand beside a graph in a README.
bool opens_code(std::string_view fence) {
  constexpr std::array<std::string_view, 8> kLanguages{"sh",         "bash",   "shell", "console",
                                                       "powershell", "python", "py",    "yaml"};
  const std::string language =
      lower(trim(fence.substr(std::min(fence.find_first_not_of("`~"), fence.size()))));
  return std::ranges::count(kLanguages, language) > 0;
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && !is_line_end(text[size])) ++size;
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(std::min(size + 1, text.size()));
  return line;
}

void split_fields(std::string_view text, char delimiter, Line& line, std::size_t max_fields) {
  line.delimiter = delimiter;
  line.fields.clear();
  while (!text.empty() && line.fields.size() <= max_fields) {
    if (is_space(text.front()) || text.front() == delimiter) {
      text.remove_prefix(1);
      continue;
    }
    if (starts_comment(text)) break;
    const std::size_t length = delimiter == ' ' ? field_length(text, [](char c) { return is_space(c); })
                                                : field_length(text, [&](char c) { return c == delimiter; });
    std::string_view field = text.substr(0, length);
    text.remove_prefix(length);
    while (!field.empty() && (is_space(field.back()) || is_one_of(field.back(), ",;")))
      field.remove_suffix(1);
    // A spreadsheet that quotes every cell writes an empty one as "". Between spaces that is an empty name.
    if (!field.empty() && (delimiter == ' ' || field != "\"\"")) line.fields.push_back(field);
  }
  line.text = line.fields.empty() ? text.substr(0, 0) : spanning(line.fields.front(), line.fields.back());
}

void split_line(std::string_view text, Line& line, std::size_t max_fields) {
  text = trim(text);
  while (text.starts_with('>')) text = trim(text.substr(1));  // A quoted reply or a Markdown block quote.
  if (is_decoration(text)) text = text.substr(0, 0);
  split_fields(text, find_delimiter(text), line, max_fields);
}

void for_each_line(Source& source, const std::function<void(Line&)>& read) {
  Line line;
  const std::function<void()> read_line = [&] {
    source.check_limit(line.fields.size(), source.limits().fields, "fields on this line",
                       place_of(line.text));
    read(line);
  };
  for (std::string_view rest = source.text(); !rest.empty() && !source.stopped();) {
    split_line(take_line(rest), line, source.limits().fields);
    if (!line.fields.empty()) source.attempt(read_line);
  }
}

bool has_gap(std::string_view left, std::string_view right, char delimiter) {
  return delimiter != ' ' && std::count(place_after(left), place_of(right), delimiter) > 1;
}

void join_units(Line& line, std::size_t first) {
  auto& fields = line.fields;
  std::size_t kept = std::min(first + 1, fields.size());
  for (std::size_t i = kept; i < fields.size(); ++i) {
    if (line.delimiter == ' ' && is_letter(fields[i].front()) && is_size_unit(fields[i])) {
      fields[kept - 1] = spanning(fields[kept - 1], fields[i]);
    } else {
      fields[kept++] = fields[i];
    }
  }
  fields.resize(kept);
}

std::vector<std::string_view> split_list(std::string_view text) {
  const auto separates = [](char c) { return is_space(c) || is_one_of(c, kDelimiters); };
  text = trim(text);
  if (!text.empty() && is_one_of(text.front(), "[{(")) text.remove_prefix(1);
  std::vector<std::string_view> items;
  while (!text.empty()) {
    std::string_view item = text.substr(0, field_length(text, separates));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    // The list's closing bracket goes; that of a name such as `x[0]` stays.
    if (!item.empty() && is_one_of(item.back(), "]})") &&
        (item.front() == '"' || item.find_first_of("[{(") == kNowhere)) {
      item.remove_suffix(1);
    }
    if (!item.empty() && item != "-") items.push_back(item);
  }
  return items;
}

void strip_fences(Source& source, const std::function<bool(std::string_view)>& is_data) {
  const std::string_view text = source.text();
  if (text.find("```") == kNowhere && text.find("~~~") == kNowhere) return;
  bool paired = true;
  bool any = false;
  bool only_code = true;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (!is_fence(line)) continue;
    if (paired && !opens_code(line)) only_code = false;
    paired = !paired;
    any = true;
  }
  bool open = false;
  bool inside = false;
  bool warned = false;
  for (std::string_view rest = text; any && !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (is_fence(line)) {
      open = !open;
      inside = open && (only_code || !opens_code(line));
      source.blank(line);
    } else if (paired && !inside && !line.empty() && !is_data(line)) {
      if (!warned) source.warn(place_of(line), "the text outside the code fence was ignored");
      warned = true;
      source.blank(line);
    }
  }
}

}  // namespace remat::text
