#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "remat/allocate.hpp"

namespace remat::allocation {

/// A section is a stretch of time in which one maximal set of buffers is alive. No other moment constrains a
/// layout.
using Section = std::int32_t;
/// An item is known by its position in a Packing.
using ItemIndex = std::int32_t;

/// This is higher than any layout, yet a size can safely be added to it.
inline constexpr Bytes kNoLimit = Bytes{1} << 61;

/// A span has the sections from `begin` up to but not including `end`.
struct Span {
  Section begin = 0;
  Section end = 0;

  [[nodiscard]] Section width() const { return end - begin; }
  [[nodiscard]] bool meets(Span other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] bool covers(Section section) const { return begin <= section && section < end; }
  /// Returns the least span that holds both.
  [[nodiscard]] Span with(Span other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  /// Returns the span as it lies when time runs backwards over that many sections.
  [[nodiscard]] Span mirrored(Section sections) const { return {sections - end, sections - begin}; }
  auto operator<=>(const Span&) const = default;
};

/// An item is a buffer whose lifetime has been reduced to sections.
struct Item {
  Span span;
  Bytes size = 0;
  /// This is the size, rounded up to the alignment that all items share. No other item can start within it.
  Bytes room = 0;
  Bytes alignment = 1;

  auto operator<=>(const Item&) const = default;
};

[[nodiscard]] constexpr Bytes align_up(Bytes offset, Bytes alignment) {
  return alignment == 1 ? offset : (offset + alignment - 1) / alignment * alignment;
}

/// A packing has items that must be laid out together. They are sorted, and keep nothing of the order in
/// which the buffers were listed or of the direction of time, so that neither affects the result.
struct Packing {
  std::vector<Item> items;
  /// Each item stands for the buffer at the same position here.
  std::vector<BufferIndex> buffers;
  Section sections = 0;
  /// In a piece of a larger layout, each section starts at this height. Only `lay_in_layers` heeds it.
  std::vector<Bytes> floors;

  [[nodiscard]] ItemIndex size() const { return static_cast<ItemIndex>(items.size()); }
  /// Returns the total room of the items in each section.
  [[nodiscard]] std::vector<Bytes> loads() const;
  /// Returns a height that no layout is below: that of the fullest section, with its most padded item on top.
  [[nodiscard]] Bytes lower_bound() const;
  /// Returns a divisor of the height of every layout in which no item could simply drop.
  [[nodiscard]] Bytes granularity() const;
  /// Returns the highest end of an item.
  [[nodiscard]] Bytes height(std::span<const Bytes> offsets) const;
};

/// A part shares no moment with any other, and lies above the buffers that outlive it.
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
