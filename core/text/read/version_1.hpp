#pragma once

#include <optional>

#include "remat/read.hpp"

// Version 1 plans and links were made when marks counted only in allocation. Their readers convert the graph
// here, so that today's rules give the figures of that time and no other code need know of the difference.
namespace remat::text {

/// Returns the converted graph, in which every operator keeps its position. Returns nothing for a graph that
/// needs no conversion, because it has no such marks or because version 1 could not describe it.
[[nodiscard]] std::optional<Graph> from_version_1(const Graph& graph, Version1 purpose);

/// Converts the file's graph if it needs that, and the settings that depend on it.
void convert_from_version_1(GraphFile& file, Version1 purpose);

}  // namespace remat::text
