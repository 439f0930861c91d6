#include "allocate/repair.hpp"

#include <algorithm>

#include "allocate/layers.hpp"
#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

constexpr int kPassesPerPiece = 6;
constexpr std::int64_t kStepsPerItem = 150;

/// This is a layout with some items taken out, none of which lay below one that is left.
struct Ruin {
  std::vector<std::uint8_t> taken;
  /// What is left reaches this high in each section.
  std::vector<Bytes> floors;
};

/// Takes out, from the height `depth` up, the sections that reach above `level`.
Ruin ruin(const Packing& packing, std::span<const Bytes> offsets, Bytes level, Bytes depth, WorkLimit& work) {
  std::vector<std::uint8_t> open(packing.sections);
  const auto open_up = [&](Span span) { std::fill(open.begin() + span.begin, open.begin() + span.end, 1); };
  for (ItemIndex index = 0; index < packing.size(); ++index) {
    if (offsets[index] + packing.items[index].size > level) open_up(packing.items[index].span);
  }
  Ruin ruined{std::vector<std::uint8_t>(packing.size()), std::vector<Bytes>(packing.sections)};
  for (const ItemIndex index :
       sorted_indices(offsets.size(), [&](auto a, auto b) { return offsets[a] < offsets[b]; })) {
    const auto& [span, size, room, alignment] = packing.items[index];
    const auto end = open.begin() + span.end;
    if (offsets[index] + size > depth && std::find(open.begin() + span.begin, end, 1) != end) {
      ruined.taken[index] = 1;
      open_up(span);
    } else {
      std::fill(ruined.floors.begin() + span.begin, ruined.floors.begin() + span.end, offsets[index] + room);
    }
    work.spend(kStepsPerItem + span.width() / 2);
  }
  return ruined;
}

/// Returns the taken items from `next` on whose lifetimes are connected, and moves `next` past them. The
/// piece's `buffers` are positions in the whole packing.
Packing take_piece(const Packing& packing, const Ruin& ruined, ItemIndex& next) {
  Packing piece;
  Span whole = packing.items[next].span;
  for (; next < packing.size() && packing.items[next].span.begin < whole.end; ++next) {
    if (ruined.taken[next] == 0) continue;
    Item item = packing.items[next];
    whole = whole.with(item.span);
    item.span = {item.span.begin - whole.begin, item.span.end - whole.begin};
    piece.items.push_back(item);
    piece.buffers.push_back(next);
  }
  piece.sections = whole.width();
  piece.floors.assign(ruined.floors.begin() + whole.begin, ruined.floors.begin() + whole.end);
  return piece;
}

void recreate(const Packing& piece, Bytes target, std::vector<Bytes>& offsets, Random& random,
              WorkLimit& work) {
  std::vector<Bytes> before;
  before.reserve(piece.size());
  for (const ItemIndex index : piece.buffers) before.push_back(offsets[index]);
  const auto after = refine_in_layers(piece, target, kPassesPerPiece, random, work);
  if (!after || piece.height(*after) > piece.height(before)) return;
  for (ItemIndex item = 0; item < piece.size(); ++item) offsets[piece.buffers[item]] = (*after)[item];
}

}  // namespace

void repair(const Packing& packing, Bytes target, std::vector<Bytes>& offsets, Random& random,
            WorkLimit& work) {
  for (Bytes height = packing.height(offsets); height > target && !work.exhausted();
       height = packing.height(offsets)) {
    const Bytes level = target + (height - target) / 2;
    // Half of the time it goes down to the bottom, where a bad start would otherwise stay.
    const double share = std::max(0.0, 2 * random.unit() - 1);
    const auto depth = static_cast<Bytes>(share * share * static_cast<double>(target));
    const Ruin ruined = ruin(packing, offsets, level, depth, work);
    for (ItemIndex next = 0; next < packing.size() && !work.exhausted();) {
      if (ruined.taken[next] == 0) {
        ++next;
      } else {
        recreate(take_piece(packing, ruined, next), level, offsets, random, work);
      }
    }
  }
}

}  // namespace remat::allocation
