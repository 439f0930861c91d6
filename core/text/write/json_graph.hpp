#pragma once

#include <optional>
#include <string>

#include "remat/read.hpp"
#include "text/report/writer.hpp"

namespace remat::text {

/// Writes the graph and its settings as JSON, with `output` in place of the file's.
void write_json_graph(report::Writer& out, const GraphFile& file, const std::optional<std::string>& output);

}  // namespace remat::text
