#pragma once

#include <string>
#include <string_view>

// Files that are known but not read. Each function names the kind and the way in, or returns nothing.

namespace remat::text {

/// Judges a file by its first few hundred bytes.
[[nodiscard]] std::string refuse_bytes(std::string_view bytes);

/// Explains text that did not read as a graph.
[[nodiscard]] std::string refuse_text(std::string_view text);

/// Tells whether a text that could not be read as a graph is an order of one.
[[nodiscard]] bool looks_like_plan(std::string_view text);
/// Returns the `c'` of a line such as `Node c'{"C", {}, 100, 100, 5};`, and nothing for any other line.
[[nodiscard]] std::string_view declared_node(std::string_view line);

}  // namespace remat::text
