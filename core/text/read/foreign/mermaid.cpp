// Mermaid flowcharts.
#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/foreign/node_table.hpp"
#include "text/read/foreign/plain_text.hpp"
#include "text/read/formats.hpp"

namespace remat::text {
namespace {

using Nodes = std::vector<std::size_t>;

/// Statements that only change the drawing.
constexpr std::array<std::string_view, 9> kStyling{"style", "classdef",  "class",    "linkstyle", "click",
                                                   "end",   "direction", "acctitle", "accdescr"};

bool is_name_part(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || !is_ascii(c);
}

/// A name may hold hyphens, points and slashes, where they do not begin a link.
std::string_view leading_name(std::string_view text) {
  std::size_t length = 0;
  while (length < text.size() &&
         (is_name_part(text[length]) || (length > 0 && is_one_of(text[length], "-./") &&
                                         length + 1 < text.size() && is_name_part(text[length + 1])))) {
    ++length;
  }
  return text.substr(0, length);
}

bool is_diagram_keyword(std::string_view word) {
  const std::string keyword = lower(word);
  return keyword == "graph" || keyword == "flowchart" || keyword == "flowchart-elk";
}

std::string label_text(std::string_view written) {
  written = trim(written);
  std::string text(written);
  if (written.size() >= 2 && written.front() == '"' && written.back() == '"')
    text = written.substr(1, written.size() - 2);
  if (text.starts_with('`')) std::erase_if(text, [](char c) { return c == '`' || c == '*'; });
  std::string html;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(rest.starts_with("\\n") ? 2 : 1)) {
    // Mermaid writes `&quot;` as `#quot;`, and `&#35;` as `#35;`.
    constexpr std::size_t kLongestEntity = 10;
    const std::string_view name = rest.front() == '#' ? leading_name(rest.substr(1, kLongestEntity)) : "";
    if (!name.empty() && rest.substr(1 + name.size()).starts_with(';') && !html.ends_with('&')) {
      html += is_digit(name.front()) ? "&#" : "&";
    } else {
      html += rest.starts_with("\\n") ? '\n' : rest.front();
    }
  }
  return without_markup(html);
}

class MermaidReader {
 public:
  MermaidReader(Draft& draft, std::string_view text) : source_(draft.source()), nodes_(draft), rest_(text) {}

  void read() {
    if (is_diagram_keyword(leading_name(rest_))) skip_statement();
    while (skip_separators() && !source_.stopped()) {
      if (!source_.attempt([&] { read_statement(); })) take_line(rest_);
    }
    for (const std::string& name : subgraphs_) {
      if (const std::optional<std::size_t> node = nodes_.find(name))
        fail(nodes_[*node].place, cite(name) + " is a subgraph; link the nodes in it instead");
    }
    nodes_.finish();
  }

 private:
  void skip_while(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  void skip_spaces() { skip_while(" \t"); }
  void skip_statement() { rest_.remove_prefix(std::min(rest_.find_first_of(";\r\n"), rest_.size())); }
  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  /// Returns whether a statement follows. A `>` quotes a reply.
  bool skip_separators() {
    for (skip_while(" \t\r\n;>"); rest_.starts_with("%%") || rest_.starts_with('#'); skip_while(" \t\r\n;>"))
      take_line(rest_);
    return !rest_.empty();
  }
  [[nodiscard]] bool at_statement_end() const {
    return rest_.empty() || is_one_of(rest_.front(), ";\r\n") || rest_.starts_with("%%");
  }
  [[nodiscard]] std::string found() const {
    constexpr std::size_t kShown = 200;
    std::string_view rest = rest_.substr(0, kShown);
    return at_statement_end() ? "the end of the line" : cite(take_line(rest));
  }

  /// Takes the text up to one of `closers`, stepping over quoted text.
  std::string_view take_until(std::string_view closers, bool across_lines = false) {
    for (std::size_t i = 0; i < rest_.size() && (across_lines || !is_line_end(rest_[i])); ++i) {
      if (is_one_of(rest_[i], closers)) return std::exchange(rest_, rest_.substr(i)).substr(0, i);
      if (rest_[i] == '"') i = rest_.find('"', i + 1);
      if (i == kNowhere) break;
    }
    const Place place = place_of(rest_);
    fail(place, "this text is never closed by " + cite(closers.substr(0, 1)));
  }

  /// Returns false if the first word is a node's name after all.
  bool skip_directive() {
    const std::string_view word = leading_name(rest_);
    const std::string keyword = lower(word);
    const std::string_view after = trim(rest_.substr(word.size(), 2));
    const std::size_t next = std::min(rest_.find_first_not_of(" \t", word.size()), rest_.size());
    if (next < rest_.size() && is_one_of(rest_[next], "-=&<")) return false;
    if (!after.empty() && is_one_of(after.front(), "[(") && keyword != "subgraph") return false;
    if (keyword == "subgraph") {
      const std::string_view name = leading_name(rest_.substr(next));
      if (!name.empty()) subgraphs_.emplace(name);
    } else if (keyword == "flowchart" || (keyword == "graph" && !nodes_.find("graph"))) {
      fail(place_of(word), "a second flowchart starts here; give one at a time");
    } else if (keyword == "accdescr" && rest_.substr(next).starts_with('{')) {
      take_until("}", true);
    } else if (std::ranges::find(kStyling, keyword) == kStyling.end()) {
      return false;
    }
    keyword == "subgraph" || keyword == "click" ? static_cast<void>(take_line(rest_)) : skip_statement();
    return true;
  }

  void read_statement() {
    if (skip_directive()) return;
    for (Nodes left = read_group(); !at_statement_end();) {
      const Place place = place_of(rest_);
      const bool visible = read_link();
      Nodes right = read_group();
      if (visible) nodes_.connect(left, right, place);
      left = std::move(right);
    }
  }

  Nodes read_group() {
    Nodes group;
    for (bool more = true; more; more = accept("&")) {
      skip_while(" \t\r\n");
      if (const std::optional<std::size_t> node = read_node()) group.push_back(*node);
      skip_spaces();
    }
    return group;
  }

  /// Absent for the settings of a link that has a name.
  std::optional<std::size_t> read_node() {
    const std::string_view name = leading_name(rest_);
    if (name.empty()) fail(place_of(rest_), "expected a node's name, found " + found());
    rest_.remove_prefix(name.size());
    skip_spaces();
    const std::optional<std::string_view> label = accept("@{") ? read_settings() : read_shape();
    if (accept(":::")) rest_.remove_prefix(leading_name(rest_).size());
    if (links_.contains(name)) return std::nullopt;
    const std::size_t node = nodes_.mention(std::string(name), place_of(name));
    if (std::string text = label_text(label.value_or("")); !text.empty())
      nodes_[node].label = std::move(text);
    return node;
  }

  /// `A@{ shape: rect, label: "text" }`.
  std::optional<std::string_view> read_settings() {
    constexpr std::string_view kKey = "label:";
    std::string_view settings = take_until("}", true);
    accept("}");
    if (settings.find(kKey) == kNowhere) return std::nullopt;
    settings = trim(settings.substr(settings.find(kKey) + kKey.size()));
    const std::size_t quoted = quoted_length(settings, true);
    return settings.substr(0, quoted > 0 ? quoted : settings.find_first_of(",\r\n"));
  }

  /// `[text]`, `((text))`, `{{text}}`, `>text]`, `[/text\]` and the rest.
  std::optional<std::string_view> read_shape() {
    if (rest_.empty() || !is_one_of(rest_.front(), "[({>")) return std::nullopt;
    const std::string_view opening =
        rest_.substr(0, rest_.front() == '>' ? 1 : rest_.find_first_not_of("[({"));
    rest_.remove_prefix(opening.size());
    const char closer = opening.back() == '(' ? ')' : (opening.back() == '{' ? '}' : ']');
    std::string_view text = take_until({&closer, 1});
    // People leave brackets in a label unquoted, as in A[f32[8]].
    for (auto open = std::ranges::count(text, opening.back());
         open > 0 && opening != ">" && text.find('"') == kNowhere; --open) {
      rest_.remove_prefix(1);
      text = spanning(text, take_until({&closer, 1}));
    }
    skip_while("])}");
    if (opening == "[" && text.size() >= 2 && is_one_of(text.front(), "/\\") && is_one_of(text.back(), "/\\"))
      text = text.substr(1, text.size() - 2);
    return text;
  }

  /// Takes the line and the head of a link, as in `-.->`.
  std::string_view take_stroke() {
    const std::string_view start = rest_;
    skip_while("-=.~");
    const std::string_view line = start.substr(0, start.size() - rest_.size());
    const bool has_head = !line.empty() && !rest_.empty() &&
                          (rest_.front() == '>' || (line.size() > 1 && is_one_of(rest_.front(), "ox")));
    if (has_head) rest_.remove_prefix(1);
    return start.substr(0, start.size() - rest_.size());
  }

  /// Returns false for `~~~`, which only places nodes.
  bool read_link() {
    if (const std::string_view name = leading_name(rest_); !name.empty() && accept(std::string(name) + '@'))
      links_.insert(name);
    const Place place = place_of(rest_);
    const bool has_tail = accept("<") || accept("o") || accept("x");
    std::string_view stroke = take_stroke();
    if (stroke.size() < 2) fail(place, "expected a link such as -->, found " + found());
    if (stroke == "--" || stroke == "==" || stroke == "-.") {
      // The link's text stands in its middle.
      const std::string_view closer = stroke == "-." ? ".-" : stroke;
      for (take_until(closer.substr(0, 1)); !rest_.starts_with(closer); take_until(closer.substr(0, 1)))
        rest_.remove_prefix(1);
      stroke = take_stroke();
    }
    skip_spaces();
    if (accept("|")) {
      take_until("|");
      accept("|");
    }
    if (stroke.starts_with('~')) return false;
    if (has_tail || !is_one_of(stroke.back(), ">ox"))
      fail(place, "a link needs one direction: write 'a --> b' where b reads a");
    return true;
  }

  Source& source_;
  NodeTable nodes_;
  std::string_view rest_;
  std::set<std::string> subgraphs_;
  std::set<std::string_view> links_;
};

bool starts_mermaid(const Opening& opening) {
  const std::string_view keyword = leading_name(opening.body);
  if (!is_diagram_keyword(keyword)) return false;
  const std::string_view rest = trim(opening.body.substr(keyword.size()));
  const std::string_view word = leading_name(rest);
  // `flowchart:` is a key in the settings above the diagram.
  if (rest.starts_with(':') || rest.starts_with('{') || trim(rest.substr(word.size())).starts_with('{'))
    return false;
  const bool has_direction =
      word.size() == 2 && std::string_view("tb td bt lr rl").find(lower(word)) != kNowhere;
  // Otherwise it may be a title.
  return has_direction || (opening.line.fields.size() == 1 &&
                           std::ranges::any_of(std::array{"-->", "==>", ".->"}, [&](const char* link) {
                             return rest.find(link) != kNowhere;
                           }));
}

}  // namespace

TextFormat mermaid_format() {
  return {.id = InputFormat::kMermaid,
          .name = "Mermaid",
          .has_sign = starts_mermaid,
          .read = [](Draft& draft, std::string_view text) { MermaidReader(draft, text).read(); }};
}

}  // namespace remat::text
