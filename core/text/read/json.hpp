#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/read/source.hpp"

namespace remat::text {

struct JsonValue {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };
  Kind kind = Kind::kNull;
  /// The value has this key within an object or a long array.
  std::string key;
  /// Holds a string's contents, or a number or boolean as it was written.
  std::string text;
  /// This is where its key starts, or else the value.
  Place place = nullptr;
  std::vector<JsonValue> items;

  /// Returns the first member with this key, unless it is null.
  [[nodiscard]] const JsonValue* find(std::string_view wanted) const;
  /// Returns the text of a string, number or boolean, and fails on anything else.
  [[nodiscard]] const std::string& scalar() const;
};

/// Returns the version that the root says it is of, if any. Fails if that is neither 1 nor 2.
std::optional<std::int64_t> check_version(const JsonValue& root);

/// Tells whether `text` starts as an object with a key does, or an array of objects.
[[nodiscard]] bool starts_json(std::string_view text);

/// Tells whether the object that `text` starts with has one of these keys before any "operators". It skims,
/// and so also answers for JSON that is not valid.
[[nodiscard]] bool has_root_key(std::string_view text, std::initializer_list<std::string_view> keys);

/// Parses `text`, which is part of the source's, and returns the root. So that a large file never exists
/// as a tree, the items of long arrays go to `read_item` instead, with their array's key: the root itself,
/// or its members with a key that `is_long_array`.
JsonValue read_json(Source& source, std::string_view text, bool (*is_long_array)(std::string_view key),
                    const std::function<void(const JsonValue&)>& read_item);

}  // namespace remat::text
