#pragma once

#include <emscripten/val.h>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

// These turn C++ values into JavaScript ones. Everything is copied, so nothing points into WebAssembly's
// memory.
namespace remat::wasm {

using emscripten::val;

/// Returns an Int32Array.
[[nodiscard]] val to_js(std::span<const std::int32_t> numbers);
/// Returns a Float64Array, which is exact up to kMaxValue.
[[nodiscard]] val to_js(std::span<const std::int64_t> numbers);
/// Returns a Uint8Array.
[[nodiscard]] val to_js(std::span<const std::uint8_t> bytes);
[[nodiscard]] val to_js(std::string_view text);
/// These spare each caller the code that makes a span, which adds up in the download.
[[nodiscard]] val to_js(const std::vector<std::int32_t>& numbers);
[[nodiscard]] val to_js(const std::vector<std::int64_t>& numbers);

template <std::integral Number>
[[nodiscard]] val to_js(Number number) {
  if constexpr (std::same_as<Number, bool>) {
    return val(number);
  } else {
    return val(static_cast<double>(number));
  }
}

template <typename Value>
[[nodiscard]] val to_js(const std::optional<Value>& value) {
  return value ? to_js(*value) : val::undefined();
}

/// Returns one field of every row as a typed array.
template <typename Number, typename Row, typename Field>
[[nodiscard]] val column_of(const std::vector<Row>& rows, Field Row::* field) {
  std::vector<Number> column(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) column[row] = static_cast<Number>(rows[row].*field);
  return to_js(column);
}

/// Names a value for `object`. It only refers to the value, so write it within that call's arguments.
struct NamedValue {
  const char* name;
  const val& value;
};

/// Makes a JavaScript object, and leaves out the fields that are undefined.
[[nodiscard]] val object(std::initializer_list<NamedValue> fields);

template <typename Items, typename Convert>
[[nodiscard]] val array(const Items& items, Convert convert) {
  val result = val::array();
  for (const auto& item : items) result.call<void>("push", convert(item));
  return result;
}

}  // namespace remat::wasm
