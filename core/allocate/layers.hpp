#pragma once

#include <optional>
#include <vector>

#include "allocate/packing.hpp"
#include "graph/random.hpp"
#include "job/work.hpp"

namespace remat::allocation {

/// These numbers decide which row of items is the best for a valley.
struct LayerParameters {
  /// A section counts a quarter as much as the fullest when it holds this share less.
  double tolerance = 0.004;
  /// An item's worth grows by this share for each factor of e in its size.
  double size_bonus = 0.002;
  /// Each item forfeits this share of one section, so that one long item beats several short ones.
  double fee = 0.5;

  [[nodiscard]] static LayerParameters drawn(Random& random);
};

/// Estimates the steps of one `lay_in_layers`, which visits every section of every item.
[[nodiscard]] std::int64_t layering_work(const Packing& packing);

/// Builds a layout from the bottom up, by filling each valley with the row of items that best covers its
/// fullest sections. `priority` must have a factor for each section's weight. Returns nothing if the work
/// runs out.
[[nodiscard]] std::optional<std::vector<Bytes>> lay_in_layers(const Packing& packing,
                                                              const LayerParameters& parameters,
                                                              std::span<const double> priority,
                                                              WorkLimit& work);

/// Lays the packing again and again, with more priority wherever it last ended too high, until it is within
/// `target` or the passes or the work run out. Returns the lowest layout, if any was finished.
[[nodiscard]] std::optional<std::vector<Bytes>> refine_in_layers(const Packing& packing, Bytes target,
                                                                 int passes, Random& random, WorkLimit& work);

}  // namespace remat::allocation
