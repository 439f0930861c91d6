#pragma once

#include <vector>

#include "search/structure/reversals.hpp"

namespace remat::search {

/// A layer is a forward block and the backward block that reads its results, as steps of a Timeline. Either
/// may be empty. A reversal's forward blocks run from its first layer to its last, and the backward blocks in
/// reverse.
struct Layer {
  Step forward_begin = 0;
  Step forward_end = 0;
  Step backward_begin = 0;
  Step backward_end = 0;

  /// Returns the step for an entry of LayerRuns.
  [[nodiscard]] Step step_of(std::int32_t run) const {
    return run < 0 ? backward_begin - run - 1 : forward_begin + run;
  }
};

template <typename Visit>
void for_each_step(const Layer& layer, Visit visit) {
  for (Step step = layer.forward_begin; step < layer.forward_end; ++step) visit(step);
  for (Step step = layer.backward_begin; step < layer.backward_end; ++step) visit(step);
}

/// This grain suits the layers of most networks.
inline constexpr Step kUsualGrain = 8;

/// Cuts a reversal where few bytes cross, into layers of at least `grain` forward operators.
[[nodiscard]] std::vector<Layer> cut_into_layers(const Timeline& line, const Reversal& reversal, Step grain);

}  // namespace remat::search
