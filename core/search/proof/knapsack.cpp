#include "search/proof/knapsack.hpp"

#include "search/proof/pivots.hpp"

namespace remat::search {
namespace {

constexpr std::int64_t kStepsPerSet = 24;
constexpr std::int64_t kStepsPerChoice = 4;

}  // namespace

Knapsack::Knapsack(const PebbleGame& game, Op pivot)
    : game_(&game),
      pivot_(pivot),
      room_(game.room - bare_step(game.small, pivot)),
      stands_for_(game.small.value_count()),
      spare_room_(game.small.count()) {
  const SmallInstance& small = game.small;
  for (Op op = 0; op < small.count(); ++op) {
    BitSet inputs;
    for (const Value value : small.reads[op]) inputs |= stands_for_[value];
    if (op == pivot || (inputs.empty() && !small.is_ancestor(op, pivot))) continue;
    for (const Value value : small.results(op)) {
      if (small.is_ancestor(pivot, op)) {
        stands_for_[value] = inputs;
      } else if (small.size[value] > 0 && !is_in_bare_step(small, pivot, value)) {
        stands_for_[value].insert(value);
      }
    }
  }
  Bytes left = room_;
  for (Op op = small.count(); op-- > 0;) {
    spare_room_[op] = left;
    for (const Value value : small.results(op))
      left -= stands_for_[value].contains(value) ? small.size[value] : 0;
  }
  forget();
}

void Knapsack::forget() {
  solved_ = SetTable(game_->small.value_count());
  solved_.add({});
  choices_ = std::vector<Choice>(room_ >= 0 ? 1 : 0);
  begin_ = std::vector<std::int32_t>{0, static_cast<std::int32_t>(choices_.size())};
}

BitSet Knapsack::needed_for(const BitSet& live) const {
  BitSet needed;
  live.for_each([&](Value value) { needed |= stands_for_[value]; });
  return needed;
}

std::optional<Time> Knapsack::cost(const BitSet& live, WorkLimit& work) {
  work.spend(kStepsPerSet);
  const BitSet needed = needed_for(live);
  std::int32_t number = solved_.find(needed);
  if (number == kNone) {
    if (game_->small.size_of(needed) <= room_) return 0;
    number = solve(needed, work);
    if (number == kNone) return std::nullopt;
  }
  return front(number).empty() ? kNever : front(number).back().extra;
}

std::span<const Knapsack::Choice> Knapsack::front(std::int32_t number) const {
  if (number == kNone) return {};
  return {choices_.data() + begin_[number], choices_.data() + begin_[number + 1]};
}

// Deciding the highest operator first means that nothing decided is ever needed again.
std::int32_t Knapsack::solve(const BitSet& needed, WorkLimit& work) {
  const SmallInstance& small = game_->small;
  std::int32_t number = kNone;
  for (std::vector<BitSet> pending{needed}; !pending.empty();) {
    if (work.exhausted()) return kNone;
    work.spend(kStepsPerSet);
    BitSet rest = pending.back();
    const Op op = small.producer[rest.highest()];
    Choice cost{0, small.is_ancestor(op, pivot_) ? game_->repeat_cost(op) : 0};
    for (const Value value : small.results(op)) {
      cost.held += rest.contains(value) ? small.size[value] : 0;
      rest.erase(value);
    }
    const std::int32_t if_held = solved_.find(rest);
    const bool may_run = if_held != kNone && cost.extra <= game_->max_extra;
    if (may_run) {
      for (const Value value : small.reads[op]) rest |= stands_for_[value];
    }
    const std::int32_t if_run = may_run ? solved_.find(rest) : kNone;
    if (if_held == kNone || (may_run && if_run == kNone)) {
      pending.push_back(rest);
      continue;
    }
    add_front(op, cost, if_held, if_run);
    work.spend(kStepsPerChoice * std::ssize(merged_));
    number = solved_.add(pending.back());
    pending.pop_back();
  }
  return number;
}

void Knapsack::add_front(Op op, Choice cost, std::int32_t if_held, std::int32_t if_run) {
  merged_.clear();
  const auto offer = [&](Bytes held, Time extra) {
    if (held > room_ || extra > game_->max_extra || (!merged_.empty() && merged_.back().extra <= extra))
      return;
    if (!merged_.empty() && (merged_.back().held == held || held <= spare_room_[op])) merged_.pop_back();
    merged_.push_back({held, extra});
  };
  std::span<const Choice> runs = front(if_run);
  for (const Choice& hold : front(if_held)) {
    for (; !runs.empty() && runs[0].held <= hold.held + cost.held; runs = runs.subspan(1)) {
      offer(runs[0].held, runs[0].extra + cost.extra);
    }
    offer(hold.held + cost.held, hold.extra);
  }
  for (const Choice& run : runs) offer(run.held, run.extra + cost.extra);
  choices_.insert(choices_.end(), merged_.begin(), merged_.end());
  begin_.push_back(static_cast<std::int32_t>(choices_.size()));
}

}  // namespace remat::search
