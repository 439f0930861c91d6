#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "remat/graph.hpp"
#include "text/read/source.hpp"

// Every format shares these named values.

namespace remat::text {

enum class Key : std::uint8_t {
  kUnknown,
  // Settings of the whole graph.
  kBudget,
  kOutput,
  kRule,
  kRequire,
  kMemoryUnit,
  kTimeUnit,
  kResident,
  kOutputs,
  // Parts of an operator.
  kId,
  kName,
  kInputs,
  kRunMem,
  kOutputMem,
  kTimeCost,
  // Marks.
  kOnce,
  kInplace,
  kIdentity,
  kIgnores,
  kExternal,
  kDevice,
};

/// Ignores letter case, spaces, hyphens and underscores.
[[nodiscard]] Key key_of(std::string_view word);

constexpr bool is_setting(Key key) {
  return key >= Key::kBudget && key <= Key::kOutputs;
}
constexpr bool is_mark(Key key) {
  return key >= Key::kOnce;
}
constexpr bool is_flag(Key key) {
  return key == Key::kOnce || key == Key::kExternal;
}
constexpr bool is_list(Key key) {
  return key == Key::kInputs || key == Key::kIgnores;
}
constexpr bool is_reference(Key key) {
  return is_list(key) || key == Key::kInplace || key == Key::kIdentity;
}

/// Returns the text in lower case, and without spaces, hyphens and underscores.
[[nodiscard]] std::string folded_key(std::string_view text);
[[nodiscard]] inline bool is_spelt(std::string_view key, std::string_view folded) {
  return folded_key(key) == folded;
}

/// `key=value`, `key: value` or a bare flag.
struct Attribute {
  Key key = Key::kUnknown;
  std::string_view word;
  /// Everything up to the next key, quotes included.
  std::string_view value;
};

/// Returns the key that `text` starts with: one before `=` or `:`, or the whole of it.
[[nodiscard]] Key leading_key(std::string_view text);

/// Cuts the end of a line into attributes. A stray word at the start is an unknown key with no value.
[[nodiscard]] std::vector<Attribute> split_attributes(std::string_view text, char delimiter);

/// Returns the id of the operator that a word refers to.
using Refer = std::function<OpId(std::string_view word, Place place)>;

/// Sets one part of an operator from unquoted text. For a list, adds one item.
void set_part(Operator& op, Key key, std::string_view value, Place place, Source& source, const Refer& refer);

/// Reads the marks at the end of a line and, where `also` holds, other parts of the operator.
void read_marks(std::string_view text, char delimiter, Operator& op, Source& source, const Refer& refer,
                bool (*also)(Key) = nullptr);

}  // namespace remat::text
