#include "allocate/trail.hpp"

namespace remat::allocation {

Trail::Trail(const Packing& packing, Bytes capacity, WorkLimit& work)
    : items_(packing.items),
      skyline_(packing),
      capacity_(capacity),
      ceiling_(capacity),
      unplaced_(packing.size()),
      lowest_(packing.size()),
      work_(work) {
  for (const Item& item : items_) {
    ceiling_ = std::max(ceiling_, capacity + item.room - item.size);
    least_room_ = std::min(least_room_, item.room);
    one_alignment_ = one_alignment_ && item.alignment == items_.front().alignment;
  }
  std::vector<ItemIndex> alive;
  for (Section s = 0; s < packing.sections; ++s) {
    std::erase_if(alive, [&](ItemIndex item) { return items_[item].span.end <= s; });
    for (ItemIndex item = skyline_.first_item(s); item < skyline_.first_item(s + 1); ++item) {
      alive.push_back(item);
    }
    for (const ItemIndex item : alive) covering_.push(item);
    covering_.end_row();
    witness_.push_back(alive.back());
  }
  work.spend(std::int64_t{4} * covering_.edge_count());
}

bool Trail::guess(ItemIndex item) {
  return place(Move::Kind::kGuess, item);
}

bool Trail::force(ItemIndex item) {
  return place(Move::Kind::kForce, item);
}

bool Trail::close_valley(const SkylineSegment& valley, std::span<const ItemIndex> inside) {
  const Bytes lower_wall = valley.lower_wall();
  const auto could_drop_in = [&](ItemIndex item) {
    return align_up(valley.floor, items_[item].alignment) + items_[item].room <= lower_wall;
  };
  if (std::ranges::any_of(inside, could_drop_in)) return fail({valley.with_walls()});
  begin(Move::Kind::kClose, 0, valley.span, valley.with_walls());
  skyline_.set_floor(valley.span, lower_wall);
  for (const ItemIndex item : inside) raise(item, lower_wall + least_room_);
  return propagate(valley.span);
}

bool Trail::fail(Conflict conflict) {
  conflict_ = conflict;
  return false;
}

bool Trail::backjump() {
  while (!moves_.empty()) {
    const Move move = undo();
    if (!move.span.meets(conflict_.span)) continue;
    conflict_.span = conflict_.span.with(move.reason);
    if (move.kind == Move::Kind::kGuess && ban(move.item, conflict_.span)) return true;
  }
  return false;
}

void Trail::clear() {
  while (!moves_.empty()) undo();
}

void Trail::begin(Move::Kind kind, ItemIndex item, Span span, Span reason) {
  moves_.push_back({kind, item, span, reason, skyline_.floor(span.begin), changes_.size()});
}

Trail::Move Trail::undo() {
  const Move move = moves_.back();
  moves_.pop_back();
  for (; changes_.size() > move.first_change; changes_.pop_back()) {
    lowest_[changes_.back().first] = changes_.back().second;
  }
  if (move.kind == Move::Kind::kClose) {
    skyline_.set_floor(move.span, move.floor);
  } else if (move.kind != Move::Kind::kBan) {
    skyline_.remove(move.item, move.floor);
    ++unplaced_;
  }
  work_.spend(move.span.width());
  return move;
}

bool Trail::place(Move::Kind kind, ItemIndex index) {
  const Item& item = items_[index];
  const Span span = item.span;
  const Bytes floor = skyline_.floor(span.begin);
  begin(kind, index, span, span);
  skyline_.place(index);
  --unplaced_;
  raise(index, kNoLimit);
  if (skyline_.offsets()[index] + item.size > capacity_) return fail({span, span.begin});
  if (kind == Move::Kind::kGuess && commutes(index)) {
    // An item with the same span that was ruled out here is ruled out on top too: the two could swap.
    for (ItemIndex other = skyline_.first_item(span.begin); other < skyline_.first_item(span.begin + 1);
         ++other) {
      if (items_[other].span != span || may_rest(other, floor) || !commutes(other)) continue;
      raise(other, floor + item.room + least_room_);
    }
  }
  return propagate(span);
}

bool Trail::ban(ItemIndex index, Span reason) {
  const Span span = items_[index].span;
  begin(Move::Kind::kBan, index, span, reason);
  for (ItemIndex twin = skyline_.first_item(span.begin); twin < skyline_.first_item(span.begin + 1); ++twin) {
    if (items_[twin] == items_[index]) raise(twin, skyline_.floor(span.begin) + least_room_);
  }
  return check(span);
}

void Trail::raise(ItemIndex item, Bytes lowest) {
  if (lowest_[item] < lowest) changes_.emplace_back(item, std::exchange(lowest_[item], lowest));
}

bool Trail::propagate(Span lifted) {
  const Bytes floor = skyline_.floor(lifted.begin);
  Span affected = lifted;
  const auto lift = [&](ItemIndex item) {
    if (lowest_[item] >= floor) return;
    raise(item, floor);
    affected = affected.with(items_[item].span);
  };
  for (const ItemIndex item : covering_[lifted.begin]) lift(item);
  const ItemIndex first = skyline_.first_item(lifted.begin + 1);
  const ItemIndex end = skyline_.first_item(lifted.end);
  for (ItemIndex item = first; item < end; ++item) lift(item);
  work_.spend(std::ssize(covering_[lifted.begin]) + end - first + lifted.width());
  return check(affected);
}

bool Trail::check(Span span) {
  work_.spend(span.width());
  for (Section s = span.begin; s < span.end; ++s) {
    const Bytes latest_start = ceiling_ - skyline_.remaining(s);
    ItemIndex& witness = witness_[s];
    if (lowest_[witness] <= latest_start || skyline_.remaining(s) == 0) continue;
    for (const ItemIndex item : covering_[s]) witness = lowest_[item] < lowest_[witness] ? item : witness;
    work_.spend(std::ssize(covering_[s]));
    if (lowest_[witness] > latest_start) return fail({explain(s), s});
  }
  return true;
}

/// Each item of the full section is held too high by the nearest high floor on one side, or by a ban.
Span Trail::explain(Section full) const {
  const Bytes latest_start = ceiling_ - skyline_.remaining(full);
  Section left = full;
  Section right = full;
  while (left >= 0 && skyline_.floor(left) <= latest_start) --left;
  while (right < covering_.size() && skyline_.floor(right) <= latest_start) ++right;
  const Span left_wall{left, left + 1};
  const Span right_wall{right, right + 1};
  Span blamed{full, full + 1};
  bool needs_a_wall = false;
  for (const ItemIndex item : covering_[full]) {
    if (skyline_.placed(item)) continue;
    const Span span = items_[item].span;
    if (span.covers(left) && span.covers(right)) {
      needs_a_wall = true;
    } else {
      blamed = blamed.with(span.covers(left) ? left_wall : span.covers(right) ? right_wall : span);
    }
  }
  if (!needs_a_wall || blamed.covers(left) || blamed.covers(right)) return blamed;
  return blamed.with(full - left < right - full ? left_wall : right_wall);
}

}  // namespace remat::allocation
