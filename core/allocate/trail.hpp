#pragma once

#include <utility>
#include <vector>

#include "allocate/skyline.hpp"
#include "graph/adjacency.hpp"
#include "job/work.hpp"

namespace remat::allocation {

/// The state of these sections alone leaves no way on. Moves that changed none of them are not to blame.
struct Conflict {
  Span span;
  /// This section ran out of room. It is -1 for a dead end of another kind.
  Section full = -1;
};

/// Holds a skyline under a capacity, with the moves that led to it and their consequences, as a SAT solver's
/// trail does.
///
/// Only layouts in which nothing could move down are sought, so an item that does not rest on the floor must
/// rest on another item. Each move returns false at a dead end. The caller must then `backjump` or `clear`
/// before it moves again.
class Trail {
 public:
  Trail(const Packing& packing, Bytes capacity, WorkLimit& work);

  [[nodiscard]] const Skyline& skyline() const { return skyline_; }
  [[nodiscard]] bool complete() const { return unplaced_ == 0; }
  [[nodiscard]] const Conflict& conflict() const { return conflict_; }
  [[nodiscard]] std::span<const ItemIndex> covering(Section section) const { return covering_[section]; }
  /// Returns whether the item may be set on a valley's floor that it touches.
  [[nodiscard]] bool may_rest(ItemIndex item, Bytes floor) const { return lowest_[item] <= floor; }
  /// Returns how many more bytes the section can waste.
  [[nodiscard]] Bytes slack(Section section) const {
    return ceiling_ - skyline_.floor(section) - skyline_.remaining(section);
  }
  /// Returns whether the item can change places with a stack of others without moving the stack's ends.
  [[nodiscard]] bool commutes(ItemIndex item) const {
    return one_alignment_ && items_[item].size == items_[item].room;
  }

  /// Sets the item on the floor, as a guess that `backjump` may take back.
  bool guess(ItemIndex item);
  /// Sets the item on the floor where that loses nothing.
  bool force(ItemIndex item);
  /// Gives up the space in a valley on whose floor none of the items `inside` may rest.
  bool close_valley(const SkylineSegment& valley, std::span<const ItemIndex> inside);
  bool fail(Conflict conflict);

  /// Takes back the latest guess that is to blame for the conflict, and rules it out. Returns false if there
  /// is none, which proves that no layout fits.
  bool backjump();
  void clear();

 private:
  struct Move {
    enum class Kind : std::uint8_t { kGuess, kForce, kBan, kClose };
    Kind kind = Kind::kGuess;
    ItemIndex item = 0;
    /// The move changed the sections of `span`, and those of `reason` justify it.
    Span span;
    Span reason;
    Bytes floor = 0;
    std::size_t first_change = 0;
  };

  void begin(Move::Kind kind, ItemIndex item, Span span, Span reason);
  Move undo();
  bool place(Move::Kind kind, ItemIndex index);
  bool ban(ItemIndex index, Span reason);
  void raise(ItemIndex item, Bytes lowest);
  bool propagate(Span lifted);
  bool check(Span span);
  [[nodiscard]] Span explain(Section full) const;

  const std::vector<Item>& items_;
  Skyline skyline_;
  Adjacency covering_;
  Bytes capacity_;
  /// This is the capacity, plus the padding that an item on top may leave hanging over it.
  Bytes ceiling_;
  Bytes least_room_ = kNoLimit;
  bool one_alignment_ = true;
  ItemIndex unplaced_;
  /// Each item must rest at least this high. A placed item has kNoLimit.
  std::vector<Bytes> lowest_;
  /// Each section remembers an item that could start low enough for all the others to fit above it, which
  /// spares most checks a search.
  std::vector<ItemIndex> witness_;
  std::vector<Move> moves_;
  /// Undoing a move restores these earlier values of `lowest_`.
  std::vector<std::pair<ItemIndex, Bytes>> changes_;
  Conflict conflict_;
  WorkLimit& work_;
};

}  // namespace remat::allocation
