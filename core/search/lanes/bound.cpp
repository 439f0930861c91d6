#include "search/lanes/bound.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "graph/sort.hpp"

// Each argument here looks only at every operator's first run. Those runs keep to the graph's edges.
namespace remat::search::lanes {
namespace {

/// Every operator's ancestors are weighed only while operators times edges stay below this.
constexpr std::int64_t kMostAncestorWork = 15'000'000;

/// Says where an operator would begin or end if it ran as early as it possibly can.
struct Event {
  Time at = 0;
  Op op = 0;
  bool is_end = false;

  auto operator<=>(const Event&) const = default;
};

/// Returns the earliest that all chosen operators can be over: what cannot be done before a moment has to
/// share the lanes after it. The events must be in descending order.
Time earliest_end(const std::vector<Event>& events, const std::vector<std::uint8_t>& chosen,
                  std::int32_t lanes) {
  Time end = 0;
  Time work_after = 0;
  Time previous = 0;
  std::int64_t open = 0;
  for (const Event& event : events) {
    if (chosen[event.op] == 0) continue;
    work_after += open * (previous - event.at);
    previous = event.at;
    open += event.is_end ? 1 : -1;
    if (event.at + work_after > end) end = std::max(end, event.at + shared_out(work_after, lanes));
  }
  return end;
}

struct Heads {
  /// Gives for each operator the time that must pass before it.
  std::vector<Time> wait;
  Time end = 0;
};

/// `before` gives each operator's predecessors, and `order` puts them first.
Heads find_heads(const Dataflow& flow, const Adjacency& before, const Order& order, std::int32_t lanes) {
  const std::int64_t count = std::ssize(order);
  const bool weigh_ancestors =
      lanes < count && count * (count + flow.reads.edge_count()) <= kMostAncestorWork;
  Heads heads{std::vector<Time>(flow.count())};
  std::vector<Event> events;
  std::vector<std::uint8_t> chosen(flow.count());
  for (auto at = order.begin(); at != order.end(); ++at) {
    Time& wait = heads.wait[*at];
    for (const Op other : before[*at]) wait = std::max(wait, heads.wait[other] + flow.time[other]);
    if (weigh_ancestors && before[*at].size() > 1) {
      std::ranges::fill(chosen, 0);
      chosen[*at] = 1;
      for (auto other = std::make_reverse_iterator(at + 1); other != order.rend(); ++other) {
        if (chosen[*other] == 0) continue;
        for (const Op ancestor : before[*other]) chosen[ancestor] = 1;
      }
      wait = std::max(wait, earliest_end(events, chosen, lanes));
    }
    for (const Event event : {Event{wait, *at, false}, Event{wait + flow.time[*at], *at, true}}) {
      events.insert(weigh_ancestors ? std::ranges::lower_bound(events, event, std::greater{}) : events.end(),
                    event);
    }
  }
  sort_stably(events, std::greater{});
  std::ranges::fill(chosen, 1);
  heads.end = earliest_end(events, chosen, lanes);
  return heads;
}

/// Only so many of the operators that take the most memory can be in progress together, and memory times time
/// must fit under the budget.
Time memory_time_bound(const Dataflow& flow, Bytes budget) {
  std::vector<std::pair<Bytes, Time>> loads;
  for (Op op = 0; op + 1 < flow.count(); ++op) {
    Bytes share = flow.step_mem[op] - (flow.overwrites[op] == kNone ? 0 : flow.size[flow.overwrites[op]]);
    for (const Value value : flow.reads[op])
      share += flow.size[value] / (std::ssize(flow.users[value]) - flow.live_at_end[value]);
    if (share > 0) loads.emplace_back(share, flow.time[op]);
  }
  sort_stably(loads, std::greater{});
  Time bound = 0;
  Time work = 0;
  double area = 0;
  for (const auto& [share, time] : loads) {
    work += time;
    area +=
        static_cast<double>(time) * std::min(1.0, static_cast<double>(share) / static_cast<double>(budget));
    bound = std::max(bound, shared_out(work, std::max<Bytes>(1, budget / share)));
  }
  constexpr double kBelowRounding = 1 - 1e-9;
  return std::max(bound, static_cast<Time>(area * kBelowRounding));
}

}  // namespace

Time makespan_bound(const Dataflow& flow, Limits limits) {
  Order order = file_order(flow);
  const Heads heads = find_heads(flow, flow.inputs, order, limits.lanes);
  std::ranges::reverse(order);
  const Heads tails = find_heads(flow, flow.readers, order, limits.lanes);
  const Bytes room = std::max<Bytes>(1, limits.budget - flow.problem.graph.resident());
  Time bound = std::max({heads.end, tails.end, memory_time_bound(flow, room)});
  for (const Op op : order) bound = std::max(bound, heads.wait[op] + flow.time[op] + tails.wait[op]);
  return bound;
}

}  // namespace remat::search::lanes
