#pragma once

#include <string>
#include <string_view>

#include "text/read/tokens.hpp"

namespace remat::text {

/// Holds one of DOT's identifiers.
struct DotWord {
  /// Unquoted.
  std::string text;
  Place place = nullptr;
  /// With its escapes, in one pair of quotes; empty unless it was quoted.
  std::string written;
  bool is_html = false;
};

/// Takes a name, a number, an HTML string, or quoted strings joined by `+`.
DotWord take_dot_word(Tokens& tokens);

/// Returns what Graphviz would draw for a node's label, on one line. A record's label has fields and ports.
[[nodiscard]] std::string drawn_text(const DotWord& label, bool is_record, std::string_view node,
                                     std::string_view graph);

}  // namespace remat::text
