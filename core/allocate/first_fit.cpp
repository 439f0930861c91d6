#include "allocate/first_fit.hpp"

#include <algorithm>
#include <bit>

#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

constexpr std::int64_t kStepsPerList = 60;
constexpr std::int64_t kStepsPerExtent = 5;

struct Extent {
  Bytes begin = 0;
  Bytes end = 0;
};

/// The addresses in use are listed in ascending order. Neighbours are merged, so that a tight stack of
/// buffers is one entry.
using Extents = std::vector<Extent>;

void add(Extents& extents, Extent extent) {
  const auto first = std::ranges::lower_bound(extents, extent.begin, {}, &Extent::end);
  auto last = first;
  for (; last != extents.end() && last->begin <= extent.end; ++last) {
    extent = {std::min(extent.begin, last->begin), std::max(extent.end, last->end)};
  }
  if (first == last) {
    extents.insert(first, extent);
  } else {
    *first = extent;
    extents.erase(first + 1, last);
  }
}

/// Records the addresses in use in a segment tree over the sections. Those in use during a span are the union
/// of a logarithmic number of its lists, however many buffers are alive then.
class Occupancy {
 public:
  Occupancy(Section sections, WorkLimit& work)
      : leaves_(std::bit_ceil(static_cast<std::uint32_t>(sections))),
        throughout_(leaves_),
        sometime_(std::size_t{2} * leaves_),
        work_(work) {}

  Bytes place(const Item& item) {
    find_nodes(item.span);
    find_lists();
    const Bytes offset = lowest_gap(item);
    const Extent extent{offset, offset + item.room};
    for (const std::uint32_t node : inside_) {
      add(sometime_[node], extent);
      if (node < leaves_) add(throughout_[node], extent);
    }
    for (const std::uint32_t node : straddling_) add(sometime_[node], extent);
    work_.spend(kStepsPerList * (std::ssize(inside_) + std::ssize(straddling_)));
    return offset;
  }

 private:
  /// Finds the largest nodes inside the span, and their ancestors.
  void find_nodes(Span span) {
    inside_.clear();
    straddling_.clear();
    const std::uint32_t begin = leaves_ + span.begin;
    const std::uint32_t end = leaves_ + span.end;
    for (std::uint32_t left = begin, right = end; left < right; left /= 2, right /= 2) {
      if (left % 2 == 1) inside_.push_back(left++);
      if (right % 2 == 1) inside_.push_back(--right);
    }
    for (std::uint32_t width = 2; width <= leaves_; width *= 2) {
      const bool cut_left = begin % width != 0;
      if (cut_left) straddling_.push_back(begin / width);
      if (end % width != 0 && !(cut_left && begin / width == end / width)) straddling_.push_back(end / width);
    }
  }

  void find_lists() {
    ahead_.clear();
    for (const std::uint32_t node : inside_) ahead_.emplace_back(sometime_[node]);
    for (const std::uint32_t node : straddling_) ahead_.emplace_back(throughout_[node]);
  }

  Bytes lowest_gap(const Item& item) {
    Bytes offset = 0;
    for (Bytes before = -1; before != offset;) {
      before = offset;
      std::erase_if(ahead_, [](std::span<const Extent> list) { return list.empty(); });
      for (std::span<const Extent>& list : ahead_) {
        std::size_t passed = 0;
        for (; passed < list.size() && list[passed].begin < offset + item.room; ++passed) {
          if (list[passed].end > offset) offset = align_up(list[passed].end, item.alignment);
        }
        list = list.subspan(passed);
        work_.spend(kStepsPerExtent * static_cast<std::int64_t>(2 + passed));
      }
    }
    return offset;
  }

  std::uint32_t leaves_;
  /// A node's first list has the items that it helps to make up. Its second also has those of its
  /// descendants.
  std::vector<Extents> throughout_;
  std::vector<Extents> sometime_;
  std::vector<std::uint32_t> inside_;
  std::vector<std::uint32_t> straddling_;
  /// The item being placed has yet to pass these parts of the lists that concern it.
  std::vector<std::span<const Extent>> ahead_;
  WorkLimit& work_;
};

}  // namespace

std::optional<std::vector<Bytes>> first_fit(const Packing& packing, WorkLimit& work) {
  const auto order = sorted_indices(
      packing.size(), [&](auto a, auto b) { return packing.items[a].room > packing.items[b].room; });
  Occupancy occupancy(packing.sections, work);
  std::vector<Bytes> offsets(packing.size());
  for (const ItemIndex item : order) {
    if (work.exhausted()) return std::nullopt;
    offsets[item] = occupancy.place(packing.items[item]);
  }
  return offsets;
}

}  // namespace remat::allocation
