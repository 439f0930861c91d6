#pragma once

#include <span>
#include <utility>

#include "text/read/draft.hpp"
#include "text/read/json.hpp"

// Every form of graph in JSON spells these things alike.

namespace remat::text {

/// Returns the items of an array, or else the value itself.
[[nodiscard]] std::span<const JsonValue> items_of(const JsonValue& value);

/// Returns the operator that a reference names, and which of its results.
[[nodiscard]] std::pair<const JsonValue*, std::int32_t> split_reference(const JsonValue& reference,
                                                                        Source& source);

/// Takes a member whose key is a setting's.
void read_json_setting(const JsonValue& member, Draft& draft);

}  // namespace remat::text
