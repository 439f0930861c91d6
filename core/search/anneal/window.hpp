#pragma once

#include <vector>

#include "search/anneal/annealer.hpp"

namespace remat::search {

/// A window is steps `begin` up to `end` of an order. Any other runs that start from the same results and
/// leave the same ones can take their place, whatever is done to the other windows.
struct Window {
  std::int32_t begin = 0;
  std::int32_t end = 0;
  /// This many bytes are live throughout the window and not read in it.
  Bytes background = 0;
  Time time = 0;
  Bytes peak = 0;
  /// The runs that repeat an earlier one of the same window take this long.
  Time repeated_time = 0;
  /// These results are made or read here, and are read again later.
  std::vector<Value> kept;
};

/// Cuts the whole order into windows of about `length` steps, at low points of memory. The first is about
/// `first_length` long, which lets another pass put its cuts elsewhere.
[[nodiscard]] std::vector<Window> cut_windows(const Instance& instance, const Order& order,
                                              std::int32_t length, std::int32_t first_length);

/// Anneals a window's runs in one slice, and returns the new runs, or none if it found only worse. The budget
/// must leave out the background; the pins and the limit on runs are set here.
[[nodiscard]] Order anneal_window(const Instance& instance, const Order& runs, const std::vector<Value>& kept,
                                  WalkSettings settings, Stop stop);

}  // namespace remat::search
