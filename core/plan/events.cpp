#include "remat/events.hpp"

namespace remat {

Events events_of(const Lifetimes& lives) {
  const Replay& replay = lives.replay;
  const std::vector<std::int32_t> by_run(replay.size());
  const std::vector<Bytes> by_event(2 * by_run.size());
  Events events{by_run, by_run, by_run, std::vector<EventIndex>(lives.copies.size()), by_event, by_event};
  EventIndex now = 0;
  RunIndex started = 0;
  const auto start = [&](RunIndex run) {
    events.memory[now] = events.level[now] = replay.memory_during[run];
    events.start[run] = now++;
    ++started;
  };
  const auto finish = [&](RunIndex run) {
    events.memory[now] = replay.memory_after[run];
    events.level[now] = replay.memory_left[run];
    events.next_run[run] = started;
    for (const CopyIndex copy : lives.made_by(run)) {
      events.counted[copy] = lives.copies[copy].counts_from_start ? events.start[run] : now;
    }
    events.finish[run] = now++;
  };
  for_each_event(replay, start, finish);
  return events;
}

}  // namespace remat
