#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "remat/allocate.hpp"
#include "remat/read.hpp"
#include "remat/write.hpp"

// Buffers as CSV with MiniMalloc's columns; see docs/allocate.md. Link remat::text.

namespace remat {

struct BufferFile {
  /// The buffers keep the order of the rows. There are none when there are errors.
  std::vector<Buffer> buffers;
  std::vector<Diagnostic> diagnostics;
};

/// Tells whether the bytes have the header of a table of buffers, and so are not a graph.
[[nodiscard]] bool is_buffer_table(std::string_view bytes);

/// Reads a table in any encoding that read_graph does.
/// Bad input never throws: it comes back as diagnostics.
[[nodiscard]] BufferFile read_buffers(std::string_view bytes);

/// Writes the table. Give one offset for each buffer, or none at all for a table that read_buffers reads
/// back. Throws std::invalid_argument for any other number of offsets.
void write_buffers(std::span<const Buffer> buffers, std::span<const Bytes> offsets, const TextSink& sink);

}  // namespace remat
