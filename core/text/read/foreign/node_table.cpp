#include "text/read/foreign/node_table.hpp"

#include <algorithm>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

/// These are the attributes of Graphviz, D3 and NetworkX that take numbers only to draw, with spaces around
/// each.
constexpr std::string_view kDrawingAttributes =
    " alpha area arrowsize class color colorscheme comment constraint decorate distortion dpi fillcolor"
    " fixedsize fontcolor fontsize fx fy gradientangle group head_lp headlabel headport height id index"
    " label labelangle labeldistance labelfontsize layer len level lp margin minlen nodesep opacity"
    " orientation pencolor penwidth peripheries pin pos radius rank ranksep rects regular samehead"
    " sametail samplepoints shape showboxes sides skew sortv subset tail_lp taillabel tailport tooltip"
    " vertices vx vy width x xlabel xlp y z ";

bool is_plain_id(const NodeTable::Node& node) {
  constexpr std::size_t kMaxDigits = 16;
  const std::string& text = node.identifier;
  return !text.empty() && std::ranges::all_of(text, is_digit) && (text == "0" || text[0] != '0') &&
         (text.size() < kMaxDigits || parse_number(text, Quantity::kCount).error.empty());
}

}  // namespace

std::optional<std::size_t> NodeTable::find(const std::string& identifier) const {
  const auto found = positions_.find(identifier);
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

std::size_t NodeTable::mention(std::string identifier, Place place) {
  if (const std::optional<std::size_t> known = find(identifier)) return *known;
  source_.check_limit(nodes_.size() + 1, source_.limits().operators, "operators", place);
  positions_.emplace(identifier, nodes_.size());
  nodes_.push_back({std::move(identifier), place});
  return nodes_.size() - 1;
}

NodeTable::Edges NodeTable::connect(std::span<const std::size_t> tails, std::span<const std::size_t> heads,
                                    Place place) {
  const std::size_t begin = edges_.size();
  source_.check_limit(begin + (std::uint64_t{tails.size()} * heads.size()), source_.limits().edges, "edges",
                      place);
  if (draft_.options().reverse_edges) std::swap(tails, heads);
  for (const std::size_t head : heads) {
    for (const std::size_t tail : tails) {
      edges_.push_back({static_cast<std::int32_t>(tail), static_cast<std::int32_t>(head)});
      nodes_[tail].has_readers = true;
    }
  }
  return {begin, edges_.size()};
}

void NodeTable::clear(Operator& op, Key key) {
  if (key == Key::kRunMem) op.run_mem = 0;
  if (key == Key::kOutputMem) op.output_mem = kUnset;
  if (key == Key::kTimeCost) op.time_cost = kUnset;
  if (key == Key::kOnce) op.once = false;
  if (key == Key::kInplace) op.marks.inplace.reset();
  if (key == Key::kIdentity) op.marks.identity.reset();
  if (key == Key::kIgnores) op.marks.ignores.clear();
  if (key == Key::kExternal) op.marks.external = false;
  if (key == Key::kDevice) op.marks.device = 0;
}

void NodeTable::set_results(Operator& op, std::string_view sizes, Place place) {
  if (draft_.options().size_key || draft_.passes_over()) return;
  op.results.clear();
  for (const std::string_view size : split_list(sizes))
    op.results.push_back(source_.number(size, Quantity::kSize, "a result's size", place));
}

void NodeTable::set(Operator& op, std::string_view key, std::string_view value, Place place) {
  const Refer refer = [&](std::string_view word, Place at) {
    source_.check_limit(references_.size() + 1, source_.limits().edges, "marks", at);
    references_.push_back({std::string(word), at});
    return static_cast<OpId>(references_.size() - 1);
  };
  const Key part = draft_.key_of(key);
  if (part < Key::kRunMem)
    return is_spelt(key, "results") ? set_results(op, value, place) : offer(key, value, place);
  if (part != key_of(key)) draft_.figures().note_key(key);
  if (value.empty()) {
    clear(op, part);
  } else if (part == Key::kIgnores) {
    for (const std::string_view item : split_list(value))
      set_part(op, part, unquote(item), place, source_, refer);
  } else {
    set_part(op, part, value, place, source_, refer);
  }
  // One attribute may be named for both costs.
  if (part == Key::kOutputMem && draft_.is_time_key(key))
    op.time_cost = value.empty() ? kUnset : source_.times().read(value, "time_cost", place);
}

void NodeTable::set(Operator& op, const JsonValue& member) {
  using Kind = JsonValue::Kind;
  const Key part = draft_.key_of(member.key);
  // Other tools have flags called inplace, which name no input.
  if (member.kind == Kind::kNull || (is_reference(part) && member.kind == Kind::kBoolean)) return;
  const bool is_results = is_spelt(member.key, "results");
  if (is_results && draft_.passes_over()) return;
  if (member.kind != Kind::kArray || (part != Key::kIgnores && !is_results))
    return set(op, member.key, part >= Key::kRunMem ? member.scalar() : member.text, member.place);
  std::string list;
  for (const JsonValue& item : member.items) list += enquote(item.scalar()) + ',';
  // An operator that only has an effect makes a result of no bytes.
  set(op, member.key, is_results && list.empty() ? "0" : list, member.place);
}

void NodeTable::set(Edges edges, std::string_view key, std::string_view value, Place place) {
  if (value.empty()) return;
  const std::span made = std::span(edges_).subspan(edges.begin, edges.end - edges.begin);
  if (draft_.key_of(key) == Key::kOutputMem && (draft_.options().size_key || !draft_.passes_over())) {
    if (draft_.options().size_key) draft_.figures().note_key(key);
    if (edge_size_ == nullptr) edge_size_ = place;
    const Bytes size = source_.number(value, Quantity::kSize, key, place);
    for (const Edge& edge : made) {
      nodes_[edge.producer].sent = std::max(nodes_[edge.producer].sent, size);
      nodes_[edge.reader].receives_sizes = true;
    }
  } else if (is_spelt(key, "result") && looks_numeric(value)) {
    if (draft_.passes_over()) return;
    const std::int32_t result = source_.index(value, "result", place);
    for (Edge& edge : made) edge.result = result;
  } else {
    offer(key, value, place);
  }
}

void NodeTable::offer(std::string_view key, std::string_view value, Place place) {
  if (!looks_numeric(value) || kDrawingAttributes.find(' ' + lower(key) + ' ') != kNowhere) return;
  // One of our own keys, but in the wrong place. A cost that another key has replaced is no news.
  if (const Key known = draft_.key_of(key);
      known != Key::kUnknown && known != Key::kName && known != Key::kInputs) {
    return source_.warn(place, cite(key) + " means nothing here and was ignored; it belongs to " +
                                   (is_setting(known) ? "the graph" : "a node"));
  }
  if (key_of(key) == Key::kUnknown) draft_.figures().offer(key, value, place);
}

void NodeTable::take_sizes_from_edges() {
  const ReadOptions& options = draft_.options();
  const auto has_size = [](const Node& node) { return !lacks_sizes(node.op); };
  const bool nodes_have_sizes = std::ranges::any_of(nodes_, has_size);
  draft_.origin().has_both_sizes = nodes_have_sizes && edge_size_ != nullptr;
  if (draft_.origin().has_both_sizes && !options.sizes_from) {
    source_.warn(edge_size_,
                 "both nodes and edges have sizes, and a node's own was taken; choose nodes or edges with " +
                     options.name_of("--sizes-from"));
  }
  if (options.sizes_from == SizesFrom::kEdges && edge_size_ == nullptr)
    fail(nullptr, options.name_of("--sizes-from") + " asks for the sizes on edges, and no edge has one");
  if (edge_size_ == nullptr || options.sizes_from == SizesFrom::kNodes) return;
  const bool only_edges = !nodes_have_sizes || options.sizes_from == SizesFrom::kEdges;
  for (Node& node : nodes_) {
    if (!only_edges && has_size(node)) continue;
    node.op.results.clear();
    node.op.output_mem = node.sent;
    // Where edges carry the data, a node with none from it sends nothing.
    const bool sends_nothing = !node.has_readers && (only_edges || node.receives_sizes);
    if (sends_nothing && !options.default_size && !options.lenient) node.op.output_mem = 0;
  }
}

/// When every identifier is a number, those are the ids.
void NodeTable::add_operators() {
  const bool numbered = std::ranges::all_of(nodes_, is_plain_id);
  OpId position = 0;
  for (Node& node : nodes_) {
    node.op.id = numbered ? source_.number(node.identifier, Quantity::kCount, "id", node.place) : position++;
    node.op.name = node.label && (numbered || !node.label->empty()) ? *node.label : node.identifier;
    if (!numbered && node.op.name != node.identifier) node.op.alias = node.identifier;
  }
  const auto resolve = [&](ResultRef& mark) {
    const auto& [identifier, place] = references_[static_cast<std::size_t>(mark.op)];
    const std::optional<std::size_t> found = find(identifier);
    if (!found) fail(place, "no node is called " + cite(identifier));
    mark.op = nodes_[*found].op.id;
  };
  for (Draft::Output& output : draft_.outputs()) {
    const std::optional<std::size_t> node = find(output.op);
    if (!node && output.is_id) fail(output.place, "no node is called " + cite(output.op));
    if (node) output = {std::to_string(nodes_[*node].op.id), true, output.result, output.place};
  }
  for (const auto& [producer, reader, result] : std::exchange(edges_, {}))
    nodes_[reader].op.inputs.push_back({nodes_[producer].op.id, result});
  for (Node& node : nodes_) {
    Operator& op = node.op;
    std::ranges::for_each(op.marks.ignores, resolve);
    if (op.marks.inplace) resolve(*op.marks.inplace);
    if (op.marks.identity) resolve(*op.marks.identity);
    draft_.add(op, node.place);
  }
}

void NodeTable::finish() {
  if (source_.stopped()) return;
  take_sizes_from_edges();
  add_operators();
  draft_.build();
}

}  // namespace remat::text
