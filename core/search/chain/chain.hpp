#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "search/instance.hpp"

// These types model a reversal as Rockmate does: as a chain of layers, each with a few ways to run it.
namespace remat::search {

/// Lists runs in a layer. Forward steps count from 0 and backward steps from -1 down, each within its block.
using LayerRuns = std::vector<std::int32_t>;

/// Describes one way to run a layer. Memory counts its inputs, and both times count what `back` recomputes.
struct Option {
  /// The layer holds this many bytes from its forward block to its backward block.
  Bytes kept = 0;
  /// The forward block peaks at the first if the next layer follows, and at the second if that layer is done.
  Bytes forward_peak = 0;
  Bytes alone_peak = 0;
  Bytes backward_peak = 0;
  /// The layer takes `through` if the next layer follows it, and `alone` if that layer is done.
  double through = 0;
  double alone = 0;

  [[nodiscard]] double priced(double price) const { return through + price * static_cast<double>(kept); }
};

struct OptionRuns {
  LayerRuns through;
  LayerRuns alone;
  /// These are the backward block's steps with their recomputations.
  LayerRuns back;
};

struct LayerOptions {
  std::vector<Option> options;
  std::vector<OptionRuns> runs;
  /// A checkpoint at this layer takes this many bytes.
  Bytes inputs = 0;
  /// So much more is live before the backward block than after it, apart from recomputable values.
  Bytes gradients = 0;
  /// No option has a lower peak, with the gradients.
  Bytes least_peak = kMaxValue;
  /// A pass runs forward and keeps nothing. Its second peak is with the inputs held as a checkpoint.
  LayerRuns pass;
  double pass_cost = 0;
  Bytes pass_peak = 0;
  Bytes held_pass_peak = 0;

  [[nodiscard]] const Option& best_at(double price) const {
    return *std::ranges::min_element(options, {},
                                     [price](const Option& option) { return option.priced(price); });
  }
};

struct Link {
  const LayerOptions* layer = nullptr;
  /// This much is in use after the backward block, whatever is chosen.
  Bytes ambient = 0;

  /// Returns the bytes in use during all forward runs made while this layer's backward block is next.
  [[nodiscard]] Bytes waiting() const { return ambient + layer->gradients; }
  /// Returns the memory that an option needs, given what is waiting.
  [[nodiscard]] Bytes need(const Option& option, Bytes waiting) const {
    return std::max(option.forward_peak + waiting, option.backward_peak + ambient);
  }
  [[nodiscard]] Bytes need_alone(const Option& option) const {
    return std::max(option.alone_peak + waiting(), option.backward_peak + ambient);
  }
  bool operator==(const Link&) const = default;
};

using Chain = std::span<const Link>;

/// A pick is one decision along a chain: to run a layer by one of its options, or to pass over a segment of
/// layers, keeping only its inputs, and come back for it. A segment's own picks follow it in the list.
struct Pick {
  std::int32_t length = 1;
  /// This indexes the layer's options, or is kNone for a segment.
  std::int32_t option = kNone;
  /// A segment has this many picks inside it, at any depth.
  std::int32_t inside = 0;

  [[nodiscard]] bool is_segment() const { return option == kNone; }
};

struct ChainPlan {
  /// A segment that is the last pick of its own segment needs no pass.
  std::vector<Pick> picks;
  double cost = 0;
};

}  // namespace remat::search
