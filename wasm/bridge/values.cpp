#include "bridge/values.hpp"

#include <string>
#include <vector>

namespace remat::wasm {
namespace {

template <typename Item>
val typed_array(std::span<const Item> items) {
  return val(emscripten::typed_memory_view(items.size(), items.data())).template call<val>("slice");
}

}  // namespace

val to_js(std::span<const std::int32_t> numbers) {
  return typed_array(numbers);
}

val to_js(std::span<const std::int64_t> numbers) {
  return typed_array<double>(std::vector<double>(numbers.begin(), numbers.end()));
}

val to_js(const std::vector<std::int32_t>& numbers) {
  return to_js(std::span(numbers));
}

val to_js(const std::vector<std::int64_t>& numbers) {
  return to_js(std::span(numbers));
}

val to_js(std::span<const std::uint8_t> bytes) {
  return typed_array(bytes);
}

val to_js(std::string_view text) {
  // Embind's own conversion loops over the bytes in JavaScript, and drops a leading U+FEFF.
  const val bytes(
      emscripten::typed_memory_view(text.size(), reinterpret_cast<const std::uint8_t*>(text.data())));
  static const val decoder =
      val::global("TextDecoder").new_(val("utf-8"), object({{"ignoreBOM", val(true)}}));
  return decoder.call<val>("decode", bytes);
}

val object(std::initializer_list<NamedValue> fields) {
  val result = val::object();
  for (const auto& [name, value] : fields) {
    if (!value.isUndefined()) result.set(name, value);
  }
  return result;
}

}  // namespace remat::wasm
