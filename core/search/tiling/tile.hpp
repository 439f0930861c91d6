#pragma once

#include <span>

#include "search/tiling/cones.hpp"

namespace remat::search {

/// Says how tiles are shaped.
struct TileRule {
  /// A tile ends only before an output that adds this share of the most that one has added: a new row.
  double least_jump = 0;
  /// From 0 to 1, how much a tile prefers to use up what earlier tiles have begun on.
  double alignment = 0;
  /// If false, all operators weigh the same, which favours sharing long computations over slow loads.
  bool weighs_time = true;
};

/// Grows one tile after another from the outputs that are left, each time by the output that has most in
/// common with it.
class Tile {
 public:
  /// An output, with the number of operators and the time that the tile has gained by it.
  struct Entry {
    std::int32_t output = 0;
    std::size_t end = 0;
    double added = 0;
  };

  Tile(const Instance& instance, const Cones& cones, const TileRule& rule, WorkLimit& work);

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  /// All that the first so many outputs need, inputs first.
  [[nodiscard]] std::span<const Op> ops(std::size_t count) const {
    return std::span(ops_).first(entries_[count - 1].end);
  }

  /// Adds the closest output. Returns false if none is left that has anything in common with the tile.
  bool grow();
  /// Takes the first so many outputs away for good, and starts a new tile. Returns false if no output is
  /// left. `count` must be a number of entries that the tile has had.
  bool restart(std::size_t count);

 private:
  [[nodiscard]] double weight(Op op) const {
    return rule_.weighs_time ? static_cast<double>(instance_.time[op]) + 1 : 1;
  }
  [[nodiscard]] double share(std::int32_t output) const { return shared_[output] / whole_[output]; }
  [[nodiscard]] double lookahead(std::int32_t output);
  [[nodiscard]] std::int32_t choose();
  void add(std::int32_t first);

  const Instance& instance_;
  const Cones& cones_;
  TileRule rule_;
  WorkLimit& work_;
  std::int64_t work_per_choice_;
  std::vector<Entry> entries_;
  std::vector<Op> ops_;
  std::vector<std::uint8_t> in_tile_;
  // For each output, these are the weight of its cone, and of the part of that in the tile.
  std::vector<double> whole_;
  std::vector<double> shared_;
  enum class State : std::uint8_t { kLeft, kInTile, kDone };
  std::vector<State> state_;
  /// These outputs share something with the tile.
  std::vector<std::int32_t> neighbours_;
  std::int32_t first_left_ = 0;
};

}  // namespace remat::search
