#include "search/tiling/tile.hpp"

#include <algorithm>
#include <utility>

namespace remat::search {
namespace {

/// Outputs that share this much of what the closest one does are as close; so many of them are compared.
constexpr double kAsClose = 0.9;
constexpr int kMostCompared = 48;
/// Comparing ends early once it has used an output's share of this part of the work, so large graphs finish.
constexpr std::int64_t kChoicesPart = 5;

}  // namespace

Tile::Tile(const Instance& instance, const Cones& cones, const TileRule& rule, WorkLimit& work)
    : instance_(instance),
      cones_(cones),
      rule_(rule),
      work_(work),
      work_per_choice_(work.left() / kChoicesPart / (cones.members.size() + 1)),
      in_tile_(instance.count()),
      whole_(cones.members.size()),
      shared_(whole_.size()),
      state_(whole_.size()) {
  for (std::int32_t output = 0; output < cones.members.size(); ++output) {
    for (const Op op : cones.members[output]) whole_[output] += weight(op);
  }
}

/// Measures how close the other outputs are that need what this one would add. That keeps tiles square.
double Tile::lookahead(std::int32_t output) {
  double sum = 0;
  for (const Op op : cones_.members[output]) {
    if (in_tile_[op] != 0) continue;
    double shares = 0;
    double demand = 0;
    for (const std::int32_t other : cones_.outputs[op]) {
      const bool is_left = state_[other] == State::kLeft;
      shares += is_left ? share(other) : 0;
      demand += is_left ? 1 : 1 - rule_.alignment;
    }
    sum += weight(op) * shares / demand;
    work_.spend(std::ssize(cones_.outputs[op]));
  }
  work_.spend(std::ssize(cones_.members[output]));
  return sum / (whole_[output] - shared_[output] + 1);
}

std::int32_t Tile::choose() {
  const auto added = [&](std::int32_t output) { return 1 - share(output); };
  double least = 1;
  for (const std::int32_t output : neighbours_) {
    if (state_[output] == State::kLeft) least = std::min(least, added(output));
  }
  work_.spend(std::ssize(neighbours_));
  std::int32_t best = kNone;
  double best_lookahead = -1;
  int compared = 0;
  const std::int64_t reserve = work_.left() - work_per_choice_;
  for (const std::int32_t output : neighbours_) {
    if (state_[output] != State::kLeft || added(output) * kAsClose > least) continue;
    if (const double own = lookahead(output); own > best_lookahead) {
      best = output;
      best_lookahead = own;
    }
    if (++compared == kMostCompared || work_.left() < reserve) break;
  }
  return best;
}

/// No later tile may run a `once` operator again, so the outputs that need one join the tile together.
void Tile::add(std::int32_t first) {
  const auto join = [&](std::int32_t output) {
    if (std::exchange(state_[output], State::kInTile) == State::kLeft) entries_.push_back({output});
  };
  std::size_t next = entries_.size();
  for (join(first); next < entries_.size(); ++next) {
    const std::int32_t output = entries_[next].output;
    entries_[next].added = whole_[output] - shared_[output];
    for (const Op op : cones_.members[output]) {
      if (std::exchange(in_tile_[op], 1) != 0) continue;
      ops_.push_back(op);
      for (const std::int32_t other : cones_.outputs[op]) {
        if (shared_[other] == 0) neighbours_.push_back(other);
        shared_[other] += weight(op);
        if (instance_.once[op] != 0) join(other);
      }
      work_.spend(std::ssize(cones_.outputs[op]));
    }
    entries_[next].end = ops_.size();
  }
}

bool Tile::grow() {
  const std::int32_t output = choose();
  if (output != kNone) add(output);
  return output != kNone;
}

bool Tile::restart(std::size_t count) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    state_[entries_[i].output] = i < count ? State::kDone : State::kLeft;
  }
  // Starting beside the last tile leaves fewer scraps.
  std::int32_t seed = count < entries_.size() ? entries_[count].output : kNone;
  for (const Op op : ops_) in_tile_[op] = 0;
  for (const std::int32_t output : neighbours_) shared_[output] = 0;
  entries_.clear();
  ops_.clear();
  neighbours_.clear();
  for (; seed == kNone && first_left_ < std::ssize(state_); ++first_left_) {
    if (state_[first_left_] == State::kLeft) seed = first_left_;
  }
  if (seed != kNone) add(seed);
  return seed != kNone;
}

}  // namespace remat::search
