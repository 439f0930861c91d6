#pragma once

#include <cstdint>
#include <vector>

#include "search/evaluate.hpp"
#include "search/structure/pieces.hpp"

namespace remat::search {

/// A step is a position in a Timeline. As a boundary, it lies just before that position.
using Step = Op;

/// A timeline is an order that runs everything once, divided into stages. Layers begin and end only where
/// stages do, so they do not depend on the order within a stage.
struct Timeline {
  /// This is the instance renumbered in that order, so that each operator is its own step.
  Instance steps;
  Profile profile;
  /// Holds the stage of each step and of the end, in ascending order.
  std::vector<std::int32_t> stage;

  [[nodiscard]] Step size() const { return steps.count(); }
  [[nodiscard]] bool starts_stage(Step step) const { return step == 0 || stage[step] != stage[step - 1]; }
  /// Returns the last step that reads the value or, if none does, the step that makes it.
  [[nodiscard]] Step last_read(Value value) const {
    return steps.users[value].empty() ? steps.producer[value] : steps.users[value].back();
  }
  /// Returns the values that these steps make.
  [[nodiscard]] auto values(Step begin, Step end) const {
    return std::views::iota(steps.first_result[begin], steps.first_result[end]);
  }
};

/// Follows the given order, with a stage for each step.
[[nodiscard]] Timeline timeline_of(const Instance& instance, const Order& order);

/// Runs piece after piece, with a stage for each step along the piece's longest paths. An operator off
/// those paths runs as soon as it can, unless waiting for its first reader holds no more memory.
[[nodiscard]] Timeline structural_timeline(const Instance& instance, const Pieces& pieces);

}  // namespace remat::search
