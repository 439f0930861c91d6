#include "text/read/names.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/typography.hpp"

namespace remat::text {
namespace {

std::vector<std::string_view> names_of(const Graph& graph) {
  std::vector<std::string_view> names(graph.size());
  for (OpIndex op = 0; op < graph.size(); ++op) names[op] = graph.name(op);
  return names;
}

}  // namespace

NameIndex::NameIndex(std::vector<std::string_view> names)
    : names_(std::move(names)), exact_(make_table(false)) {}
NameIndex::NameIndex(const Graph& graph) : NameIndex(names_of(graph)) {}

std::int32_t NameIndex::find(std::string_view name) {
  if (const std::int32_t position = find_exact(name); position != kMissing) return position;
  if (any_case_.empty()) any_case_ = make_table(true);
  return look_up(any_case_, name, true);
}

NameIndex::Table NameIndex::make_table(bool any_case) const {
  Table table(std::bit_ceil((2 * names_.size()) + 1));
  for (std::int32_t position = 0; std::cmp_less(position, names_.size()); ++position) {
    const auto [slot, tag] = slot_of(table, names_[position], any_case);
    table[slot] = {position, tag, table[slot].position != kMissing};
  }
  return table;
}

std::pair<std::size_t, std::uint16_t> NameIndex::slot_of(const Table& table, std::string_view name,
                                                         bool any_case) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t hash = name.size();
  for (const char c : name)
    hash = (hash ^ static_cast<unsigned char>(any_case ? lower(c) : c)) * kGoldenRatio;
  // Multiplying spreads bits only upwards, and the slot comes from the lowest.
  hash ^= hash >> 32U;
  const auto tag = static_cast<std::uint16_t>(hash >> 48U);
  const std::size_t mask = table.size() - 1;
  for (std::size_t slot = static_cast<std::size_t>(hash) & mask;; slot = (slot + 1) & mask) {
    if (table[slot].position == kMissing) return {slot, tag};
    if (table[slot].tag != tag) continue;
    const std::string_view other = names_[table[slot].position];
    if (any_case ? same_ignoring_case(name, other) : name == other) return {slot, tag};
  }
}

std::int32_t NameIndex::look_up(const Table& table, std::string_view name, bool any_case) const {
  const Slot& slot = table[slot_of(table, name, any_case).first];
  return slot.repeated ? kRepeated : slot.position;
}

std::string_view without_primes(std::string_view word) {
  const std::size_t counted = word.find_last_not_of("0123456789") + 1;
  std::string_view stem = word.substr(0, counted);
  for (std::size_t size = 0; std::exchange(size, stem.size()) != stem.size();) {
    for (const std::string_view prime : {"'", "*", "′", "″", "‴"}) {
      if (stem.ends_with(prime)) stem.remove_suffix(prime.size());
    }
  }
  return stem.size() == counted || (stem.empty() && word.starts_with('*')) ? word : stem;
}

std::vector<std::string> plain_names(const Graph& graph) {
  std::vector<std::string> names;
  names.reserve(graph.size());
  for (OpIndex op = 0; op < graph.size(); ++op) simplify_typography(names.emplace_back(graph.name(op)));
  return names;
}

std::optional<OpIndex> find_written_id(const Graph& graph, std::string_view word) {
  OpId id = 0;
  const char* begin = word.data();
  const char* end = begin + word.size();
  const auto result = std::from_chars(begin, end, id);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return graph.find_id(id);
}

std::vector<std::string_view> identifiers_of(const Graph& graph) {
  std::vector<std::string_view> identifiers;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (graph.alias(op).empty()) continue;
    if (identifiers.empty()) identifiers = names_of(graph);
    identifiers[op] = graph.alias(op);
  }
  return identifiers;
}

std::optional<OpIndex> find_output(const Graph& graph, std::string_view output) {
  const std::vector<std::string_view> identifiers = identifiers_of(graph);
  if (const auto found = std::ranges::find(identifiers, output); found != identifiers.end())
    return static_cast<OpIndex>(found - identifiers.begin());
  const std::optional<OpIndex> named = graph.find_name(output);
  return named ? named : find_written_id(graph, output);
}

std::optional<std::pair<std::string_view, std::int32_t>> split_result(std::string_view text) {
  const std::size_t bracket = text.rfind('[');
  if (bracket == kNowhere || !text.ends_with(']')) return std::nullopt;
  std::int32_t result = 0;
  const auto [end, error] = std::from_chars(&text[bracket + 1], &text.back(), result);
  if (error != std::errc() || end != &text.back() || result < 0) return std::nullopt;
  return std::pair(text.substr(0, bracket), result);
}

std::string output_by_id(const Graph& graph, OpIndex op) {
  std::string text = std::to_string(graph.id(op));
  while (graph.find_name(text)) text.insert(text.begin(), '0');
  return text;
}

}  // namespace remat::text
