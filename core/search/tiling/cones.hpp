#pragma once

#include <optional>
#include <vector>

#include "job/work.hpp"
#include "search/instance.hpp"

namespace remat::search {

/// A wide graph seen from its end: the operators that only gather results, and the outputs that they gather.
struct Cones {
  /// Tells for each operator whether it only gathers results.
  std::vector<std::uint8_t> gathers;
  /// For each output, its cone: all that it needs and then itself, ascending.
  Adjacency members;
  /// Lists for each operator the outputs that need it.
  Adjacency outputs;
};

/// Gives nothing if one output needs most of the graph, as in a training step, or if the work runs out.
[[nodiscard]] std::optional<Cones> find_cones(const Instance& instance, WorkLimit work);

}  // namespace remat::search
