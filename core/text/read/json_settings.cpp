#include "text/read/json_settings.hpp"

namespace remat::text {

std::span<const JsonValue> items_of(const JsonValue& value) {
  if (value.kind == JsonValue::Kind::kArray) return value.items;
  return {&value, 1};
}

std::pair<const JsonValue*, std::int32_t> split_reference(const JsonValue& reference, Source& source) {
  if (reference.kind != JsonValue::Kind::kArray) return {&reference, 0};
  if (reference.items.size() != 2) fail(reference.place, "a reference to a result is [operator, number]");
  const JsonValue& number = reference.items[1];
  return {reference.items.data(), source.index(number.scalar(), "result", number.place)};
}

void read_json_setting(const JsonValue& member, Draft& draft) {
  const Key key = key_of(member.key);
  if (key != Key::kOutputs) return draft.set(key, member.scalar(), member.place);
  if (!draft.outputs().empty()) fail(member.place, "'outputs' is given twice");
  if (draft.origin().input_format != InputFormat::kJson && draft.passes_over()) return;
  for (const JsonValue& output : items_of(member)) {
    const auto [op, result] = split_reference(output, draft.source());
    draft.outputs().push_back({op->scalar(), op->kind != JsonValue::Kind::kString, result, output.place});
  }
}

}  // namespace remat::text
