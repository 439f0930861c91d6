#include "search/lanes/moves.hpp"

#include <bit>

#include "graph/sort.hpp"

namespace remat::search::lanes {
namespace {

/// About how far before its reader a recomputation is put, and how many ancestors it brings along.
constexpr std::int32_t kRecomputeReach = 7;
constexpr double kFlipChance = 0.25;

}  // namespace

/// Draws a distance from 1 to about `reach`, with each doubling equally likely.
std::int32_t Moves::distance(std::int32_t reach) {
  return random_.between(1, 2 << random_.below(std::bit_width(static_cast<std::uint32_t>(reach))));
}

bool Moves::shift(std::int32_t reach) {
  ++move_;
  runs.clear();
  moved_.clear();
  begin = schedule_.cursor() - 1;
  if (begin < 0) return false;
  const Run last = schedule_.run(begin);
  if (flow_.shares_target(last.op) && random_.chance(kFlipChance)) {
    runs.push_back({last.op, !last.fresh});
    return true;
  }
  const RunIndex far_end = std::max(0, begin - distance(reach));
  random_.below(2) == 0 ? shift_earlier(far_end) : shift_later(far_end);
  return runs.size() > moved_.size();
}

/// Moves the run before the cursor to an earlier position, with those in its way that it needs.
void Moves::shift_earlier(RunIndex to) {
  for (begin = schedule_.cursor(); begin > to; --begin) {
    const Run run = schedule_.run(begin - 1);
    const bool moves = moved_.empty() || marked(run.op);
    (moves ? moved_ : runs).push_back(run);
    if (!moves) continue;
    marks_[run.op] = 0;
    for (const Op input : flow_.inputs[run.op]) marks_[input] = move_;
  }
  runs.insert(runs.end(), moved_.begin(), moved_.end());
  std::ranges::reverse(runs);
}

/// Moves an earlier run to just before the cursor, with those in its way that need it.
void Moves::shift_later(RunIndex from) {
  begin = from;
  for (RunIndex position = begin; position < schedule_.cursor(); ++position) {
    const Run run = schedule_.run(position);
    const bool moves = position == begin ||
                       std::ranges::any_of(flow_.inputs[run.op], [&](Op input) { return marked(input); });
    marks_[run.op] = moves ? move_ : 0;
    (moves ? moved_ : runs).push_back(run);
  }
  runs.insert(runs.end(), moved_.begin(), moved_.end());
}

bool Moves::add_run() {
  ++move_;
  runs.clear();
  begin = schedule_.cursor();
  const auto add = [&](Value value) {
    // Holding an empty value costs nothing, unless it is a view.
    if (flow_.size[value] == 0 && flow_.bases[value].empty()) return;
    const Op op = flow_.producer[value];
    if (marked(op) || flow_.once[op] || schedule_.runs_before_cursor(op) == 0) return;
    marks_[op] = move_;
    runs.push_back({op});
  };
  const RunIndex reader = begin + distance(kRecomputeReach) - 1;
  const auto wanted = flow_.reads[reader < schedule_.size() ? schedule_.run(reader).op : flow_.count() - 1];
  if (!wanted.empty()) add(wanted[random_.below(static_cast<std::int32_t>(wanted.size()))]);
  const auto most = static_cast<std::size_t>(distance(kRecomputeReach));
  for (std::size_t next = 0; next < runs.size(); ++next) {
    const Op op = runs[next].op;
    for (const Value result : flow_.results(op)) {
      for (const Value view : flow_.views[result]) {
        if (schedule_.live_at_cursor(view)) add(view);
      }
    }
    for (const Value value : flow_.reads[op]) {
      if (!schedule_.live_at_cursor(value) && (runs.size() < most || flow_.size[value] == 0)) add(value);
    }
  }
  sort_stably(runs, {}, &Run::op);
  return !runs.empty();
}

bool Moves::remove_run() {
  runs.clear();
  begin = schedule_.cursor() - 1;
  return begin >= 0 && schedule_.runs_before_cursor(schedule_.run(begin).op) > 1;
}

}  // namespace remat::search::lanes
