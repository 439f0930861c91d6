// The standard asks for sorted nodes, but ONNX Runtime sorts them itself, and its tools add casts at the end.
#include <unordered_map>
#include <utility>

#include "text/onnx/model.hpp"
#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

/// Lists for each node the nodes whose outputs it reads, and sets what the body captures.
std::vector<std::vector<std::size_t>> find_producers(Body& body) {
  constexpr std::size_t kGiven = text::kNowhere;
  std::unordered_map<std::string_view, std::size_t> makers{{"", kGiven}};
  for (const Declaration& input : body.inputs) makers.emplace(input.name, kGiven);
  for (const Initializer& initializer : body.initializers) makers.emplace(initializer.name, kGiven);
  for (std::size_t node = 0; node < body.nodes.size(); ++node) {
    for (const std::string_view output : body.nodes[node].outputs) makers.emplace(output, node);
  }
  std::vector<std::vector<std::size_t>> producers(body.nodes.size());
  const auto maker_of = [&](std::string_view name) {
    const auto [maker, is_outside] = makers.emplace(name, kGiven);
    if (is_outside) body.captured.push_back(name);
    return maker->second;
  };
  for (std::size_t node = 0; node < body.nodes.size(); ++node) {
    for (const std::string_view input : body.nodes[node].inputs) producers[node].push_back(maker_of(input));
    for (const Attribute& attribute : body.nodes[node].attributes) {
      if (!attribute.body) continue;
      sort_nodes(*attribute.body);
      for (const std::string_view input : attribute.body->captured)
        producers[node].push_back(maker_of(input));
    }
    std::erase(producers[node], kGiven);
  }
  for (const Declaration& output : body.outputs) maker_of(output.name);
  return producers;
}

}  // namespace

void sort_nodes(Body& body) {
  enum class State : std::uint8_t { kUnseen, kOpen, kPlaced };
  const std::vector<std::vector<std::size_t>> producers = find_producers(body);
  std::vector<State> states(producers.size());
  std::vector<Node> sorted;
  sorted.reserve(producers.size());
  // Each open node, with how many of its producers have been visited.
  std::vector<std::pair<std::size_t, std::size_t>> path;
  const auto enter = [&](std::size_t index) {
    const Node& node = body.nodes[index];
    if (states[index] == State::kOpen)
      throw Invalid("the nodes form a cycle through " +
                    text::cite(node.name.empty() ? node.type : node.name));
    if (states[index] == State::kPlaced) return;
    states[index] = State::kOpen;
    path.emplace_back(index, 0);
  };
  for (std::size_t root = 0; root < producers.size(); ++root) {
    for (enter(root); !path.empty();) {
      auto& [node, visited] = path.back();
      if (visited < producers[node].size()) {
        enter(producers[node][visited++]);
        continue;
      }
      states[node] = State::kPlaced;
      sorted.push_back(std::move(body.nodes[node]));
      path.pop_back();
    }
  }
  body.nodes = std::move(sorted);
}

}  // namespace remat::onnx
