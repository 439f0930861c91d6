#include "plan/memory_counter.hpp"

namespace remat {

MemoryCounter::MemoryCounter(const Problem& problem, std::span<const OpIndex> ops, const Lifetimes& lives)
    : graph_(problem.graph),
      rule_(problem.rule),
      ops_(ops),
      lives_(lives),
      unread_(lives.copies.size()),
      in_use_(graph_.resident()) {
  for (const CopyIndex copy : lives.read) ++unread_[lives.storage_of(copy)];
  // What is held to the end has a reader that never finishes.
  for (std::size_t copy = 0; copy < unread_.size(); ++copy) {
    if (lives.copies[copy].freed_by == kNeverFreed) ++unread_[copy];
  }
}

bool MemoryCounter::can_work_in_place(RunIndex run) const {
  const CopyIndex index = lives_.copy_begin[run];
  const Copy& first = lives_.copies[index];
  return first.kind != Copy::Kind::kView && first.shares != index && unread_[first.shares] == 1;
}

MemoryCounter::Footprint MemoryCounter::footprint(RunIndex run, bool in_place) const {
  Footprint footprint{run, in_place, graph_.run_mem(ops_[run])};
  for (const CopyIndex copy : lives_.made_by(run)) {
    const Bytes size = bytes(copy);
    footprint.results += size;
    if (counts_from_start(copy, footprint)) footprint.working += size;
  }
  return footprint;
}

Bytes MemoryCounter::finish(const Footprint& footprint) {
  change(-footprint.working);
  for (const CopyIndex copy : lives_.read_by(footprint.run)) {
    const CopyIndex storage = lives_.storage_of(copy);
    if (--unread_[storage] == 0) change(-bytes(storage));
  }
  change(footprint.results);
  const Bytes at_finish = in_use_;
  for (const CopyIndex copy : lives_.made_by(footprint.run)) {
    if (unread_[copy] == 0) change(-bytes(copy));
  }
  return at_finish;
}

void MemoryCounter::rewind(Bytes in_use, std::span<const RunIndex> finished) {
  in_use_ = in_use;
  for (const RunIndex run : finished) {
    for (const CopyIndex copy : lives_.read_by(run)) ++unread_[lives_.storage_of(copy)];
  }
}

void MemoryCounter::change(Bytes by) {
  // Only a plan with thousands of huge runs in progress gets here, and it is far over any budget.
  constexpr Bytes kSaturated = Bytes{1} << 62;
  if (in_use_ < kSaturated) in_use_ += by;
}

}  // namespace remat
