#include "allocate/min_conflicts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "allocate/min_tree.hpp"
#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

/// Each new capacity takes off one part in this many of the way to the target.
constexpr Bytes kCapacitySteps = 10;
/// Items that are set aside may add one part in this many of that way.
constexpr Bytes kAsideShare = 16;
/// One search gains less on a long trace, so it can afford less.
constexpr Bytes kLongTraceAsideShare = 64;
/// An item counts as tiny if this many like it would fit in what remains of that share.
constexpr Bytes kLeastAsideItems = 16;
/// A packing with more items than this is a long trace.
constexpr ItemIndex kLongTrace = 10'000;
constexpr std::size_t kFirstMoves = 64;
constexpr std::int64_t kStepsPerMove = 200;
constexpr std::int64_t kStepsPerNeighbour = 70;
/// Sums of millions of weights stay within 64 bits.
constexpr std::int64_t kMaxWeight = std::int64_t{1} << 40;
/// An item gains one part in this many of the weight that it evicts.
constexpr std::int64_t kWeightGain = 32;

class MinConflicts {
 public:
  MinConflicts(const Packing& packing, std::vector<Bytes> offsets, Random& random, WorkLimit& work)
      : packing_(packing),
        offsets_(std::move(offsets)),
        placed_(packing.size()),
        weights_(packing.size()),
        random_(random),
        work_(work) {}

  std::vector<Bytes> run(Bytes target) && {
    Bytes height = packing_.height(offsets_);
    take_items(height, (height - target) / (is_long() ? kLongTraceAsideShare : kAsideShare));
    for (height = packing_.height(offsets_); height > target && !work_.exhausted();
         height = packing_.height(offsets_)) {
      lower_to(height - 1 - (height - target) / kCapacitySteps);
    }
    for (const ItemIndex item : aside_) {
      offsets_[item] = align_up(height, packing_.items[item].alignment);
      height = offsets_[item] + packing_.items[item].room;
    }
    return std::move(offsets_);
  }

 private:
  /// From this offset up, the item being placed overlaps this much more weight.
  struct Change {
    Bytes offset = 0;
    std::int64_t weight = 0;
  };

  [[nodiscard]] bool is_long() const { return packing_.size() > kLongTrace; }

  /// Gives each item its first weight. Tiny items with long lives hardly affect the height, yet can be most
  /// of every item's neighbours, so up to `allowance` bytes of them are set aside, to be stacked on top.
  void take_items(Bytes height, Bytes allowance) {
    // In a long trace it often pays to leave long lives almost fixed, since moving one disturbs so many
    // others.
    const bool pins_long_lives = is_long() && random_.chance(0.5);
    const auto thickness = [&](ItemIndex item) {
      return static_cast<double>(packing_.items[item].room) / packing_.items[item].span.width();
    };
    for (const ItemIndex index :
         sorted_indices(offsets_.size(), [&](auto a, auto b) { return thickness(a) < thickness(b); })) {
      const Item& item = packing_.items[index];
      if (item.room <= allowance / kLeastAsideItems) {
        allowance -= item.room;
        aside_.push_back(index);
        offsets_[index] = 0;
        continue;
      }
      placed_.set(index, -item.span.end);
      // Long lives are the hardest to place again. Square roots are the same on every platform.
      const double width = item.span.width();
      const double share = static_cast<double>(item.room) / static_cast<double>(height);
      const double weight =
          1024 * std::sqrt(share * width * std::sqrt(width)) * (pins_long_lives ? width : 1);
      weights_[index] = 1 + static_cast<std::int64_t>(std::min<double>(weight, kMaxWeight));
    }
    work_.spend(2 * kStepsPerMove * packing_.size());
  }

  void lower_to(Bytes capacity) {
    const auto top = [&](ItemIndex item) { return offsets_[item] + packing_.items[item].size; };
    std::vector<ItemIndex> high;
    for (ItemIndex item = 0; item < packing_.size(); ++item) {
      if (top(item) > capacity) high.push_back(item);
    }
    work_.spend(std::int64_t{8} * packing_.size());
    if (!is_long()) return move_below(high, capacity, std::numeric_limits<std::size_t>::max());
    // In a long trace the items go one at a time from the highest, so that running out of work loses little.
    sort_stably(high, [&](ItemIndex a, ItemIndex b) { return top(a) > top(b); });
    for (const ItemIndex item : high) {
      // Evictions can spread faster than they are resolved, so a long attempt is taken back and made again.
      for (std::size_t moves = kFirstMoves; top(item) > capacity && !work_.exhausted(); moves += moves / 4)
        move_below({&item, 1}, capacity, moves);
    }
  }

  /// Moves the items and all that they evict. If that takes too many moves or the work runs out, it restores
  /// the layout, but keeps the weights.
  void move_below(std::span<const ItemIndex> items, Bytes capacity, std::size_t most_moves) {
    undo_.clear();
    for (const ItemIndex item : items) evict(item);
    while (!evicted_.empty() && undo_.size() < most_moves && !work_.exhausted()) {
      std::swap(evicted_[random_.below(static_cast<std::int32_t>(evicted_.size()))], evicted_.back());
      const ItemIndex item = evicted_.back();
      evicted_.pop_back();
      undo_.emplace_back(item, offsets_[item]);
      place(item, capacity);
    }
    if (evicted_.empty()) return;
    for (; !undo_.empty(); undo_.pop_back()) offsets_[undo_.back().first] = undo_.back().second;
    for (const ItemIndex item : evicted_) placed_.set(item, -packing_.items[item].span.end);
    evicted_.clear();
  }

  void evict(ItemIndex item) {
    placed_.set(item, MinTree::kAbsent);
    evicted_.push_back(item);
  }

  void place(ItemIndex index, Bytes capacity) {
    const Item& item = packing_.items[index];
    find_neighbours(item.span);
    const auto [offset, overlap] = least_overlap(item, capacity - item.size);
    for (const ItemIndex other : neighbours_) {
      if (offsets_[other] < offset + item.room && offset < offsets_[other] + packing_.items[other].room)
        evict(other);
    }
    offsets_[index] = offset;
    placed_.set(index, -item.span.end);
    // An item that is hard to place grows dearer to evict, which keeps the search from cycling.
    weights_[index] = std::min(kMaxWeight, weights_[index] + (overlap + kWeightGain - 1) / kWeightGain);
    work_.spend(kStepsPerMove + kStepsPerNeighbour * std::ssize(neighbours_));
  }

  void find_neighbours(Span span) {
    neighbours_.clear();
    for (ItemIndex other = placed_.find(0, -span.begin - 1);
         other != MinTree::kAbsent && packing_.items[other].span.begin < span.end;
         other = placed_.find(other + 1, -span.begin - 1)) {
      neighbours_.push_back(other);
    }
  }

  /// Returns the offset up to `highest` that overlaps the least weight, with that weight. Among equals it
  /// takes the tightest gap.
  Change least_overlap(const Item& item, Bytes highest) {
    changes_.assign({{0, 0}, {highest + 1, 0}});
    for (const ItemIndex other : neighbours_) {
      const Bytes from = std::max<Bytes>(0, offsets_[other] - item.room + 1);
      const Bytes until = offsets_[other] + packing_.items[other].room;
      if (from <= highest) changes_.push_back({from, weights_[other]});
      if (until <= highest) changes_.push_back({until, -weights_[other]});
    }
    sort_changes(highest + 1);
    Change best{0, kNoLimit};
    Bytes best_slack = 0;
    std::int64_t overlap = 0;
    for (std::size_t at = 0; at + 1 < sorted_.size(); ++at) {
      overlap += sorted_[at].weight;
      if (overlap > best.weight) continue;
      const Bytes offset = align_up(sorted_[at].offset, item.alignment);
      const Bytes slack = sorted_[at + 1].offset - offset;
      if (slack <= 0 || (overlap == best.weight && slack >= best_slack)) continue;
      best = {offset, overlap};
      best_slack = slack;
    }
    return best;
  }

  /// Sorting is most of a move's work. Offsets are spread evenly, so a bucket sort leaves little of it.
  void sort_changes(Bytes last) {
    const double scale = static_cast<double>(changes_.size()) / static_cast<double>(last);
    const auto bucket = [&](Change change) {
      return static_cast<std::size_t>(static_cast<double>(change.offset) * scale);
    };
    bucket_begin_.assign(changes_.size() + 2, 0);
    for (const Change change : changes_) ++bucket_begin_[bucket(change) + 1];
    std::partial_sum(bucket_begin_.begin(), bucket_begin_.end(), bucket_begin_.begin());
    sorted_.resize(changes_.size());
    for (const Change change : changes_) sorted_[bucket_begin_[bucket(change)]++] = change;
    sort_stably(sorted_, {}, &Change::offset);
  }

  const Packing& packing_;
  std::vector<Bytes> offsets_;
  /// This holds the negated end of each item that is in the layout.
  MinTree placed_;
  std::vector<std::int64_t> weights_;
  std::vector<ItemIndex> aside_;
  std::vector<ItemIndex> evicted_;
  std::vector<std::pair<ItemIndex, Bytes>> undo_;
  std::vector<ItemIndex> neighbours_;
  std::vector<Change> changes_;
  std::vector<Change> sorted_;
  std::vector<std::int32_t> bucket_begin_;
  Random& random_;
  WorkLimit& work_;
};

}  // namespace

std::vector<Bytes> min_conflicts(const Packing& packing, Bytes target, std::vector<Bytes> offsets,
                                 Random& random, WorkLimit& work) {
  return MinConflicts(packing, std::move(offsets), random, work).run(target);
}

}  // namespace remat::allocation
