#pragma once

#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// Cuts one topological order into consecutive stages, in linear memory.
///
/// As a segment's end moves on, its cost changes by one amount for every start, less a few amounts for all
/// starts up to some position. An earlier start that is no dearer than a later one therefore stays so, and
/// the starts worth keeping form a list of falling costs whose last entry is the cheapest.
class Cutter {
 public:
  Cutter(const Model& model, Order order);

  /// Returns the best cut into at most `stages`, with the fewest stages that achieve it. With a `tolerance`,
  /// the bottleneck may be that share above the best.
  [[nodiscard]] Split best_cut(std::int32_t stages, double tolerance = 0);

 private:
  /// A stage costs this amount less if it starts at `last_start` or earlier.
  struct Saving {
    std::int32_t last_start = 0;
    Cost amount = 0;
  };
  /// This records the stage by which a position between operators was first reached.
  struct Arrival {
    std::int32_t from = -1;
    Cost bottleneck = 0;
  };

  [[nodiscard]] bool cut_within(Cost limit, std::int32_t stages);
  void sweep(Cost limit);
  void add_start(std::int32_t position);
  void save(Saving saving);
  void write_cut(Split& split) const;

  Order order_;
  /// These are indexed by position in the order.
  std::vector<Cost> time_before_;
  std::vector<Cost> gains_;
  std::vector<Saving> savings_;
  std::vector<std::int32_t> savings_begin_;

  std::vector<Arrival> arrivals_;
  /// These positions were first reached with the current number of stages, and with one more.
  std::vector<std::int32_t> starts_;
  std::vector<std::int32_t> ends_;
  /// The list of starts is a union-find that leads from a position to the last listed one not after it. Each
  /// listed start knows the next, and how much cheaper that is.
  std::vector<std::int32_t> listed_;
  std::vector<std::int32_t> next_;
  std::vector<Cost> lead_;
  std::int32_t cheapest_ = 0;
  Cost least_cost_ = 0;
};

}  // namespace remat::stages
