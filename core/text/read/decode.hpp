#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "text/read/limits.hpp"

namespace remat::text {

struct Decoded {
  /// Valid UTF-8 with no byte-order mark.
  std::string text;
  /// Why the bytes are not text, if they are not.
  std::string error;
  /// Set when the encoding had to be guessed.
  std::string warning;
};

/// Unpacks gzip, and reads UTF-8, UTF-16, UTF-32 or else Windows-1252. Libraries that guess encodings take
/// short UTF-8 for a code page (uchardet), miss UTF-16 with no mark (chardet), or are too large for the page
/// (ICU).
[[nodiscard]] Decoded decode(std::string_view bytes, std::size_t max_size = Limits{}.bytes);

/// Why a file of this size that starts so cannot be text, as far as that shows; or nothing.
[[nodiscard]] std::string refuse_file(std::string_view start, std::uint64_t size,
                                      std::size_t max_size = Limits{}.bytes);

/// Returns the ONNX model inside a gzip file, or nothing for any other bytes.
[[nodiscard]] std::string packed_model(std::string_view bytes);

}  // namespace remat::text
