#include "search/anneal/moves.hpp"

#include <algorithm>
#include <bit>

#include "graph/sort.hpp"

namespace remat::search {
namespace {

// Each kind of move is tried in proportion to its weight.
constexpr double kRecomputeWeight = 4;
constexpr double kRemoveWeight = 2;
constexpr double kShiftWeight = 1.5;
constexpr double kPullWeight = 0.4;
constexpr double kPushWeight = 0.4;
/// Even the smallest value is tried this often, relative to a notable one.
constexpr double kLeastTryShare = 0.05;
/// This share of focused moves starts after the full segment, where the values held across it are read.
constexpr double kLookAhead = 0.6;
/// A shift goes all the way to each end of its span this often.
constexpr double kShiftToEnd = 0.15;
/// A recomputation goes right before its reader, and replaces the next copies, with these chances.
constexpr double kJustInTime = 0.7;
constexpr double kReplaceLater = 0.3;
/// Keeping an ancestor may cost at most this share of what the recomputation frees.
constexpr double kTolerance = 0.8;
/// A pull or a push moves at most this many runs.
constexpr double kMaxMoved = 8;
/// A recomputation makes at most 1, 2, 4 and so on runs, with this many choices.
constexpr std::int32_t kChainScales = 7;
/// A pull or a push goes at least a quarter of a segment.
constexpr int kShortestDistanceBits = RunList::kLabelBits - 2;

static_assert(1 << (kChainScales - 1) <= Schedule::kMaxInserts);

}  // namespace

Moves::Moves(Schedule& schedule, Random& random)
    : schedule_(schedule),
      instance_(schedule.instance()),
      list_(schedule.list()),
      random_(random),
      distance_scales_(static_cast<int>(std::bit_width(static_cast<unsigned>(list_.segments()))) + 1),
      bulk_(instance_.made),
      group_of_(instance_.count()) {
  for (Op op = 0; op < instance_.count(); ++op) {
    for (const Value value : instance_.reads[op]) bulk_[op] = std::max(bulk_[op], instance_.size[value]);
  }
}

bool Moves::is_worth_trying(Bytes bytes) {
  schedule_.spend(2);
  const double draw = random_.unit();
  return draw < kLeastTryShare || draw * focus_.notable_bytes <= static_cast<double>(bytes);
}

Node Moves::pick_run() {
  for (;;) {
    Node run = random_.between(list_.end() + 1, schedule_.node_limit() - 1);
    if (!focus_.segments.empty() && random_.chance(focus_.share)) {
      const std::int32_t segment =
          focus_.segments[random_.below(static_cast<std::int32_t>(focus_.segments.size()))];
      const Key key = segment * RunList::kSegmentSpan + random_.below(RunList::kSegmentSpan);
      const Key distance = random_.chance(kLookAhead) ? any_distance() : 0;
      if (distance >= list_.key(list_.end()) - key) continue;
      run = list_.after(key + distance);
      schedule_.spend(4);
    }
    if (schedule_.op(run) != kNone && is_worth_trying(bulk_[schedule_.op(run)])) return run;
  }
}

bool Moves::propose(double max_added) {
  schedule_.spend(10);
  const Node run = pick_run();
  double choice =
      random_.unit() * (kRecomputeWeight + kRemoveWeight + kShiftWeight + kPullWeight + kPushWeight);
  const auto chosen = [&](double weight) { return (choice -= weight) < 0; };
  if (chosen(kRecomputeWeight)) return recompute_input(run, max_added);
  if (!schedule_.is_movable(run)) return false;
  if (chosen(kShiftWeight)) return shift(run);
  if (chosen(kPullWeight)) return pull_earlier(run);
  if (chosen(kPushWeight)) return push_later(run);
  if (schedule_.previous_copy(run) == kNone) return read_earlier_copies(run);
  schedule_.remove(run);
  return true;
}

Node Moves::last_source(Node run) const {
  Node last = schedule_.floor();
  for (const Op input : instance_.inputs[schedule_.op(run)]) {
    last = later(last, schedule_.copy_before(input, list_.key(run)));
  }
  return last;
}

Node Moves::first_reader(Node run) const {
  Node first = schedule_.ceiling();
  schedule_.for_each_reader(run, [&](Node reader) {
    if (list_.key(reader) < list_.key(first)) first = reader;
  });
  return first;
}

Node Moves::place_between(Node low, Node high) {
  schedule_.spend(4);
  return list_.after(random_.between(list_.key(low), list_.key(high) - 1));
}

Key Moves::any_distance() {
  const Key scale = Key{1} << (kShortestDistanceBits + random_.below(distance_scales_));
  return scale + random_.below(scale);
}

bool Moves::move_run(Node run, Node before) {
  if (before == run || before == list_.next(run)) return false;
  schedule_.insert(schedule_.op(run), before);
  schedule_.remove(run);
  return true;
}

void Moves::begin_group() {
  group_.clear();
  ++group_number_;
}

void Moves::join_group(Op op, Node replaced, Key rank) {
  group_of_[op] = group_number_;
  group_.push_back({op, replaced, rank});
  schedule_.spend(4);
}

bool Moves::insert_group(Node before) {
  sort_stably(group_, [](const Member& a, const Member& b) { return a.rank < b.rank; });
  for (const Member& member : group_) schedule_.insert(member.op, before);
  for (auto member = group_.rbegin(); member != group_.rend(); ++member) {
    if (member->replaced != kNone) schedule_.remove(member->replaced);
  }
  return true;
}

bool Moves::shift(Node run) {
  const double choice = random_.unit();
  if (choice < kShiftToEnd) return move_run(run, first_reader(run));
  if (choice < 2 * kShiftToEnd) return move_run(run, list_.next(last_source(run)));
  return move_run(run, place_between(last_source(run), first_reader(run)));
}

bool Moves::read_earlier_copies(Node run) {
  const Node last = last_source(run);
  if (last == schedule_.floor() || schedule_.previous_copy(last) == kNone) return false;
  Node ready = schedule_.floor();
  for (const Op input : instance_.inputs[schedule_.op(run)]) {
    const Node source = schedule_.copy_before(input, list_.key(run));
    ready = later(ready, schedule_.previous_copy(source) == kNone ? source : schedule_.previous_copy(source));
  }
  return move_run(run, list_.next(ready));
}

bool Moves::pull_earlier(Node run) {
  const Key from = list_.key(run);
  const Node before = list_.after(std::max(from - any_distance(), list_.key(schedule_.floor())));
  const Key at = list_.key(before);
  if (at >= from) return false;
  begin_group();
  join_group(schedule_.op(run), run, first_rank(schedule_.op(run)));
  for (std::size_t i = 0; i < group_.size(); ++i) {
    const Member member = group_[i];
    for (const Op input : instance_.inputs[member.op]) {
      if (in_group(input)) continue;
      const Node source = schedule_.copy_before(input, list_.key(member.replaced));
      if (list_.key(source) < at) continue;
      if (group_.size() >= kMaxMoved) return false;
      join_group(input, source, first_rank(input));
    }
  }
  return insert_group(before);
}

bool Moves::push_later(Node run) {
  const Key from = list_.key(run);
  const Node before = list_.after(from + std::min(any_distance(), list_.key(schedule_.ceiling()) - 1 - from));
  if (before == list_.next(run)) return false;
  const Key at = list_.key(before);
  begin_group();
  join_group(schedule_.op(run), run, from);
  bool possible = true;
  for (std::size_t i = 0; i < group_.size() && possible; ++i) {
    schedule_.for_each_reader(group_[i].replaced, [&](Node reader) {
      if (list_.key(reader) >= at || !possible) return;
      if (in_group(schedule_.op(reader))) {
        possible =
            std::any_of(group_.begin(), group_.end(), [&](const Member& m) { return m.replaced == reader; });
      } else {
        join_group(schedule_.op(reader), reader, list_.key(reader));
        possible = group_.size() <= kMaxMoved;
      }
    });
  }
  return possible && insert_group(before);
}

bool Moves::recompute_input(Node reader, double max_added) {
  const auto inputs = instance_.reads[schedule_.op(reader)];
  const Key need = list_.key(reader);
  if (inputs.empty() || need > list_.key(schedule_.ceiling())) return false;
  const Value value = inputs[random_.below(static_cast<std::int32_t>(inputs.size()))];
  if (!is_worth_trying(instance_.size[value])) return false;
  const Op op = instance_.producer[value];
  const Node source = schedule_.copy_before(op, need);
  if (!schedule_.is_movable(source)) return false;
  const Node idle_from = schedule_.reader_before(source, value, need);
  if (list_.next(idle_from) == reader) return false;
  const Node before = random_.chance(kJustInTime) ? reader : place_between(idle_from, reader);
  const Key at = list_.key(before);
  const bool replaces_later = random_.chance(kReplaceLater);
  const bool moves_only =
      idle_from == source && (instance_.results(op).size() == 1 || list_.key(first_reader(source)) >= at);

  // Holding a result costs its size times the distance. An ancestor that would cost more than this is made
  // again.
  const double idle = at - list_.key(idle_from);
  const double share = random_.unit();
  const double tolerated = static_cast<double>(instance_.size[value]) * idle * share * share * kTolerance;
  const std::size_t limit = std::size_t{1} << random_.below(kChainScales);

  double added = 0;
  const auto join = [&](Op member, Node copy, bool is_moved) {
    const Node replaced = replaces_later ? schedule_.next_copy(copy) : kNone;
    join_group(member, replaced, first_rank(member));
    if (replaced == kNone && !is_moved) added += static_cast<double>(instance_.time[member]);
  };
  if (instance_.once[op] != 0 && !moves_only) return false;
  begin_group();
  join(op, source, moves_only);
  for (std::size_t i = 0; i < group_.size() && group_.size() < limit && added <= max_added; ++i) {
    for (const Value read : instance_.reads[group_[i].op]) {
      const Op input = instance_.producer[read];
      if (in_group(input) || group_.size() >= limit) continue;
      const Node copy = schedule_.copy_before(input, at);
      const Node last = schedule_.last_reader(copy, read);
      const double extension = std::min<double>(at - list_.key(last), idle);
      if (extension <= 0 || !schedule_.is_movable(copy)) continue;
      // A copy whose readers all move away is swept, so making it again most likely only moves it.
      const bool is_moved = moves_only && in_group(schedule_.op(last));
      if (instance_.once[input] != 0 && !is_moved) continue;
      if (static_cast<double>(instance_.size[read]) * extension >= tolerated) join(input, copy, is_moved);
    }
  }
  return added <= max_added && insert_group(before);
}

}  // namespace remat::search
