#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "remat/graph.hpp"

namespace remat::text {

/// Finds names by their exact spelling, or failing that in any letter case.
class NameIndex {
 public:
  static constexpr std::int32_t kMissing = -1;
  static constexpr std::int32_t kRepeated = -2;

  /// The text of the names must outlive the index.
  explicit NameIndex(std::vector<std::string_view> names);
  explicit NameIndex(const Graph& graph);

  /// Returns the position of the only name that matches, or kMissing or kRepeated.
  [[nodiscard]] std::int32_t find_exact(std::string_view name) const { return look_up(exact_, name, false); }
  [[nodiscard]] std::int32_t find(std::string_view name);

 private:
  struct Slot {
    std::int32_t position = kMissing;
    /// Saves fetching names that cannot match, which took a fifth of the time to read a large graph.
    std::uint16_t tag = 0;
    bool repeated = false;
  };
  using Table = std::vector<Slot>;

  [[nodiscard]] Table make_table(bool any_case) const;
  /// Returns the slot that holds the name or would, and the name's tag.
  [[nodiscard]] std::pair<std::size_t, std::uint16_t> slot_of(const Table& table, std::string_view name,
                                                              bool any_case) const;
  [[nodiscard]] std::int32_t look_up(const Table& table, std::string_view name, bool any_case) const;

  std::vector<std::string_view> names_;
  Table exact_;
  /// Made when first needed.
  Table any_case_;
};

/// Drops the marks of a recomputation, as in `C'`, `C″`, `C′4` or `C*`.
[[nodiscard]] std::string_view without_primes(std::string_view word);

/// The operators' names with their typography simplified, as that of a text being read is.
[[nodiscard]] std::vector<std::string> plain_names(const Graph& graph);

/// Finds the operator with the id that `word` spells in plain digits.
[[nodiscard]] std::optional<OpIndex> find_written_id(const Graph& graph, std::string_view word);

/// Returns what each operator is called in its file, if labels name the operators, and otherwise none.
[[nodiscard]] std::vector<std::string_view> identifiers_of(const Graph& graph);

/// Returns what GraphFile::output means: the operator of that identifier, the last of that name, or else the
/// one of that id.
[[nodiscard]] std::optional<OpIndex> find_output(const Graph& graph, std::string_view output);

/// Splits `norm[1]` into `norm` and 1. Absent for text that does not end in a result's number.
[[nodiscard]] std::optional<std::pair<std::string_view, std::int32_t>> split_result(std::string_view text);

/// Text for which find_output gives `op` in any order of writing the operators: its id, padded with zeros
/// until it is no operator's name.
[[nodiscard]] std::string output_by_id(const Graph& graph, OpIndex op);

}  // namespace remat::text
