#include "search/structure/timeline.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"
#include "graph/surroundings.hpp"

namespace remat::search {
namespace {

/// A larger stage is a whole branch beside the longest path, and is divided by depth.
constexpr Step kLargestStage = 64;
/// An operator that joins two branches may be a weight's gradient, whose reader can be arbitrarily far off.
constexpr std::int32_t kLongestJoinDelay = 16;
/// An input this many times smaller than another is a scale or a seed, not a branch.
constexpr Bytes kScalarRatio = 1024;

struct Place {
  std::int32_t piece = 0;
  /// The operator runs with this step of the longest paths. It is kNone while it reads nothing from them.
  std::int32_t anchor = kNone;
  /// The rank rises along every edge.
  std::int32_t rank = 0;
  /// Breaks ties without regard to ids.
  std::uint32_t hash = 0;
  Op op = 0;

  auto operator<=>(const Place&) const = default;
};

class Placer {
 public:
  Placer(const Instance& instance, const Pieces& pieces)
      : instance_(instance),
        pieces_(pieces),
        places_(instance.count()),
        critical_(instance.count()),
        last_anchor_(instance.count(), kNone),
        hold_(instance.count()) {}

  std::vector<Place> place() && {
    find_longest_paths();
    for (Op op = 0; op < instance_.count(); ++op) place_early(op);
    for (Op op = instance_.count(); op-- > 0;) delay_if_free(op);
    add_hashes();
    return std::move(places_);
  }

 private:
  void add_hashes() {
    std::vector<std::uint64_t> hashes(instance_.count());
    for (Op op = 0; op < instance_.count(); ++op) hashes[op] = mix(instance_.made[op], instance_.time[op]);
    hash_surroundings(hashes, instance_.inputs, instance_.readers);
    for (Place& place : places_) place.hash = static_cast<std::uint32_t>(hashes[place.op]);
  }

  [[nodiscard]] auto within_piece(const Adjacency& edges, Op op) const {
    return edges[op] |
           std::views::filter([this, op](Op other) { return pieces_.of[other] == pieces_.of[op]; });
  }

  void find_longest_paths() {
    std::vector<std::int32_t> length(pieces_.count);
    for (Op op = 0; op < instance_.count(); ++op) {
      Place& place = places_[op] = {.piece = pieces_.of[op], .op = op};
      for (const Op input : within_piece(instance_.inputs, op)) {
        place.rank = std::max(place.rank, places_[input].rank + 1);
      }
      length[place.piece] = std::max(length[place.piece], place.rank);
    }
    for (Op op = instance_.count(); op-- > 0;) {
      if (places_[op].rank == length[pieces_.of[op]]) critical_[op] = 1;
      if (critical_[op] == 0) continue;
      for (const Op input : within_piece(instance_.inputs, op)) {
        if (places_[input].rank + 1 == places_[op].rank) critical_[input] = 1;
      }
    }
  }

  void place_early(Op op) {
    Place& place = places_[op];
    if (critical_[op] != 0) place.anchor = place.rank;
    Bytes inputs_hold = 0;
    for (const Op input : within_piece(instance_.inputs, op)) {
      place.anchor = std::max(place.anchor, places_[input].anchor);
      inputs_hold += hold_[input];
    }
    for (const Op input : within_piece(instance_.inputs, op)) {
      last_anchor_[input] = std::max(last_anchor_[input], place.anchor);
    }
    const bool moves_with_reader = place.anchor == kNone || instance_.readers[op].size() == 1;
    hold_[op] = moves_with_reader ? std::min(instance_.made[op], inputs_hold) : instance_.made[op];
  }

  [[nodiscard]] bool can_wait(Op op, std::int32_t anchor) const {
    Bytes held = 0;
    Bytes largest = 0;
    for (const Op input : instance_.inputs[op]) largest = std::max(largest, instance_.made[input]);
    int branches = 0;
    for (const Op input : within_piece(instance_.inputs, op)) {
      if (instance_.made[input] < largest / kScalarRatio) continue;
      if (places_[input].anchor != kNone) ++branches;
      if (last_anchor_[input] < anchor) held += hold_[input];
    }
    return held <= instance_.made[op] && (branches < 2 || anchor - places_[op].anchor <= kLongestJoinDelay);
  }

  void delay_if_free(Op op) {
    constexpr std::int32_t kNever = std::numeric_limits<std::int32_t>::max();
    if (critical_[op] != 0) return;
    std::int32_t anchor = kNever;
    std::int32_t rank = kNever;
    for (const Op reader : within_piece(instance_.readers, op)) {
      anchor = std::min(anchor, places_[reader].anchor);
      rank = std::min(rank, places_[reader].rank - 1);
    }
    if (anchor == kNever || !can_wait(op, anchor)) return;
    places_[op].anchor = anchor;
    places_[op].rank = rank;
  }

  const Instance& instance_;
  const Pieces& pieces_;
  std::vector<Place> places_;
  std::vector<std::uint8_t> critical_;
  /// Holds the latest anchor among each operator's readers, before any is delayed.
  std::vector<std::int32_t> last_anchor_;
  /// Holds the least memory that stays in use for each operator's sake while its reader waits.
  std::vector<Bytes> hold_;
};

}  // namespace

Timeline timeline_of(const Instance& instance, const Order& order) {
  Timeline line{.steps = unroll(instance, order), .stage = std::vector<std::int32_t>(order.size() + 1)};
  line.profile = memory_profile(line.steps, file_order(line.steps));
  std::iota(line.stage.begin(), line.stage.end(), 0);
  return line;
}

Timeline structural_timeline(const Instance& instance, const Pieces& pieces) {
  std::vector<Place> places = Placer(instance, pieces).place();
  sort_stably(places);
  Order order(places.size());
  std::ranges::transform(places, order.begin(), &Place::op);
  Timeline line = timeline_of(instance, order);

  const auto anchor = [&places](Step step) { return std::tie(places[step].piece, places[step].anchor); };
  std::int32_t stage = 0;
  for (Step begin = 0, end = 0; begin < line.size(); begin = end, ++stage) {
    while (end < line.size() && anchor(end) == anchor(begin)) ++end;
    for (Step step = begin; step < end; ++step) {
      if (end - begin > kLargestStage && step > begin && places[step].rank != places[step - 1].rank) ++stage;
      line.stage[step] = stage;
    }
  }
  line.stage.back() = stage;
  return line;
}

}  // namespace remat::search
