#pragma once

#include <string>
#include <string_view>

// Files that are known but not read. Each function names the kind and the way in, or returns nothing.

namespace remat::text {

/// By the first few hundred bytes of a file.
[[nodiscard]] std::string refuse_bytes(std::string_view bytes);

/// For text that did not read as a graph.
[[nodiscard]] std::string refuse_text(std::string_view text);

/// Whether a text that could not be read as a graph is an order of one.
[[nodiscard]] bool looks_like_plan(std::string_view text);
/// The `c'` of a line such as `Node c'{"C", {}, 100, 100, 5};`. Empty for any other line.
[[nodiscard]] std::string_view declared_node(std::string_view line);

}  // namespace remat::text
