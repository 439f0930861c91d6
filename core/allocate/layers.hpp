#pragma once

#include <optional>
#include <vector>

#include "allocate/packing.hpp"
#include "allocate/work.hpp"
#include "graph/random.hpp"

namespace remat::allocation {

/// What makes one layer better than another.
struct LayerTaste {
  /// A section counts a quarter as much as the fullest when it holds this share less.
  double tolerance = 0.004;
  /// Added to an item's worth, as a share, for each factor of e in its size.
  double size_bonus = 0.002;
  /// The share of one section that each item forfeits, so that one long item beats several short ones.
  double fee = 0.5;

  [[nodiscard]] static LayerTaste drawn(Random& random);
};

/// Estimates the steps of one `lay_in_layers`, which visits every section of every item.
[[nodiscard]] std::int64_t layering_work(const Packing& packing);

/// Fills each valley with the chain of items that best covers its fullest sections, and never goes back.
/// `urgency` multiplies each section's weight. Nothing if the work runs out.
[[nodiscard]] std::optional<std::vector<Bytes>> lay_in_layers(const Packing& packing, const LayerTaste& taste,
                                                              std::span<const double> urgency, Work& work);

/// Lays the packing again and again, with more urgency wherever it last ended too high, until it is within
/// `target` or the passes or the work run out. Returns the lowest layout, if any was finished.
[[nodiscard]] std::optional<std::vector<Bytes>> refine_in_layers(const Packing& packing, Bytes target,
                                                                 int passes, Random& random, Work& work);

}  // namespace remat::allocation
