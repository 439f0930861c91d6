#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "remat/allocate.hpp"

namespace remat::allocation {

/// A stretch of time in which one maximal set of buffers is alive. No other moment constrains a layout.
using Section = std::int32_t;
/// An item's position in a Packing.
using ItemIndex = std::int32_t;

/// Higher than any layout, yet safe to add a size to.
inline constexpr Bytes kNoLimit = Bytes{1} << 61;

/// The sections from `begin` up to but not including `end`.
struct Span {
  Section begin = 0;
  Section end = 0;

  [[nodiscard]] Section width() const { return end - begin; }
  [[nodiscard]] bool meets(Span other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] bool covers(Section section) const { return begin <= section && section < end; }
  /// The least span that holds both.
  [[nodiscard]] Span with(Span other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  /// Returns the span as it lies when time runs backwards over that many sections.
  [[nodiscard]] Span mirrored(Section sections) const { return {sections - end, sections - begin}; }
  auto operator<=>(const Span&) const = default;
};

/// A buffer as the searches see it.
struct Item {
  Span span;
  Bytes size = 0;
  /// The size, rounded up to the alignment that all items share: nothing else can start within it.
  Bytes room = 0;
  Bytes alignment = 1;

  auto operator<=>(const Item&) const = default;
};

[[nodiscard]] constexpr Bytes align_up(Bytes offset, Bytes alignment) {
  return alignment == 1 ? offset : (offset + alignment - 1) / alignment * alignment;
}

/// Items to be laid out together, sorted, in a form that keeps nothing of the order in which the buffers
/// were listed or of the direction of time.
struct Packing {
  std::vector<Item> items;
  /// The buffer behind each item.
  std::vector<BufferIndex> buffers;
  Section sections = 0;
  /// For a piece of a larger layout, the height at which each section starts. Only layers heed it.
  std::vector<Bytes> floors;

  [[nodiscard]] ItemIndex size() const { return static_cast<ItemIndex>(items.size()); }
  /// The total room of the items in each section.
  [[nodiscard]] std::vector<Bytes> loads() const;
  /// No layout is smaller: the fullest section, with its most padded item on top.
  [[nodiscard]] Bytes lower_bound() const;
  /// Divides the height of every layout in which no item could simply drop.
  [[nodiscard]] Bytes grain() const;
  /// The highest end of an item.
  [[nodiscard]] Bytes height(std::span<const Bytes> offsets) const;
};

/// A packing that shares no moment with any other part, above the buffers that outlive it.
struct Part {
  Packing packing;
  /// Its offsets count from here.
  Bytes base = 0;
};

/// Cuts one device's buffers into independent parts. A buffer alive throughout a part loses nothing by lying
/// at the bottom, so it gets its entry of `offsets` here, and the rest may fall apart further.
[[nodiscard]] std::vector<Part> split_into_parts(std::span<const Buffer> buffers,
                                                 std::span<const BufferIndex> members, Bytes alignment,
                                                 std::span<Bytes> offsets);

}  // namespace remat::allocation
