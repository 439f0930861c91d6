#include "allocate/left_edge.hpp"

#include <queue>
#include <tuple>
#include <utility>

#include "allocate/min_tree.hpp"
#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

/// Keeps a skyline as a linked list of level segments, each known by its first section. Unlike Skyline, it
/// never visits the sections in between.
class SegmentList {
 public:
  explicit SegmentList(Section sections) : segments_(sections + 1) { set({0, sections}, 0); }

  /// Returns the lowest segment, the leftmost among equals. The caller must `set` all of it, or `raise` it.
  Span take_lowest() {
    for (;;) {
      const auto [depth, place] = lowest_.top();
      lowest_.pop();
      Segment& segment = segments_[-place];
      if (segment.floor != -depth) continue;
      for (Segment* next = &segments_[segment.end]; next->floor == segment.floor;
           next = &segments_[next->end]) {
        next->floor = kNoLimit;
        segment.end = next->end;
      }
      return {-place, segment.end};
    }
  }

  [[nodiscard]] Bytes floor(Span span) const { return segments_[span.begin].floor; }

  void set(Span span, Bytes floor) {
    if (span.width() == 0) return;
    segments_[span.begin].floor = floor;
    segments_[span.begin].end = span.end;
    segments_[span.end].previous = span.begin;
    lowest_.emplace(-floor, -span.begin);
  }

  /// Gives up the space above a segment as far as its lower neighbour.
  void raise(Span span) {
    const Bytes left = span.begin == 0 ? kNoLimit : segments_[segments_[span.begin].previous].floor;
    set(span, std::min(left, segments_[span.end].floor));
  }

 private:
  struct Segment {
    /// It is kNoLimit where no segment begins.
    Bytes floor = kNoLimit;
    Section previous = 0;
    Section end = 0;
  };

  std::vector<Segment> segments_;
  /// Floors and first sections are negated, so that the least is on top. Outdated entries are skipped.
  std::priority_queue<std::pair<Bytes, Section>> lowest_;
};

}  // namespace

std::vector<Bytes> left_edge(const Packing& packing, bool backwards) {
  const auto span_of = [&](ItemIndex item) {
    const Span span = packing.items[item].span;
    return backwards ? span.mirrored(packing.sections) : span;
  };
  // Items of one span are listed by ascending size, and the largest should go first.
  const auto rank = [&](ItemIndex item) {
    return std::tuple(span_of(item).begin, -span_of(item).end, -item);
  };
  const auto order = sorted_indices(packing.size(), [&](auto a, auto b) { return rank(a) < rank(b); });
  MinTree unplaced(packing.size());
  std::vector<std::int32_t> first_from;
  for (std::int32_t at = 0; at < packing.size(); ++at) {
    unplaced.set(at, span_of(order[at]).end);
    first_from.resize(span_of(order[at]).begin + 1, at);
  }
  first_from.resize(packing.sections, packing.size());

  SegmentList skyline(packing.sections);
  std::vector<Bytes> offsets(packing.size());
  for (ItemIndex placed = 0; placed < packing.size();) {
    const Span lowest = skyline.take_lowest();
    const std::int32_t at = unplaced.find(first_from[lowest.begin], lowest.end);
    if (at == MinTree::kAbsent) {
      skyline.raise(lowest);
      continue;
    }
    unplaced.set(at, MinTree::kAbsent);
    ++placed;
    const Item& item = packing.items[order[at]];
    const Span span = span_of(order[at]);
    const Bytes floor = skyline.floor(lowest);
    const Bytes offset = offsets[order[at]] = align_up(floor, item.alignment);
    skyline.set({lowest.begin, span.begin}, floor);
    skyline.set(span, offset + item.room);
    skyline.set({span.end, lowest.end}, floor);
  }
  return offsets;
}

}  // namespace remat::allocation
