#pragma once

#include <span>
#include <utility>

#include "text/read/draft.hpp"
#include "text/read/json.hpp"

// What every form of graph in JSON spells alike.

namespace remat::text {

/// The items of an array, or else the value itself.
[[nodiscard]] std::span<const JsonValue> items_of(const JsonValue& value);

/// The operator of a reference, and which of its results.
[[nodiscard]] std::pair<const JsonValue*, std::int32_t> split_reference(const JsonValue& reference,
                                                                        Source& source);

/// Takes a member whose key is a setting's.
void read_json_setting(const JsonValue& member, Draft& draft);

}  // namespace remat::text
