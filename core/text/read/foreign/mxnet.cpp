// Reads an MXNet symbol, whose JSON has nodes in order that list their inputs as [position, output, version].
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/foreign/node_table.hpp"
#include "text/read/formats.hpp"
#include "text/read/names.hpp"

namespace remat::text {
namespace {

class SymbolReader {
 public:
  explicit SymbolReader(Draft& draft) : draft_(draft), source_(draft.source()), nodes_(draft) {}

  void read(std::string_view text) {
    const JsonValue root = read_json(
        source_, text, [](std::string_view key) { return same_ignoring_case(key, "nodes"); },
        [&](const JsonValue& node) { read_node(node); });
    if (source_.failed()) return;
    std::vector<Draft::Output> heads;
    if (const JsonValue* listed = root.find("heads")) {
      for (const JsonValue& head : listed->items) {
        const std::size_t node = node_of(head, nodes_.size());
        heads.push_back({std::to_string(node), true, result_of(head, node), head.place});
      }
    }
    // Every form can say that there is one output, but only JSON that there are several.
    if (heads.size() > 1) draft_.outputs() = heads;
    nodes_.finish();
    if (source_.failed() || heads.size() != 1) return;
    const Graph& graph = draft_.graph();
    draft_.set(Key::kOutput, output_by_id(graph, *find_written_id(graph, heads[0].op)), root.place);
  }

 private:
  std::size_t node_of(const JsonValue& entry, std::size_t known) {
    const JsonValue& first = entry.items.empty() ? entry : entry.items[0];
    const std::int64_t position = source_.number(first.scalar(), Quantity::kCount, "node", first.place);
    if (std::cmp_greater_equal(position, known))
      fail(first.place, "no node before this has the number " + first.text);
    return static_cast<std::size_t>(position);
  }

  /// A node with a size has that for all its outputs together. One without has a result for each that is
  /// used.
  std::int32_t result_of(const JsonValue& entry, std::size_t node) {
    Operator& op = nodes_[node].op;
    const bool has_one_size = op.output_mem != kUnset && op.results.empty();
    if (entry.items.size() < 2 || entry.items[1].text == "0" || has_one_size || draft_.passes_over())
      return 0;
    const std::int32_t result = source_.index(entry.items[1].scalar(), "output", entry.place);
    if (lacks_sizes(op) && result >= std::ssize(op.results)) {
      source_.check_limit(results_ += result + 1 - op.results.size(), source_.limits().fields, "results",
                          entry.place);
      op.results.resize(result + 1, kUnset);
    }
    return result;
  }

  /// An operator's own parameters, such as num_hidden, are numbers but no sizes.
  [[nodiscard]] bool may_be_cost(std::string_view key) const {
    const std::string word = lower(key);
    const Key part = draft_.key_of(key);
    return (part >= Key::kRunMem && !is_mark(part)) || word == "size" || word.find("mem") != kNowhere ||
           word.find("bytes") != kNowhere;
  }

  void read_node(const JsonValue& node) {
    const std::size_t position = nodes_.mention(std::to_string(nodes_.size()), node.place);
    if (node.kind != JsonValue::Kind::kObject) fail(node.place, "expected a node, which is an object");
    for (const JsonValue& member : node.items) {
      const std::string key = lower(member.key);
      if (key == "name") {
        nodes_[position].label = member.scalar();
      } else if (key == "inputs" || key == "control_deps") {
        for (const JsonValue& entry : member.items) {
          const std::size_t input = node_of(entry, position);
          const std::int32_t result = result_of(entry, input);
          const NodeTable::Edges edge = nodes_.connect({&input, 1}, {&position, 1}, entry.place);
          if (result > 0) nodes_.set(edge, "result", std::to_string(result), entry.place);
        }
      } else if (key == "attrs" || key == "attr" || key == "param") {
        for (const JsonValue& attribute : member.items) {
          if (may_be_cost(attribute.key)) nodes_.set(nodes_[position].op, attribute);
        }
      } else if (key != "backward_source_id") {
        nodes_.set(nodes_[position].op, member);
      }
    }
  }

  Draft& draft_;
  Source& source_;
  NodeTable nodes_;
  std::uint64_t results_ = 0;
};

}  // namespace

TextFormat mxnet_format() {
  return {.id = InputFormat::kMxnet,
          .name = "MXNet symbol",
          .has_sign =
              [](const Opening& opening) {
                return starts_json(opening.body) && has_root_key(opening.body, {"arg_nodes", "heads"});
              },
          .read = [](Draft& draft, std::string_view text) { SymbolReader(draft).read(text); }};
}

}  // namespace remat::text
