#include "text/read/foreign/dot_word.hpp"

#include <utility>

#include "text/read/characters.hpp"
#include "text/read/foreign/plain_text.hpp"

namespace remat::text {
namespace {

using Kind = Token::Kind;

/// Graphviz would read `conv-1` as the two nodes `conv` and `-1`, which nobody means.
bool is_word_end(Place place) {
  return is_letter(place[-1]) || is_digit(place[-1]) || place[-1] == '_';
}

}  // namespace

DotWord take_dot_word(Tokens& tokens) {
  const Token first = tokens.peek();
  if (first.is("<") || first.is("<<"))
    return {.text = std::string(tokens.take_html()), .place = first.place(), .is_html = true};
  const bool negative = tokens.accept("-");
  if (!tokens.at(Kind::kNumber) && (negative || !(tokens.at(Kind::kWord) || tokens.at(Kind::kString)))) {
    if (negative) fail(first.place(), "expected '->'; a name with a hyphen needs double quotes");
    tokens.fail_expecting("a name or a value");
  }
  if (negative && is_word_end(first.place())) fail(first.place(), "a name with a hyphen needs double quotes");
  std::string written = std::string(negative ? "-" : "") + std::string(tokens.take().text);
  if (first.kind != Kind::kString) return {std::move(written), first.place()};
  while (tokens.accept("+")) {
    if (!tokens.at(Kind::kString)) tokens.fail_expecting("a string after '+'");
    written.pop_back();
    written += tokens.take().text.substr(1);
  }
  return {unquote(written), first.place(), written};
}

std::string drawn_text(const DotWord& label, bool is_record, std::string_view node, std::string_view graph) {
  if (label.is_html) return without_markup(label.text);
  if (label.written.empty()) return label.text;
  const std::string_view written = label.written;
  // Graphviz's own escapes are rewritten as those that unquote knows.
  std::string quoted;
  const auto insert = [&](std::string_view name) {
    const std::string in_quotes = enquote(name);
    quoted.append(in_quotes, 1, in_quotes.size() - 2);
  };
  bool in_port = false;
  for (std::size_t i = 1; i + 1 < written.size(); ++i) {
    const char c = written[i];
    if (c == '\\') {
      const char escaped = written[++i];
      if (in_port) continue;
      if (escaped == 'N' || escaped == 'G') {
        insert(escaped == 'N' ? node : graph);
      } else if (is_record && is_one_of(escaped, "{}|<> ")) {
        quoted += escaped;
      } else {
        quoted += {'\\', escaped == 'l' ? 'n' : escaped};
      }
    } else if (is_record && is_one_of(c, "{}|<>")) {
      in_port = c == '<';
      quoted += '\n';
    } else if (!in_port) {
      quoted += c;
    }
  }
  return without_entities(on_one_line(unquote('"' + quoted + '"')));
}

}  // namespace remat::text
