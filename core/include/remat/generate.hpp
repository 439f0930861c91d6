#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "remat/plan.hpp"

// These make graphs to learn from, test on and measure with. The same name, size and seed give the same graph
// anywhere.
namespace remat::generate {

/// Describes a family of graphs that grow with a size.
struct Shape {
  std::string_view name;
  std::string_view summary;
  /// This says what the size counts, in the plural. It is empty for an example of one size.
  std::string_view size_unit;
  std::int32_t default_size = 1;
  std::int32_t min_size = 1;
  std::int32_t max_size = 1;
  /// Each unit of size adds about this many operators.
  std::int32_t operators_per_unit = 1;
  Problem (*build)(std::int32_t size, std::uint64_t seed) = nullptr;

  /// Returns the allowed size that comes nearest to this many operators.
  [[nodiscard]] std::int32_t size_for(std::int32_t operators) const;
};

[[nodiscard]] std::span<const Shape> shapes();
/// Returns null for an unknown name.
[[nodiscard]] const Shape* find_shape(std::string_view name);

/// Returns the graph with its output, its rule and a budget that takes some planning to meet.
/// Throws std::invalid_argument for an unknown name or a size out of range.
[[nodiscard]] Problem make(std::string_view name, std::int32_t size, std::uint64_t seed = 1);

struct Shuffled {
  Graph graph;
  /// Each operator of the original now has this position.
  std::vector<OpIndex> position;
};

/// Returns the same graph in a random topological order, with inputs in a random order and ids and names that
/// say nothing. A result that changes much with this leaned on how the graph was written down.
[[nodiscard]] Shuffled shuffle(const Graph& graph, std::uint64_t seed);
[[nodiscard]] Problem shuffle(const Problem& problem, std::uint64_t seed);

}  // namespace remat::generate
