#include "search/anneal/window.hpp"

#include <algorithm>
#include <utility>

namespace remat::search {
namespace {

/// Poses a window as a problem of its own. Pinned runs make the results that come in and read those that
/// stay.
struct Excerpt {
  /// Its origins are the operators of the whole instance.
  Instance instance;
  Order order;
  Pins pins;
};

Excerpt excerpt(const Instance& whole, const Order& runs, const std::vector<Value>& kept) {
  Excerpt result;
  Instance& part = result.instance;
  std::vector<Value> local(whole.value_count(), kNone);
  std::vector<Op> own(whole.count(), kNone);
  for (const Op op : runs) {
    for (const Value value : whole.reads[op]) {
      if (local[value] != kNone || own[whole.producer[value]] != kNone) continue;
      result.order.push_back(part.add({.once = true}));
      local[value] = part.add_result(whole.size[value]);
    }
    own[op] = 0;
  }
  result.pins = {.head = part.count(), .tail = 1};

  for (const Op op : runs) own[op] = kNone;
  for (const Op op : runs) {
    // A run that reads other copies than the run before it did becomes an operator of its own.
    const auto is_same = [&](Value value, Value read) { return local[value] == read; };
    if (own[op] == kNone || !std::ranges::equal(whole.reads[op], part.reads[own[op]], is_same)) {
      own[op] = part.add_copy(whole, op, local);
    }
    result.order.push_back(own[op]);
  }
  for (const Value value : kept) part.reads.push(local[value]);
  result.order.push_back(part.add({.once = true}));
  part.link();
  return result;
}

}  // namespace

std::vector<Window> cut_windows(const Instance& instance, const Order& order, std::int32_t length,
                                std::int32_t first_length) {
  const Profile profile = memory_profile(instance, order);
  const auto steps = static_cast<std::int32_t>(order.size());
  std::vector<Window> windows;
  for (std::int32_t begin = 0; begin < steps; begin = windows.back().end) {
    const std::int32_t earliest = begin + (begin == 0 ? first_length : length - length / 4);
    const auto first = profile.live.begin();
    const auto end = earliest + length / 2 < steps
                         ? std::min_element(first + earliest, first + earliest + length / 2) - first
                         : steps;
    windows.push_back(
        {.begin = begin, .end = static_cast<std::int32_t>(end), .background = profile.live[end]});
  }
  std::vector<std::uint8_t> is_live(instance.value_count());
  std::vector<std::int32_t> met_in(instance.value_count(), kNone);
  std::vector<std::int32_t> run_in(instance.count(), kNone);
  for (Window& window : std::views::reverse(windows)) {
    const auto set_live = [&](Value value, std::uint8_t live) {
      const bool is_new = std::exchange(met_in[value], window.begin) != window.begin;
      if (std::exchange(is_live[value], live) == 0 || !is_new) return;
      window.kept.push_back(value);
      window.background -= instance.size[value];
    };
    for (std::int32_t step = window.end; step-- > window.begin;) {
      const Op op = order[step];
      for (const Value value : instance.results(op)) set_live(value, 0);
      for (const Value value : instance.reads[op]) set_live(value, 1);
      window.time += instance.time[op];
      if (std::exchange(run_in[op], window.begin) == window.begin) window.repeated_time += instance.time[op];
      window.peak = std::max(window.peak, profile.memory[step]);
    }
  }
  return windows;
}

Order anneal_window(const Instance& instance, const Order& runs, const std::vector<Value>& kept,
                    WalkSettings settings, Stop stop) {
  const Excerpt part = excerpt(instance, runs, kept);
  settings.pins = part.pins;
  settings.max_runs = static_cast<std::int32_t>(part.order.size() + runs.size());
  settings.time_bound = part.instance.total_time();
  const Order best = anneal(part.instance, settings, {.order = part.order}, stop).best;
  if (best.empty()) return {};
  const Score before = evaluate(part.instance, part.order);
  const Score after = evaluate(part.instance, best);
  const bool is_better = settings.goal == Goal::kLeastPeak ? after.peak < before.peak
                                                           : after <= before || before.peak > settings.budget;
  return is_better ? origins(part.instance, best) : Order{};
}

}  // namespace remat::search
