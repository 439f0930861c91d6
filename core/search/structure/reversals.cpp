#include "search/structure/reversals.hpp"

#include <algorithm>

namespace remat::search {
namespace {

/// Returns the boundary that the most memory crosses for the longest. Results kept for the very end count for
/// little, or the weights' gradients would draw it there.
Step find_turn(const Timeline& line, Step begin, Step end) {
  std::vector<double> change(end - begin + 1);
  for (const Value value : line.values(begin, end)) {
    const Step step = line.steps.producer[value];
    const Step last = line.last_read(value);
    if (last >= end) continue;
    const int stages = std::min(line.stage[last] - line.stage[step], line.stage[end] - line.stage[last]);
    const double weight = static_cast<double>(line.steps.size[value]) * stages;
    change[step + 1 - begin] += weight;
    change[last + 1 - begin] -= weight;
  }
  Step turn = end;
  double crossing = 0;
  double most = 0;
  for (Step step = begin + 1; step < end; ++step) {
    crossing += change[step - begin];
    if (crossing > most && line.starts_stage(step)) {
      most = crossing;
      turn = step;
    }
  }
  return turn;
}

}  // namespace

std::vector<Reversal> find_reversals(const Timeline& line, Step begin, Step end, Bytes floor) {
  const auto memory = [&](Step step) { return line.profile.memory[step]; };
  Bytes highest = 0;
  for (Step step = begin; step < end; ++step) highest = std::max(highest, memory(step));
  // The dips between the first layers of one large reversal are deep too, but only beside those layers'
  // peaks.
  const auto separates = [&](Bytes valley, Bytes lower_peak) {
    return lower_peak > floor && valley < lower_peak / (lower_peak >= highest / 4 ? 3 : 12);
  };

  std::vector<Reversal> reversals;
  const auto add_reversal = [&](Step to) {
    const Step from = reversals.empty() ? begin : reversals.back().end;
    reversals.push_back({from, find_turn(line, from, to), to});
  };
  Bytes peak = 0;
  Step valley = kNone;
  for (Step step = begin; step < end; ++step) {
    if (step > begin && line.starts_stage(step) &&
        (valley == kNone || line.profile.live[step] < line.profile.live[valley])) {
      valley = step;
    }
    if (valley != kNone && separates(line.profile.live[valley], std::min(peak, memory(step)))) {
      add_reversal(valley);
      peak = 0;
    }
    if (memory(step) >= peak) {
      peak = memory(step);
      valley = kNone;
    }
  }
  if (begin < end) add_reversal(end);
  return reversals;
}

}  // namespace remat::search
