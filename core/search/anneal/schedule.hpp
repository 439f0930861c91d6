#pragma once

#include <span>
#include <vector>

#include "graph/portable_math.hpp"
#include "search/anneal/run_list.hpp"

namespace remat::search {

/// Sums up the memory of some runs, relative to what is live before them. Doubles hold bytes exactly.
struct Shape {
  /// Memory rises by at most this much during the runs.
  double rise = 0;
  /// This much more is live after them.
  double net = 0;

  void append(const Shape& next) {
    rise = larger(rise, net + next.rise);
    net += next.net;
  }
};

/// Holds an order that can be edited run by run. It knows every result's lifetime, and can undo its edits.
class Schedule {
 public:
  /// One batch of edits may insert at most this many runs.
  static constexpr std::int32_t kMaxInserts = 128;

  Schedule(const Instance& instance, const Order& order, Pins pins, std::int32_t segments,
           std::int32_t max_runs);

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const RunList& list() const { return list_; }
  [[nodiscard]] Key key(Node node) const { return list_.key(node); }
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] std::int32_t run_count() const { return run_count_; }
  /// Returns the elementary steps taken so far, which is how effort is counted.
  [[nodiscard]] std::int64_t work() const { return work_; }
  void spend(std::int64_t work) const { work_ += work; }

  /// Runs may be inserted after `floor` and before `ceiling`, and only those between them removed.
  [[nodiscard]] Node floor() const { return floor_; }
  [[nodiscard]] Node ceiling() const { return ceiling_; }
  [[nodiscard]] bool is_movable(Node run) const { return key(run) > key(floor_) && key(run) < key(ceiling_); }
  /// Every run is a node above the list's end and below this; so are unused nodes, whose op is kNone.
  [[nodiscard]] Node node_limit() const { return node_limit_; }

  [[nodiscard]] Op op(Node run) const { return runs_[run].op; }
  /// Returns the last run that reads this result of `run`, or `run` itself if none does.
  [[nodiscard]] Node last_reader(Node run, Value value) const {
    return last_readers_[runs_[run].slots + value];
  }
  /// An operator's runs are its copies. These give kNone where there is no such copy.
  [[nodiscard]] Node first_copy(Op op) const { return first_copy_[op]; }
  [[nodiscard]] Node next_copy(Node run) const { return runs_[run].next_copy; }
  [[nodiscard]] Node previous_copy(Node run) const { return runs_[run].previous_copy; }
  [[nodiscard]] Node copy_before(Op op, Key limit) const {
    Node found = kNone;
    for (Node run = first_copy_[op]; run != kNone && key(run) < limit; run = next_copy(run)) {
      found = run;
      ++work_;
    }
    return found;
  }

  /// Returns the run that a reader at this key gets the value from.
  [[nodiscard]] Node source(Value value, Key at) const { return copy_before(instance_.producer[value], at); }

  /// Returns the last reader of this run's result with a key below `limit`, or else the run itself.
  [[nodiscard]] Node reader_before(Node run, Value value, Key limit) const {
    Node found = run;
    for (const Op reader : instance_.users[value]) {
      const Node copy = copy_before(reader, limit);
      if (copy != kNone && key(copy) > key(found)) found = copy;
      ++work_;
    }
    return found;
  }

  /// Calls `visit` with every run that reads a result of this one.
  template <typename Visit>
  void for_each_reader(Node run, Visit visit) const {
    const Key from = key(run);
    const Key to = key(next_copy(run) == kNone ? list_.end() : next_copy(run));
    for (const Op reader : instance_.readers[op(run)]) {
      for (Node copy = first_copy_[reader]; copy != kNone && key(copy) <= to; copy = next_copy(copy)) {
        if (key(copy) > from) visit(copy);
        ++work_;
      }
      ++work_;
    }
  }

  /// Inserts and returns a run of the operator. Each of its inputs must have a copy before `before`.
  Node insert(Op op, Node before);
  /// Removes a run, which must have an earlier copy or no readers.
  void remove(Node run);
  /// Removes the runs that the edits left without readers. If it returns false, a limit is broken: call undo.
  [[nodiscard]] bool sweep();
  void commit();
  void undo();

  /// Returns the segments that uncommitted edits have touched, in ascending order.
  [[nodiscard]] std::span<const std::int32_t> touched_segments();
  [[nodiscard]] Shape shape(std::int32_t segment) const {
    Shape shape;
    for (Node run = list_.next(segment); !list_.is_marker(run); run = list_.next(run)) {
      const Memory& memory = memory_[run];
      shape.append({larger(memory.during, memory.at_finish), memory.net});
      ++work_;
    }
    return shape;
  }

  /// Evens out the segments.
  void rebalance();
  void write_order(Order& order) const;

 private:
  struct Run {
    Op op = kNone;
    /// Added to one of its values, this gives that result's place in last_readers_.
    std::int32_t slots = 0;
    Node previous_copy = kNone;
    Node next_copy = kNone;
  };
  /// Holds a run's memory as step_back counts it, relative to what is live before the run.
  struct Memory {
    double during = 0;
    double at_finish = 0;
    double net = 0;
  };
  struct Handover {
    Node run;
    Value value;
    Node former_reader;
  };
  struct Edit {
    Node run;
    bool inserted;
  };

  /// Returns false once the run has been removed.
  [[nodiscard]] bool is_attached(Node run) const {
    const Node previous = previous_copy(run);
    return (previous == kNone ? first_copy_[op(run)] : next_copy(previous)) == run;
  }
  void touch(Node run) {
    const std::int32_t segment = list_.segment(run);
    touched_[touched_count_] = segment;
    touched_count_ += is_touched_[segment] ^ 1;
    is_touched_[segment] = 1;
  }
  /// Counts these bytes of a result as freed by its last reader.
  void free_at(Node run, Value value, Node reader, double bytes) {
    Memory& memory = memory_[reader];
    memory.net -= bytes;
    if (reader == run) return;
    memory.at_finish -= bytes;
    if (instance_.overwrites[op(reader)] == value) memory.during -= bytes;
  }
  void hand_over(Node run, Value value, Node reader) {
    Node& last = last_readers_[runs_[run].slots + value];
    const auto size = static_cast<double>(instance_.size[value]);
    free_at(run, value, last, -size);
    free_at(run, value, last = reader, size);
  }
  void set_last_reader(Node run, Value value, Node reader) {
    handovers_.push_back({run, value, last_reader(run, value)});
    touch(last_reader(run, value));
    touch(reader);
    hand_over(run, value, reader);
    if (reader == run) unread_.push_back(run);
    work_ += 4;
  }
  /// Makes the node a run of the operator, which nobody reads yet.
  void create(Node run, Op op, Node previous, Node next);
  void attach(Node run);
  void detach(Node run);
  void release(Node run);
  void forget_edits();

  const Instance& instance_;
  std::int32_t max_runs_;
  RunList list_;
  std::vector<Run> runs_;
  /// A removed run stays in the list until the commit, with a shape that changes nothing.
  std::vector<Memory> memory_;
  /// Holds a slot for each node, and then blocks of slots for runs with several results.
  std::vector<Node> last_readers_;
  /// Heads each operator's list of unused blocks, which are linked through their first slots.
  std::vector<std::int32_t> spare_block_;
  std::vector<Node> first_copy_;
  std::vector<Node> spare_;
  Node node_limit_;
  Node floor_ = 0;
  Node ceiling_;
  Time time_ = 0;
  std::int32_t run_count_ = 0;
  mutable std::int64_t work_ = 0;

  std::vector<Handover> handovers_;
  std::vector<Edit> edits_;
  std::vector<Node> unread_;
  std::vector<std::int32_t> touched_;
  std::int32_t touched_count_ = 0;
  std::vector<std::int32_t> is_touched_;
};

}  // namespace remat::search
