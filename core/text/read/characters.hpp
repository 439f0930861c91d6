#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace remat::text {

inline constexpr std::size_t kNowhere = std::string_view::npos;
inline constexpr char32_t kReplacement = 0xFFFD;
inline constexpr char32_t kNotUtf8 = 0xFFFFFFFF;

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr char lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
constexpr bool is_letter(char c) {
  return lower(c) >= 'a' && lower(c) <= 'z';
}
constexpr bool is_ascii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}
constexpr bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}
constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}
constexpr bool is_one_of(char c, std::string_view set) {
  for (const char member : set) {
    if (member == c) return true;
  }
  return false;
}

/// These two know only ASCII letters.
[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] bool same_ignoring_case(std::string_view a, std::string_view b);

[[nodiscard]] std::string_view trim(std::string_view text);
/// From the start of `first` to the end of `last`, both parts of one text.
[[nodiscard]] std::string_view spanning(std::string_view first, std::string_view last);

/// Removes and returns the first code point of a text that is not empty, or one byte and kNotUtf8.
char32_t take_code_point(std::string_view& text);
/// Surrogates and values beyond Unicode become kReplacement.
void append_code_point(std::string& text, char32_t code);
/// Puts kReplacement for each byte that is not UTF-8.
[[nodiscard]] std::string valid_utf8(std::string_view bytes);
/// The code point of a UTF-16 surrogate pair, or 0 if the two units are not one.
[[nodiscard]] char32_t join_surrogates(char32_t high, char32_t low);

/// Returns the length of the double-quoted string that `text` starts with, or 0 if it is never closed.
/// A quote inside is doubled or follows a backslash.
[[nodiscard]] std::size_t quoted_length(std::string_view text, bool across_lines = false);
/// Returns what a double-quoted string stands for. Any other text is returned as it is.
[[nodiscard]] std::string unquote(std::string_view text);
/// Undoes unquote. The result is also a string in JSON, C++ and DOT.
[[nodiscard]] std::string enquote(std::string_view text);

/// Text that is safe on a terminal, cut after so many code points.
[[nodiscard]] std::string printable(std::string_view text, std::size_t max_length);
/// Returns the user's words in the form in which a message cites them.
[[nodiscard]] std::string cite(std::string_view text);
/// Cites the first few, with commas between them.
[[nodiscard]] std::string cite_some(std::span<const std::string> texts);

}  // namespace remat::text
