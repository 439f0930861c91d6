#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "allocate/packing.hpp"

namespace remat::allocation {

/// A segment of the skyline is a run of sections at one height, joined by items that are still to be placed.
struct SkylineSegment {
  Span span;
  Bytes floor = 0;
  /// These are the neighbours' floors, or kNoLimit on a side that no such item crosses.
  Bytes left = kNoLimit;
  Bytes right = kNoLimit;

  [[nodiscard]] Bytes lower_wall() const { return std::min(left, right); }
  /// In a valley, the next item either lies wholly inside, or at least as high as the lower wall.
  [[nodiscard]] bool is_valley() const { return floor < lower_wall(); }
  [[nodiscard]] Span with_walls() const {
    return {span.begin - (left < kNoLimit ? 1 : 0), span.end + (right < kNoLimit ? 1 : 0)};
  }
};

/// Holds a layout while it is built from the bottom up. Nothing more goes below a section's floor. The
/// packing must outlive it.
class Skyline {
 public:
  static constexpr Bytes kUnplaced = -1;

  explicit Skyline(const Packing& packing)
      : items_(packing.items),
        offsets_(packing.size(), kUnplaced),
        floor_(packing.floors),
        remaining_(packing.loads()),
        crossing_(packing.sections + 1),
        first_item_(packing.sections + 1) {
    floor_.resize(packing.sections);
    for (const Item& item : items_) {
      ++first_item_[item.span.begin + 1];
      ++crossing_[item.span.begin + 1];
      --crossing_[item.span.end];
    }
    std::partial_sum(first_item_.begin(), first_item_.end(), first_item_.begin());
    std::partial_sum(crossing_.begin(), crossing_.end(), crossing_.begin());
  }

  [[nodiscard]] const std::vector<Bytes>& offsets() const { return offsets_; }
  [[nodiscard]] bool placed(ItemIndex item) const { return offsets_[item] != kUnplaced; }
  [[nodiscard]] Bytes floor(Section section) const { return floor_[section]; }
  /// Returns the total room of the section's unplaced items.
  [[nodiscard]] Bytes remaining(Section section) const { return remaining_[section]; }
  /// Returns whether an unplaced item covers both the section and the one before it.
  [[nodiscard]] bool crossed(Section section) const { return crossing_[section] > 0; }
  /// Returns the first item that begins at the section or later.
  [[nodiscard]] ItemIndex first_item(Section section) const { return first_item_[section]; }

  [[nodiscard]] SkylineSegment segment_at(Section section) const {
    SkylineSegment segment{{section, section + 1}, floor_[section]};
    auto& [begin, end] = segment.span;
    while (crossed(begin) && floor_[begin - 1] == segment.floor) --begin;
    while (crossed(end) && floor_[end] == segment.floor) ++end;
    if (crossed(begin)) segment.left = floor_[begin - 1];
    if (crossed(end)) segment.right = floor_[end];
    return segment;
  }

  /// Replaces `found` with the unplaced items wholly inside the span, in order.
  void find_inside(Span span, std::vector<ItemIndex>& found) const {
    found.clear();
    for (ItemIndex item = first_item_[span.begin]; item < first_item_[span.end]; ++item) {
      if (!placed(item) && items_[item].span.end <= span.end) found.push_back(item);
    }
  }

  void set_floor(Span span, Bytes floor) {
    std::fill(floor_.begin() + span.begin, floor_.begin() + span.end, floor);
  }

  /// Sets the item on the floor, which must be level beneath it.
  void place(ItemIndex index) {
    const Item& item = items_[index];
    offsets_[index] = align_up(floor_[item.span.begin], item.alignment);
    set_floor(item.span, offsets_[index] + item.room);
    count(item, -1);
  }

  void remove(ItemIndex index, Bytes floor) {
    offsets_[index] = kUnplaced;
    set_floor(items_[index].span, floor);
    count(items_[index], 1);
  }

 private:
  void count(Item item, std::int32_t change) {
    for (Section s = item.span.begin; s < item.span.end; ++s) remaining_[s] += change * item.room;
    for (Section s = item.span.begin + 1; s < item.span.end; ++s) crossing_[s] += change;
  }

  const std::vector<Item>& items_;
  std::vector<Bytes> offsets_;
  std::vector<Bytes> floor_;
  std::vector<Bytes> remaining_;
  std::vector<std::int32_t> crossing_;
  std::vector<ItemIndex> first_item_;
};

}  // namespace remat::allocation
