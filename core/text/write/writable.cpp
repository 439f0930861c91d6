#include <algorithm>
#include <string>

#include "remat/read.hpp"

namespace remat {
namespace {

struct Feature {
  bool used = false;
  std::string_view name;
};

/// `a`, `a or b`, `a, b or c`.
std::string those_used(std::vector<Feature> features) {
  std::erase_if(features, [](const Feature& feature) { return !feature.used; });
  std::string text;
  for (std::size_t i = 0; i < features.size(); ++i) {
    text.append(i == 0 ? "" : (i + 1 < features.size() ? ", " : " or ")).append(features[i].name);
  }
  return text;
}

}  // namespace

std::vector<Diagnostic> check_writable(const Graph& graph, Format format) {
  if (format == Format::kJson) return {};
  const auto any_text = [&](std::int32_t count, std::string_view (Graph::*get)(std::int32_t) const) {
    return std::ranges::any_of(std::views::iota(0, count), [&](auto i) { return !(graph.*get)(i).empty(); });
  };
  const std::string needed =
      those_used({{graph.result_count() > graph.size(), "operators with several results"},
                  {!graph.outputs().empty(), "kept outputs"},
                  {graph.resident() > 0, "resident bytes"},
                  {graph.traits().upper_bound, "upper bounds"},
                  {graph.resident() == 0 && !graph.traits().weights.empty(), "weights"}});
  const std::string described = those_used({{any_text(graph.size(), &Graph::scope), "scopes"},
                                            {any_text(graph.result_count(), &Graph::shape), "shapes"},
                                            {graph.time_scale().unit != TimeUnit::kNone, "time unit"}});
  const std::string opening = "the " + std::string(to_string(format)) + " form cannot hold this graph's ";
  if (!needed.empty()) return {{.message = opening + needed + "; only json can"}};
  if (described.empty()) return {};
  return {{.severity = Diagnostic::Severity::kWarning,
           .message = opening + described + "; only json can, so they are left out"}};
}

}  // namespace remat
