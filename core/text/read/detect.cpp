#include <algorithm>
#include <array>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/preamble.hpp"

namespace remat::text {
namespace {

/// A graph starts within so many lines of titles and prose. Only a listing can lie deep in a program.
constexpr int kMaxLinesAbove = 200;

using Test = bool (*TextFormat::*)(const Opening&);

std::vector<TextFormat> all_formats() {
  return {
#define REMAT_FORMAT(describe) describe(),
#include "text/read/formats.inc"
#undef REMAT_FORMAT
  };
}

/// Finds the first line that passes the test of one of the formats.
std::optional<Detection> find_opening(std::string_view text, std::span<const TextFormat> formats, Test test) {
  Line line;
  std::string_view title;
  int lines_above = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view whole = take_line(rest);
    const bool is_deep = lines_above >= kMaxLinesAbove;
    if (is_deep && whole.find('"') == kNowhere) continue;
    split_line(whole, line);
    // Mermaid and some collections of edge lists begin their comments with `%`.
    if (line.fields.empty() || line.text.starts_with('%')) continue;
    const std::string_view body = spanning(line.text, rest);
    if (const std::size_t end = !is_deep && body.starts_with("/*") ? body.find("*/", 2) : kNowhere;
        end != kNowhere) {
      rest = body.substr(end + 2);
      continue;
    }
    for (const TextFormat& format : formats) {
      if (format.*test == nullptr || (is_deep && format.id != InputFormat::kListing)) continue;
      if ((format.*test)({line, body, text, lines_above}))
        return Detection{format, body, title, test == &TextFormat::has_sign};
    }
    if (lines_above++ == 0) title = line.text;
  }
  return std::nullopt;
}

}  // namespace

Detection detect_format(std::string_view text, std::optional<InputFormat> wanted) {
  std::vector<TextFormat> formats = all_formats();
  if (wanted) std::erase_if(formats, [&](const TextFormat& format) { return format.id != wanted; });
  for (const Test test : {&TextFormat::has_sign, &TextFormat::may_start}) {
    if (const std::optional<Detection> found = find_opening(text, formats, test)) return *found;
  }
  return {formats.at(0), text};
}

bool is_graph_line(std::string_view text) {
  Line line;
  split_line(text, line);
  if (line.fields.empty()) return false;
  const Detection detection = detect_format(text);
  return resembles_header(line) || resembles_challenge_operator(line) ||
         detection.format.id == InputFormat::kNamed ||
         (detection.by_sign && detection.format.id != InputFormat::kEdgeList);
}

}  // namespace remat::text
