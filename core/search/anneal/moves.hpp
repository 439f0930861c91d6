#pragma once

#include <utility>
#include <vector>

#include "graph/random.hpp"
#include "search/anneal/schedule.hpp"

namespace remat::search {

/// Proposes random changes to a Schedule.
///
/// A proposal edits the schedule and leaves the edits uncommitted, or returns false having made none. One
/// that would plainly add more time than `max_added` is not made.
class Moves {
 public:
  /// Says where moves are most likely to pay.
  struct Focus {
    /// Runs and values with fewer bytes than this are picked less often, in proportion.
    double notable_bytes = 0;
    /// These segments are over the budget, and `share` of the moves start in or after one of them.
    std::vector<std::int32_t> segments;
    double share = 0;
  };

  Moves(Schedule& schedule, Random& random);

  void set_focus(Focus focus) { focus_ = std::move(focus); }
  bool propose(double max_added);

 private:
  /// Describes one run of the group that a move inserts.
  struct Member {
    Op op;
    /// The new run replaces this copy, unless it is kNone.
    Node replaced;
    /// Members are inserted in this order.
    Key rank;
  };

  /// Moves a run within the span that its inputs and readers leave it.
  bool shift(Node run);
  /// Moves a run earlier, with those of its ancestors that are in the way.
  bool pull_earlier(Node run);
  /// Moves a run later, with those of its descendants that are in the way.
  bool push_later(Node run);
  /// Moves a run that reads recomputed results back to their earlier copies. Without this, small results
  /// drift to the recomputed copies and keep them from being removed.
  bool read_earlier_copies(Node run);
  /// Lets go of one of a run's inputs while it lies idle, and makes it again, with ancestors that are gone.
  bool recompute_input(Node reader, double max_added);

  Node pick_run();
  /// Draws whether to go on with a move that concerns so many bytes.
  bool is_worth_trying(Bytes bytes);
  /// Returns the later of a node and a run.
  [[nodiscard]] Node later(Node a, Node b) const { return list_.key(a) > list_.key(b) ? a : b; }
  /// Returns the last of the runs that this one reads, or the floor.
  [[nodiscard]] Node last_source(Node run) const;
  /// Returns the first of the runs that read this one, or the ceiling.
  [[nodiscard]] Node first_reader(Node run) const;
  /// Draws a node to insert before, from just after `low` up to `high`.
  Node place_between(Node low, Node high);
  /// Draws a distance in keys, from a step or two up to the whole list. Every scale is as likely as another.
  Key any_distance();
  bool move_run(Node run, Node before);

  void begin_group();
  [[nodiscard]] bool in_group(Op op) const { return group_of_[op] == group_number_; }
  void join_group(Op op, Node replaced, Key rank);
  /// First copies are in topological order whichever copies a group was found through.
  [[nodiscard]] Key first_rank(Op op) const { return list_.key(schedule_.first_copy(op)); }
  bool insert_group(Node before);

  Schedule& schedule_;
  const Instance& instance_;
  const RunList& list_;
  Random& random_;
  int distance_scales_;
  Focus focus_;
  /// Holds for each operator the size of its results or of its largest input, whichever is more.
  std::vector<Bytes> bulk_;
  std::vector<Member> group_;
  std::vector<std::int64_t> group_of_;
  std::int64_t group_number_ = 0;
};

}  // namespace remat::search
