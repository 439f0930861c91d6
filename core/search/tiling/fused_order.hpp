#pragma once

#include "search/instance.hpp"

namespace remat::search {

/// Says what a chain of loop nests, such as Y = (X A) B, holds whole while its operands stream past.
enum class Stationary : std::uint8_t {
  /// The product X A. The nests run one after another, each split into parts that share nothing else.
  kIntermediate,
  /// X and the sums of Y, which suits a wide X A. Each piece of that is made when the last nest needs it.
  kOutputs,
};

/// Lists every operator once. The instance's last operator must be one that only gathers the outputs.
[[nodiscard]] Order fused_order(const Instance& instance, Stationary stationary);

}  // namespace remat::search
