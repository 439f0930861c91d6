#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/report/writer.hpp"

namespace remat::report {

/// Holds a number that is already spelt, such as a time with decimals, which a double would not hold exactly.
struct JsonNumber {
  std::string text;
};

/// Streams one JSON document, since a plan of millions of steps would not fit in memory as a tree.
class JsonWriter {
 public:
  enum class Layout : std::uint8_t {
    /// The output has no white space.
    kCompact,
    /// On one line, with a space after each comma and colon.
    kSpaced,
    /// Each item on an indented line of its own.
    kLines,
  };

  explicit JsonWriter(Writer& out) : out_(out) {}

  JsonWriter& object(Layout layout = Layout::kCompact) { return open('{', '}', layout); }
  JsonWriter& array(Layout layout = Layout::kCompact) { return open('[', ']', layout); }
  /// Closes the innermost object or array. The outermost also ends its line.
  JsonWriter& end();
  /// The key is one of the format's own words, and is not escaped.
  JsonWriter& key(std::string_view word);

  JsonWriter& value(std::string_view text);
  JsonWriter& value(const JsonNumber& number) { return literal(number.text); }
  JsonWriter& value(std::nullopt_t /*none*/) { return literal("null"); }
  template <std::integral Number>
  JsonWriter& value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      return literal(number ? "true" : "false");
    } else {
      next_item() << number;
      return *this;
    }
  }
  template <typename Value>
  JsonWriter& value(const std::optional<Value>& maybe) {
    return maybe ? value(*maybe) : value(std::nullopt);
  }

  template <typename Value>
  JsonWriter& member(std::string_view word, const Value& content) {
    return key(word).value(content);
  }
  /// The member is null unless `present`.
  template <typename Value>
  JsonWriter& member_or_null(std::string_view word, bool present, const Value& content) {
    return present ? member(word, content) : member(word, std::nullopt);
  }

 private:
  struct Level {
    char closer;
    Layout layout;
    bool is_empty = true;
  };

  JsonWriter& open(char opener, char closer, Layout layout);
  JsonWriter& literal(std::string_view text);
  /// Writes what comes before a key, or before a value that has none.
  Writer& next_item();
  void new_line();

  Writer& out_;
  std::vector<Level> levels_;
  int indent_ = 0;
  bool after_key_ = false;
};

}  // namespace remat::report
