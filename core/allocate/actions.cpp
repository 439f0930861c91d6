#include "graph/adjacency.hpp"
#include "remat/allocate.hpp"

namespace remat {
namespace {

/// Lists, for each run, the buffers of results that its finish releases.
Adjacency released_buffers(const PlanBuffers& found) {
  Adjacency last_run;
  for (std::size_t buffer = 0; buffer < found.buffers.size(); ++buffer) {
    if (found.kept[buffer] == 0 && !found.buffers[buffer].scratch) last_run.push(found.last_run[buffer]);
    last_run.end_row();
  }
  return last_run.reversed(static_cast<RunIndex>(found.scratch.size()));
}

}  // namespace

BufferActions buffer_actions(const PlanBuffers& found) {
  using Verb = BufferAction::Verb;
  const Adjacency released = released_buffers(found);
  BufferActions list{.begin = {0}};
  for (RunIndex run = 0; run < released.size(); ++run) {
    const auto add = [&](Verb verb, bool after, std::int32_t subject) {
      list.actions.push_back({verb, after, subject});
    };
    const auto store = [&](bool after) {
      for (CopyIndex copy = found.copy_begin[run]; copy < found.copy_begin[run + 1]; ++copy) {
        add(Verb::kStore, after, copy);
      }
    };
    const Copy::Kind first = found.copies[found.copy_begin[run]].kind;
    // Under the overlap rule, results get their bytes only once the spent inputs are gone, and may reuse
    // those.
    const bool stores_late =
        found.rule == MemoryRule::kOverlap && first != Copy::Kind::kView && first != Copy::Kind::kInPlace;
    const auto release = [&](bool spent_inputs) {
      for (const BufferIndex buffer : released[run]) {
        if ((stores_late && found.first_run[buffer] != run) == spent_inputs)
          add(Verb::kRelease, true, buffer);
      }
    };
    if (!stores_late) store(false);
    if (found.scratch[run] != kNoBuffer) add(Verb::kScratch, false, found.scratch[run]);
    release(true);
    if (stores_late) store(true);
    release(false);
    list.begin.push_back(static_cast<std::int32_t>(list.actions.size()));
  }
  return list;
}

}  // namespace remat
