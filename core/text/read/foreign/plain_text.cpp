#include "text/read/foreign/plain_text.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

constexpr std::pair<std::string_view, char32_t> kEntities[] = {
    {"amp", '&'},     {"lt", '<'},      {"gt", '>'},      {"quot", '"'},    {"apos", '\''},
    {"nbsp", ' '},    {"times", U'×'},  {"divide", U'÷'}, {"minus", U'−'},  {"plusmn", U'±'},
    {"middot", U'·'}, {"sdot", U'⋅'},   {"rarr", U'→'},   {"larr", U'←'},   {"le", U'≤'},
    {"ge", U'≥'},     {"ne", U'≠'},     {"sum", U'∑'},    {"part", U'∂'},   {"nabla", U'∇'},
    {"radic", U'√'},  {"oplus", U'⊕'},  {"otimes", U'⊗'}, {"hellip", U'…'}, {"ndash", U'–'},
    {"mdash", U'—'},  {"prime", U'′'},  {"micro", U'µ'},  {"sup2", U'²'},   {"deg", U'°'},
    {"alpha", U'α'},  {"beta", U'β'},   {"gamma", U'γ'},  {"delta", U'δ'},  {"epsilon", U'ε'},
    {"theta", U'θ'},  {"lambda", U'λ'}, {"mu", U'μ'},     {"pi", U'π'},     {"sigma", U'σ'},
    {"Sigma", U'Σ'},  {"Delta", U'Δ'},  {"auml", U'ä'},   {"ouml", U'ö'},   {"uuml", U'ü'},
    {"szlig", U'ß'},  {"eacute", U'é'}, {"egrave", U'è'},
};

/// Returns the character for the name between `&` and `;`, or kNotUtf8.
char32_t entity(std::string_view name) {
  if (!name.starts_with('#')) {
    const auto* found = std::ranges::find(kEntities, name, &std::pair<std::string_view, char32_t>::first);
    return found == std::end(kEntities) ? kNotUtf8 : found->second;
  }
  const bool hexadecimal = name.size() > 1 && lower(name[1]) == 'x';
  const char* begin = name.data();
  const char* end = begin + name.size();
  std::uint32_t code = 0;
  const auto result = std::from_chars(begin + (hexadecimal ? 2 : 1), end, code, hexadecimal ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end ? code : kNotUtf8;
}

bool separates_words(std::string_view tag) {
  if (tag.starts_with('/')) tag.remove_prefix(1);
  const std::string name = lower(tag.substr(0, tag.find_first_of(" \t\r\n/")));
  return name == "br" || name == "td" || name == "tr" || name == "hr" || name == "p" || name == "div";
}

}  // namespace

std::string on_one_line(std::string_view text) {
  if (std::ranges::none_of(text, is_line_end)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::string_view line = trim(take_line(text));
    if (!line.empty() && !result.empty()) result += ' ';
    result += line;
  }
  return result;
}

std::string without_entities(std::string_view text) {
  constexpr std::size_t kLongest = 12;
  std::string result;
  while (!text.empty()) {
    const std::size_t end = text.front() == '&' ? text.substr(0, kLongest).find(';') : kNowhere;
    const char32_t code = end == kNowhere ? kNotUtf8 : entity(text.substr(1, end - 1));
    if (code == kNotUtf8) {
      result += text.front();
    } else {
      append_code_point(result, code);
    }
    text.remove_prefix(code == kNotUtf8 ? 1 : end + 1);
  }
  return result;
}

std::string without_markup(std::string_view html) {
  std::string text;
  for (bool more_tags = true; !html.empty();) {
    const bool opens =
        more_tags && html.size() > 1 && html[0] == '<' && (is_letter(html[1]) || is_one_of(html[1], "/!"));
    const std::size_t end = opens ? html.find('>') : kNowhere;
    if (opens && end == kNowhere) more_tags = false;
    if (end == kNowhere) {
      text += html.front();
    } else if (separates_words(html.substr(1, end - 1))) {
      text += '\n';
    }
    html.remove_prefix(end == kNowhere ? 1 : end + 1);
  }
  return without_entities(trim(on_one_line(text)));
}

}  // namespace remat::text
