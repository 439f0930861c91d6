#include "text/onnx/rules.hpp"

#include <algorithm>
#include <map>

namespace remat::onnx {
namespace {

using Index = std::map<std::string_view, const Rule*>;

Index index_of(std::initializer_list<std::span<const Rule>> tables) {
  Index index;
  for (const std::span<const Rule> table : tables) {
    for (const Rule& rule : table) {
      for (std::string_view types = rule.types; !types.empty();) {
        const std::string_view type = types.substr(0, types.find(' '));
        index.emplace(type, &rule);
        types.remove_prefix(std::min(type.size() + 1, types.size()));
      }
    }
  }
  return index;
}

}  // namespace

const Rule* find_rule(std::string_view domain, std::string_view type) {
  static const Index standard = index_of({arithmetic_rules(), creation_rules(), layout_rules(),
                                          selection_rules(), spatial_rules(), layer_rules()});
  static const Index runtime =
      index_of({runtime_fused_rules(), runtime_attention_rules(), runtime_quantized_rules()});
  if (!domain.empty() && domain != "com.microsoft") return nullptr;
  const Index& index = domain.empty() ? standard : runtime;
  const auto found = index.find(type);
  if (found != index.end()) return found->second;
  // ONNX Runtime has its own copies of these, for more types and layouts, or from before the standard had
  // them.
  constexpr std::string_view kCopies[] = {
      "QuantizeLinear", "DequantizeLinear", "QLinearConv", "GatherND", "GridSample", "Pad", "Range", "Trilu"};
  return !domain.empty() && std::ranges::count(kCopies, type) > 0 ? find_rule("", type) : nullptr;
}

void like_first(Call& call) {
  call.give(call.dims(0));
}

}  // namespace remat::onnx
