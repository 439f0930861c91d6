#pragma once

#include <string>
#include <string_view>

#include "text/link/link.hpp"

namespace remat::link {

/// Returns a state as a run of named fields, before compression. Throws std::invalid_argument.
[[nodiscard]] std::string write_fields(const State& state, const Limits& limits);

/// Throws Unreadable.
[[nodiscard]] State read_fields(std::string_view bytes, const Limits& limits);

}  // namespace remat::link
