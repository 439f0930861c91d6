#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/read/draft.hpp"
#include "text/read/json.hpp"

namespace remat::text {

/// Makes operators of a graph as other tools see one: nodes with identifiers and attributes, and edges.
class NodeTable {
 public:
  struct Node {
    std::string identifier;
    Place place = nullptr;
    /// This is the name, if not the identifier.
    std::optional<std::string> label;
    /// It has no inputs, and its marks refer to `references_`, until every node is known.
    Operator op{.output_mem = kUnset, .time_cost = kUnset};
    /// The largest size on an edge from it, which counts if it has none of its own.
    Bytes sent = kUnset;
    bool has_readers = false;
    bool receives_sizes = false;
  };

  /// Edges that were made together, by their positions.
  struct Edges {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  explicit NodeTable(Draft& draft) : draft_(draft), source_(draft.source()) {}

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] Node& operator[](std::size_t position) { return nodes_[position]; }
  [[nodiscard]] std::optional<std::size_t> find(const std::string& identifier) const;
  /// The node's position. A new one is last.
  std::size_t mention(std::string identifier, Place place);
  /// Makes every head read every tail, or the reverse if the options say so.
  Edges connect(std::span<const std::size_t> tails, std::span<const std::size_t> heads, Place place);

  /// Takes an attribute of a node. An empty value clears a cost or a mark.
  void set(Operator& op, std::string_view key, std::string_view value, Place place);
  void set(Operator& op, const JsonValue& member);
  /// Takes an attribute of edges: the size of what they carry, or which `result` that is.
  void set(Edges edges, std::string_view key, std::string_view value, Place place);

  /// Builds the draft.
  void finish();

 private:
  struct Reference {
    std::string identifier;
    Place place;
  };

  struct Edge {
    std::int32_t producer = 0;
    std::int32_t reader = 0;
    std::int32_t result = 0;
  };

  static void clear(Operator& op, Key key);
  void set_results(Operator& op, std::string_view sizes, Place place);
  void offer(std::string_view key, std::string_view value, Place place);
  void take_sizes_from_edges();
  void add_operators();

  Draft& draft_;
  Source& source_;
  std::vector<Node> nodes_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<Reference> references_;
  std::vector<Edge> edges_;
  /// Says where the first size on an edge is.
  Place edge_size_ = nullptr;
};

}  // namespace remat::text
