#pragma once

#include <string>
#include <string_view>

// Labels that were written to be drawn, as names.

namespace remat::text {

/// Makes one space of each line break and the white space around it, and drops those at either end.
[[nodiscard]] std::string on_one_line(std::string_view text);

/// Replaces `&amp;`, `&#215;` and their kin. One that is not known stays as it is.
[[nodiscard]] std::string without_entities(std::string_view text);

/// Returns the text of an HTML label. Cells and line breaks become spaces.
[[nodiscard]] std::string without_markup(std::string_view html);

}  // namespace remat::text
