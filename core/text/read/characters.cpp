#include "text/read/characters.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>

namespace remat::text {
namespace {

constexpr std::size_t kEscapeLength = 6;  // Of \u0041.

bool is_scalar(char32_t code) {
  return code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
}

/// Tells whether the character could move a terminal's cursor, end a line or reorder the text around it.
bool is_control(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

void append_escaped(std::string& text, char32_t code) {
  if (code == '\n') {
    text += "\\n";
  } else if (is_control(code)) {
    text += "\\u";
    for (int shift = 12; shift >= 0; shift -= 4) text += "0123456789abcdef"[(code >> shift) & 0xFU];
  } else {
    append_code_point(text, code);
  }
}

/// Returns the unit of the \u escape that `text` starts with, or kNotUtf8.
char32_t escaped_unit(std::string_view text) {
  if (text.size() < kEscapeLength || !text.starts_with("\\u")) return kNotUtf8;
  std::uint32_t unit = 0;
  const char* begin = text.data();
  const char* end = begin + kEscapeLength;
  return std::from_chars(begin + 2, end, unit, 16).ptr == end ? unit : kNotUtf8;
}

/// Appends what the backslash at the start of `text` stands for, and returns the length used.
std::size_t unescape(std::string_view text, std::string& out) {
  if (const char32_t unit = escaped_unit(text); unit != kNotUtf8) {
    const char32_t pair = join_surrogates(unit, escaped_unit(text.substr(kEscapeLength)));
    append_code_point(out, pair != 0 ? pair : unit);
    return pair != 0 ? 2 * kEscapeLength : kEscapeLength;
  }
  if (is_line_end(text[1])) return text.substr(1).starts_with("\r\n") ? 3 : 2;
  const std::size_t known = std::string_view("\"\\nrt").find(text[1]);
  if (known == kNowhere) {
    out += text.substr(0, 2);
  } else {
    out += "\"\\\n\r\t"[known];
  }
  return 2;
}

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lower(c);
  return result;
}

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return lower(x) == lower(y); });
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view spanning(std::string_view first, std::string_view last) {
  const char* begin = first.data();
  return {begin, static_cast<std::size_t>(last.data() - begin) + last.size()};
}

char32_t take_code_point(std::string_view& text) {
  constexpr std::array<char32_t, 4> kLeast{0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const std::size_t more = 1U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (lead < 0xC0 || lead > 0xF4 || text.size() < more) return kNotUtf8;
  char32_t code = lead & (0x3FU >> more);
  for (const char c : text.substr(0, more)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xC0U) != 0x80) return kNotUtf8;
    code = (code << 6U) | (byte & 0x3FU);
  }
  if (code < kLeast[more] || !is_scalar(code)) return kNotUtf8;
  text.remove_prefix(more);
  return code;
}

void append_code_point(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> kLead{0, 0xC0, 0xE0, 0xF0};
  if (!is_scalar(code)) code = kReplacement;
  unsigned more = (code >= 0x80 ? 1U : 0U) + (code >= 0x800 ? 1U : 0U) + (code >= 0x10000 ? 1U : 0U);
  text += static_cast<char>(kLead[more] | (code >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3FU));
}

std::string valid_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) append_code_point(text, take_code_point(bytes));
  return text;
}

char32_t join_surrogates(char32_t high, char32_t low) {
  if (high < 0xD800 || high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) return 0;
  return 0x10000 + ((high - 0xD800) << 10U) + (low - 0xDC00);
}

std::size_t quoted_length(std::string_view text, bool across_lines) {
  if (!text.starts_with('"')) return 0;
  for (std::size_t i = 1; i < text.size() && (across_lines || !is_line_end(text[i])); ++i) {
    if (text[i] == '\\' || text.substr(i).starts_with("\"\"")) {
      ++i;
    } else if (text[i] == '"') {
      return i + 1;
    }
  }
  return 0;
}

std::string unquote(std::string_view text) {
  if (text.empty() || quoted_length(text, true) != text.size()) return std::string(text);
  std::string result;
  for (text = text.substr(1, text.size() - 2); !text.empty();) {
    if (text.front() == '\\') {
      text.remove_prefix(unescape(text, result));
    } else {
      result += text.front();
      text.remove_prefix(text.front() == '"' ? 2 : 1);
    }
  }
  return result;
}

std::string enquote(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const char32_t code = take_code_point(text);
    if (code == '"' || code == '\\') result += '\\';
    append_escaped(result, code);
  }
  return result + '"';
}

std::string printable(std::string_view text, std::size_t max_length) {
  std::string result;
  for (; !text.empty() && max_length > 0; --max_length) append_escaped(result, take_code_point(text));
  return text.empty() ? result : result + "...";
}

std::string cite(std::string_view text) {
  constexpr std::size_t kMaxCited = 60;
  return '\'' + printable(text, kMaxCited) + '\'';
}

std::string cite_some(std::span<const std::string> texts) {
  constexpr std::size_t kMostCited = 8;
  std::string list;
  for (const std::string& text : texts.first(std::min(texts.size(), kMostCited)))
    list += (list.empty() ? "" : ", ") + cite(text);
  return texts.size() > kMostCited ? list + " and " + std::to_string(texts.size() - kMostCited) + " more"
                                   : list;
}

}  // namespace remat::text
