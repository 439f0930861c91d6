#pragma once

#include <string>
#include <string_view>

namespace remat::link {

/// `VERSION.BASE64URL.CHECKSUM`. It ends in a hexadecimal digit, which no chat tool takes for punctuation.
[[nodiscard]] std::string seal(std::string_view bytes);

/// Returns the bytes that were sealed. Throws Unreadable.
[[nodiscard]] std::string unseal(std::string_view envelope);

}  // namespace remat::link
