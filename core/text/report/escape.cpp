#include "text/report/escape.hpp"

#include <algorithm>
#include <cstdint>

#include "text/read/characters.hpp"
#include "text/read/typography.hpp"

namespace remat::report {
namespace {

struct Character {
  /// This is the code point, or the byte itself when it is not valid.
  std::uint32_t code = 0;
  std::size_t length = 1;
  bool valid = true;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<std::uint8_t>(text[0]);
  if (text::is_ascii(text[0])) return {lead};
  std::string_view rest = text;
  const char32_t code = text::take_code_point(rest);
  return code == text::kNotUtf8 ? Character{lead, 1, false} : Character{code, text.size() - rest.size()};
}

/// Control characters, line breaks, and the marks and overrides of bidirectional text.
bool steers_display(std::uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) || code == 0xfeff;
}

std::string hex(std::uint32_t code, unsigned digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789abcdef"[(code >> (4 * digits)) & 0xfU];
  return text;
}

/// Copies `text`, with `spell(character)` in place of each one that is unsafe or among `special`.
template <typename Spell>
std::string rewrite(std::string_view text, std::string_view special, Spell spell) {
  const auto is_plain = [&](char c) { return c >= ' ' && c <= '~' && !text::is_one_of(c, special); };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    if (!character.valid || steers_display(character.code) || text::is_one_of(text[0], special)) {
      result += spell(character);
    } else {
      result += text.substr(0, character.length);
    }
    text.remove_prefix(character.length);
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) {
  return rewrite(
      text, "", [](Character c) { return c.code <= 0xff ? "\\x" + hex(c.code, 2) : "\\u" + hex(c.code, 4); });
}

std::string quoted_name(std::string_view text) {
  std::string quoted = json_string(text);
  for (std::size_t at = 0; (at = quoted.find("(id", at)) != text::kNowhere;) quoted.replace(at, 1, "\\u0028");
  return quoted;
}

std::string json_string(std::string_view text) {
  // Without `<`, the JSON can also stand inside a script element.
  return '"' +
         rewrite(text, "\"\\<",
                 [](Character c) {
                   if (c.code == '"' || c.code == '\\') return std::string{'\\', static_cast<char>(c.code)};
                   return "\\u" + hex(c.valid ? c.code : text::kReplacement, 4);
                 }) +
         '"';
}

std::string csv_field(std::string_view text) {
  std::string field;
  bool starts_cell = true;
  for (const char letter : printable(text)) {
    // Where the list separator is a semicolon, a spreadsheet begins a new cell after one.
    if (starts_cell && text::is_one_of(letter, "=+-@")) field += '\'';
    field.append(letter == '"' ? 2 : 1, letter);
    starts_cell = letter == ';' || (starts_cell && (letter == ' ' || letter == '"'));
  }
  // Outside quotes, a reader may take a typographic comma or quote for a plain one.
  std::string plain = field;
  text::simplify_typography(plain);
  const bool quoted =
      plain != field || std::ranges::any_of(field, [](char c) { return text::is_one_of(c, ",;\" "); });
  return quoted ? '"' + field + '"' : field;
}

std::string dot_label(std::string_view text) {
  return rewrite(printable(text), "\"\\&", [](Character c) {
    return c.code == '&' ? std::string("&amp;") : std::string{'\\', static_cast<char>(c.code)};
  });
}

}  // namespace remat::report
