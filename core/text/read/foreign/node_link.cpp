// NetworkX's node-link JSON, and the like of it that D3, Checkmate and Moccasin write.
#include <array>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/foreign/node_table.hpp"
#include "text/read/formats.hpp"
#include "text/read/json_settings.hpp"

namespace remat::text {
namespace {

/// The keys of an edge's two ends, which NetworkX lets its caller choose.
constexpr std::array<std::array<std::string_view, 2>, 8> kEnds{{{"source", "target"},
                                                                {"from", "to"},
                                                                {"src", "dst"},
                                                                {"src", "dest"},
                                                                {"sourceId", "destId"},
                                                                {"tail", "head"},
                                                                {"u", "v"},
                                                                {"0", "1"}}};

bool is_nodes(std::string_view key) {
  return same_ignoring_case(key, "nodes");
}

bool is_edges(std::string_view key) {
  return same_ignoring_case(key, "links") || same_ignoring_case(key, "edges");
}

/// A node may be a tuple, which JSON has as an array.
std::string identifier_of(const JsonValue& value) {
  if (value.kind != JsonValue::Kind::kArray) return value.scalar();
  std::string text;
  for (const JsonValue& item : value.items) text += (text.empty() ? "" : ", ") + identifier_of(item);
  return '(' + text + ')';
}

class NodeLinkReader {
 public:
  explicit NodeLinkReader(Draft& draft) : draft_(draft), source_(draft.source()), nodes_(draft) {}

  /// Either list may come first, so the text is parsed once for each.
  void read(std::string_view text) {
    const auto is_list = [](std::string_view key) { return is_nodes(key) || is_edges(key); };
    const JsonValue root = read_json(source_, text, is_list, [&](const JsonValue& item) {
      if (is_nodes(item.key)) read_node(item);
    });
    if (source_.failed()) return;
    if (const JsonValue* directed = root.find("directed"); directed != nullptr && directed->text == "false")
      fail(directed->place, "the graph is undirected; an edge must lead from a result to its reader");
    if (root.find("links") == nullptr && root.find("edges") == nullptr)
      fail(root.place, R"(node-link JSON needs "links" or "edges"; save networkx.node_link_data(G))");
    has_list_of_nodes_ = nodes_.size() > 0;
    read_json(source_, text, is_list, [&](const JsonValue& item) {
      if (is_edges(item.key)) read_edge(item);
    });
    read_settings(root);
    if (const JsonValue* attributes = root.find("graph")) read_settings(*attributes);
    nodes_.finish();
  }

 private:
  void read_settings(const JsonValue& object) {
    for (const JsonValue& member : object.items) {
      const Key key = key_of(member.key);
      const bool is_given = !member.text.empty() || (key >= Key::kResident && !member.items.empty());
      if (is_setting(key) && is_given) read_json_setting(member, draft_);
    }
  }

  void read_node(const JsonValue& node) {
    const JsonValue* id = node.kind == JsonValue::Kind::kObject ? node.find("id") : &node;
    for (const char* key : {"name", "key"}) id = id == nullptr ? node.find(key) : id;
    const std::size_t position = nodes_.size();
    const std::string identifier = id == nullptr ? std::to_string(position) : identifier_of(*id);
    if (nodes_.mention(identifier, node.place) != position)
      fail(node.place, "more than one node has the id " + cite(identifier));
    any_numbered_ = any_numbered_ || (id != nullptr && id->kind == JsonValue::Kind::kNumber);
    if (node.kind != JsonValue::Kind::kObject) return;
    for (const JsonValue& member : node.items) {
      const bool names = same_ignoring_case(member.key, "name") || same_ignoring_case(member.key, "label");
      if (&member == id) continue;
      if (!names) nodes_.set(nodes_[position].op, member);
      if (names && !member.text.empty() && !nodes_[position].label) nodes_[position].label = member.text;
    }
  }

  std::size_t find_end(const JsonValue& end) {
    const std::string identifier = identifier_of(end);
    if (!has_list_of_nodes_) return nodes_.mention(identifier, end.place);
    if (const std::optional<std::size_t> node = nodes_.find(identifier)) return *node;
    // D3 and NetworkX 1 refer to a node by its position.
    const Number position = parse_number(identifier, Quantity::kCount);
    if (any_numbered_ || end.kind != JsonValue::Kind::kNumber || !position.error.empty() ||
        std::cmp_greater_equal(position.value, nodes_.size())) {
      fail(end.place, "no node has the id " + cite(identifier));
    }
    return static_cast<std::size_t>(position.value);
  }

  static std::array<const JsonValue*, 2> ends_of(const JsonValue& edge) {
    if (edge.kind == JsonValue::Kind::kArray && edge.items.size() >= 2)
      return {edge.items.data(), &edge.items[1]};
    for (const auto& [tail, head] : kEnds) {
      if (edge.find(tail) != nullptr && edge.find(head) != nullptr) return {edge.find(tail), edge.find(head)};
    }
    fail(edge.place, R"(an edge needs a "source" and a "target")");
  }

  void read_edge(const JsonValue& edge) {
    const auto [from, to] = ends_of(edge);
    const std::size_t tail = find_end(*from);
    const std::size_t head = find_end(*to);
    const NodeTable::Edges made = nodes_.connect({&tail, 1}, {&head, 1}, edge.place);
    for (const JsonValue& member : edge.items) {
      // "key" numbers the parallel edges of a multigraph.
      if (&member == from || &member == to || member.key == "key" || member.key == "id") continue;
      nodes_.set(made, member.key.empty() ? "weight" : member.key, member.text, member.place);
      // NetworkX lists an edge as its two ends and a dictionary.
      for (const JsonValue& entry : member.items) {
        if (member.key.empty() && !entry.key.empty()) nodes_.set(made, entry.key, entry.text, entry.place);
      }
    }
  }

  Draft& draft_;
  Source& source_;
  NodeTable nodes_;
  bool has_list_of_nodes_ = false;
  bool any_numbered_ = false;
};

}  // namespace

TextFormat node_link_format() {
  return {.id = InputFormat::kNodeLink,
          .name = "node-link JSON",
          .has_sign =
              [](const Opening& opening) {
                return starts_json(opening.body) &&
                       has_root_key(opening.body, {"directed", "links", "edges"});
              },
          .read = [](Draft& draft, std::string_view text) { NodeLinkReader(draft).read(text); }};
}

}  // namespace remat::text
