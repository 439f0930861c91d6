#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "text/read/characters.hpp"
#include "text/read/foreign/dot_word.hpp"
#include "text/read/foreign/node_table.hpp"
#include "text/read/formats.hpp"
#include "text/read/tokens.hpp"

namespace remat::text {
namespace {

using Kind = Token::Kind;
using Word = DotWord;
using Nodes = std::vector<std::size_t>;

/// Says how a node is drawn, as far as that decides its name.
struct Look {
  std::shared_ptr<const Word> label;
  bool is_record = false;
};

struct DotAttribute {
  Word key;
  Word value;
};

/// This is what `node [...]` and `edge [...]` have set.
struct Defaults {
  Operator op = NodeTable::Node{}.op;
  Look look;
  std::shared_ptr<const DotAttribute> edge_size;
};

class DotReader {
 public:
  DotReader(Draft& draft, std::string_view text)
      : draft_(draft), source_(draft.source()), tokens_(text, Tokens::Language::kDot), nodes_(draft) {
    source_.times().set_scale({source_.times().decimals(), '.'});
  }

  void read() {
    tokens_.accept("strict");
    if (tokens_.peek().is("graph"))
      fail(tokens_.peek().place(), "the graph is undirected; write 'digraph' and 'a -> b' where b reads a");
    tokens_.expect("digraph");
    if (!tokens_.peek().is("{")) graph_name_ = take_word().text;
    read_block({}, 0);
    if (source_.stopped()) return;
    tokens_.accept(";");
    if (!tokens_.at(Kind::kEnd)) tokens_.fail_expecting("nothing after the graph's closing '}'");
    name_nodes();
    nodes_.finish();
  }

 private:
  Word take_word() { return take_dot_word(tokens_); }

  /// Returns the nodes mentioned in it, if it is a subgraph.
  Nodes read_block(Defaults defaults, std::size_t depth) {
    source_.check_limit(depth, source_.limits().depth, "nested subgraphs", tokens_.peek().place());
    tokens_.expect("{");
    Nodes mentioned;
    while (!source_.stopped() && !tokens_.accept("}")) {
      if (tokens_.at(Kind::kEnd)) tokens_.fail_expecting("'}'");
      if (tokens_.accept(";") || tokens_.accept(",")) continue;
      if (tokens_.accept("node")) {
        read_attributes([&](const Word& key, const Word& value) { set_default(defaults, key, value); });
      } else if (tokens_.accept("edge")) {
        read_attributes(
            [&](const Word& key, const Word& value) { set_edge_default(defaults, {key, value}); });
      } else if (tokens_.accept("graph")) {
        read_attributes([&](const Word& key, const Word& value) { set_on_graph(key, value); });
      } else {
        read_statement(defaults, depth, mentioned);
        if (depth == 0) mentioned.clear();
      }
    }
    return distinct(std::move(mentioned));
  }

  Nodes distinct(Nodes nodes) {
    seen_in_.resize(nodes_.size());
    ++block_count_;
    std::erase_if(
        nodes, [&](std::size_t node) { return std::exchange(seen_in_[node], block_count_) == block_count_; });
    return nodes;
  }

  void read_statement(const Defaults& defaults, std::size_t depth, Nodes& mentioned) {
    if (Tokens ahead = tokens_; ahead.take().kind != Kind::kSymbol && ahead.peek().is("=")) {
      const Word key = take_word();
      tokens_.expect("=");
      return set_on_graph(key, take_word());
    }
    const bool plain_nodes = !at_subgraph();
    Nodes tails = read_end(defaults, depth, mentioned);
    std::vector<NodeTable::Edges> edges;
    for (Place arrow = tokens_.peek().place(); tokens_.accept("->"); arrow = tokens_.peek().place()) {
      Nodes heads = read_end(defaults, depth, mentioned);
      edges.push_back(nodes_.connect(tails, heads, arrow));
      tails = std::move(heads);
    }
    if (tokens_.peek().is("--"))
      fail(tokens_.peek().place(), "an edge needs a direction: write 'a -> b' where b reads a");
    const DotAttribute* usual_size = defaults.edge_size.get();
    read_attributes([&](const Word& key, const Word& value) {
      if (draft_.key_of(key.text) == Key::kOutputMem) usual_size = nullptr;
      if (!edges.empty()) return set_on_edges(edges, key, value);
      if (!plain_nodes) return warn_if_misplaced(key);
      count_copies(tails.size() - 1, key.text.size() + value.text.size() + sizeof(Word), key.place);
      for (const std::size_t node : tails) set_on_node(nodes_[node].op, looks_[node], key, value);
    });
    if (usual_size != nullptr) set_on_edges(edges, usual_size->key, usual_size->value);
  }

  [[nodiscard]] bool at_subgraph() const { return tokens_.peek().is("subgraph") || tokens_.peek().is("{"); }

  /// One end of an edge: a subgraph, or nodes with commas between them.
  Nodes read_end(const Defaults& defaults, std::size_t depth, Nodes& mentioned) {
    Nodes end;
    if (at_subgraph()) {
      if (tokens_.accept("subgraph") && !tokens_.peek().is("{")) take_word();
      end = read_block(defaults, depth + 1);
    } else {
      for (bool more = true; more; more = tokens_.accept(",") && !tokens_.peek().is("}")) {
        end.push_back(find_or_add(take_word(), defaults));
        while (tokens_.accept(":")) take_word();  // A port only moves the arrow's tip.
      }
    }
    mentioned.insert(mentioned.end(), end.begin(), end.end());
    return end;
  }

  std::size_t find_or_add(const Word& word, const Defaults& defaults) {
    const std::size_t position = nodes_.mention(word.text, word.place);
    if (position == looks_.size()) {
      count_copies(defaults.op.results.size(), sizeof(Bytes), word.place);
      nodes_[position].op = defaults.op;
      Look& look = looks_.emplace_back(defaults.look);
      // With no label, the identifier is what is drawn.
      if (!look.label && std::ranges::any_of(word.text, is_line_end))
        look.label = std::make_shared<Word>(word);
    }
    return position;
  }

  /// An attribute that many nodes share would otherwise let a small text take any amount of memory.
  void count_copies(std::uint64_t count, std::size_t size, Place place) {
    copied_bytes_ += count * size;
    source_.check_limit(copied_bytes_, source_.limits().bytes, "bytes in copies of shared attributes", place);
  }

  void read_attributes(const std::function<void(const Word&, const Word&)>& set) {
    while (tokens_.accept("[")) {
      while (!tokens_.accept("]")) {
        if (tokens_.accept(",") || tokens_.accept(";")) continue;
        const Word key = take_word();
        Word value{"true", key.place};
        if (!is_flag(key_of(key.text)) || tokens_.peek().is("=")) {
          tokens_.expect("=");
          value = take_word();
        }
        if (!source_.stopped()) source_.attempt([&] { set(key, value); });
      }
    }
  }

  void warn_if_misplaced(const Word& key) {
    if (draft_.key_of(key.text) >= Key::kRunMem)
      source_.warn(key.place, cite(key.text) + " means nothing here and was ignored; it belongs to a node");
  }

  void set_on_graph(const Word& key, const Word& value) {
    if (!is_setting(key_of(key.text))) return warn_if_misplaced(key);
    draft_.set(key_of(key.text), value.text, value.place);
  }

  void set_edge_default(Defaults& defaults, const DotAttribute& attribute) {
    if (draft_.key_of(attribute.key.text) != Key::kOutputMem)
      return set_on_edges({NodeTable::Edges{}}, attribute.key, attribute.value);
    if (!draft_.passes_over()) defaults.edge_size = std::make_shared<DotAttribute>(attribute);
  }

  void set_default(Defaults& defaults, const Word& key, const Word& value) {
    if (is_reference(key_of(key.text)) && !value.text.empty())
      fail(key.place, cite(key.text) + " cannot be set for all nodes");
    set_on_node(defaults.op, defaults.look, key, value);
  }

  void set_on_node(Operator& op, Look& look, const Word& key, const Word& value) {
    if (key.text == "label") look.label = std::make_shared<Word>(value);
    if (key.text == "shape") look.is_record = lower(value.text).ends_with("record");
    nodes_.set(op, key.text, value.text, value.place);
  }

  void set_on_edges(const std::vector<NodeTable::Edges>& edges, const Word& key, const Word& value) {
    // An edge's weight only pulls its ends together, and its key tells it from parallel ones.
    if ((key.text == "weight" || key.text == "key") && !draft_.is_size_key(key.text)) return;
    for (const NodeTable::Edges& made : edges) {
      count_copies(1 + made.end - made.begin, value.text.size(), key.place);
      nodes_.set(made, key.text, value.text, value.place);
    }
  }

  void name_nodes() {
    for (std::size_t position = 0; position < looks_.size(); ++position) {
      const auto& [label, is_record] = looks_[position];
      if (!label) continue;
      NodeTable::Node& node = nodes_[position];
      // Any backslash may stand for either name.
      const auto escapes = static_cast<std::uint64_t>(std::ranges::count(label->written, '\\'));
      count_copies(1, label->text.size(), label->place);
      count_copies(escapes, std::max(node.identifier.size(), graph_name_.size()), label->place);
      node.label = drawn_text(*label, is_record, node.identifier, graph_name_);
    }
  }

  Draft& draft_;
  Source& source_;
  Tokens tokens_;
  NodeTable nodes_;
  std::vector<Look> looks_;
  std::string graph_name_;
  std::uint64_t copied_bytes_ = 0;
  /// Gives for each node the last block that mentioned it.
  std::vector<std::size_t> seen_in_;
  std::size_t block_count_ = 0;
};

bool starts_dot(const Opening& opening) {
  Tokens tokens(opening.body, Tokens::Language::kDot);
  tokens.accept("strict");
  const bool directed = tokens.accept("digraph");
  if (!directed && !tokens.accept("graph")) return false;
  // A name that needs quotes is a fault in DOT, and no reason to take the text for something else.
  if (directed && opening.line.text.find('{') != kNowhere) return true;
  if (!tokens.peek().is("{")) tokens.take();
  // A title such as "Graph 1" may stand above JSON, whose first key is followed by a colon.
  return tokens.accept("{") && (directed || tokens.take().kind != Kind::kString || !tokens.peek().is(":"));
}

}  // namespace

TextFormat dot_format() {
  return {.id = InputFormat::kDot, .has_sign = starts_dot, .read = [](Draft& draft, std::string_view text) {
            DotReader(draft, text).read();
          }};
}

}  // namespace remat::text
