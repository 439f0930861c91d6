#include "search/structure/base_order.hpp"

#include <functional>

#include "graph/sort.hpp"
#include "search/order/rankings.hpp"
#include "search/order/untangle.hpp"
#include "search/structure/reversals.hpp"

namespace remat::search {
namespace {

using Sorted = BaseOrder::Sorted;

/// Returns the forward step that each backward step belongs to: the latest that it reads, and no later than
/// those of the backward steps it reads. One that has neither goes with its first reader.
std::vector<Step> counterparts(const Instance& steps, const Reversal& reversal) {
  const auto [begin, turn, end] = reversal;
  std::vector<Step> counterpart(end - turn, turn);
  for (Step step = turn; step < end; ++step) {
    Step latest = kNone;
    Step& own = counterpart[step - turn];
    for (const Step input : steps.inputs[step]) {
      if (input >= turn) own = std::min(own, counterpart[input - turn]);
      if (input >= begin && input < turn) latest = std::max(latest, input);
    }
    if (latest != kNone) own = std::min(own, latest);
  }
  for (Step step = end; step-- > turn;) {
    Step& own = counterpart[step - turn];
    if (own != turn) continue;
    own = kNone;
    for (const Step reader : steps.readers[step]) {
      if (reader < end) own = std::max(own, counterpart[reader - turn]);
    }
  }
  return counterpart;
}

/// Returns for each forward step the last backward step that needs its results or ones made from them. One
/// that makes much less than an input goes with its inputs, which it would otherwise hold.
std::vector<Step> last_needs(const Instance& steps, const Reversal& reversal) {
  const auto [begin, turn, end] = reversal;
  std::vector<Step> last_need(turn - begin);
  for (Step step = turn; step-- > begin;) {
    Step& own = last_need[step - begin];
    for (const Step reader : steps.readers[step]) {
      if (reader < end) own = std::max(own, reader < turn ? last_need[reader - begin] : reader);
    }
  }
  for (Step step = begin; step < turn; ++step) {
    Step with_inputs = end;
    bool shrinks = false;
    for (const Step input : steps.inputs[step]) {
      if (input < begin) continue;
      with_inputs = std::min(with_inputs, last_need[input - begin]);
      shrinks = shrinks || steps.made[step] < steps.made[input] / 2;
    }
    if (shrinks) last_need[step - begin] = with_inputs;
  }
  return last_need;
}

Order sort_passes(const Timeline& line, Sorted sorted, Bytes budget) {
  Order order = file_order(line.steps);
  for (const Reversal& reversal : find_reversals(line, 0, line.size(), budget)) {
    const bool forward = sorted == Sorted::kForward;
    const Step begin = forward ? reversal.begin : reversal.turn;
    const std::vector<Step> keys = (forward ? last_needs : counterparts)(line.steps, reversal);
    sort_stably(std::span(order).subspan(begin, keys.size()), std::greater(),
                [&](Step step) { return keys[step - begin]; });
  }
  return order;
}

/// Untangles each pass as if no value came from before it or went on after it.
Order untangle_passes(const Timeline& line, const BaseOrder& base, Bytes budget) {
  Order order = file_order(line.steps);
  std::vector<Value> local(line.steps.value_count(), kNone);
  const auto untangle_pass = [&](Step begin, Step end) {
    Instance pass;
    for (Step step = begin; step < end; ++step) pass.add_copy(line.steps, step, local);
    pass.link();
    for (const Value value : line.values(begin, end)) local[value] = kNone;
    const UntangleSettings settings{.allowed_peak = kMaxValue,
                                    .power = base.power,
                                    .work = base.work / line.size() * pass.count(),
                                    .seed = base.seed};
    std::ranges::copy(origins(pass, untangle(pass, file_order(pass), settings)), order.begin() + begin);
  };
  for (const Reversal& reversal : find_reversals(line, 0, line.size(), budget)) {
    if (base.sorted != Sorted::kForward) untangle_pass(reversal.begin, reversal.turn);
    if (base.sorted != Sorted::kBackward) untangle_pass(reversal.turn, reversal.end);
  }
  return order;
}

}  // namespace

Timeline make_timeline(const Instance& instance, const BaseOrder& base, const Order& given, Bytes budget) {
  using Source = BaseOrder::Source;
  Timeline line = base.source == Source::kLongestPaths ? structural_timeline(instance, find_pieces(instance))
                  : base.source == Source::kSpine      ? timeline_of(instance, spine_order(instance))
                  : base.source == Source::kFile       ? timeline_of(instance, file_order(instance))
                                                       : timeline_of(instance, pull_inputs(instance, given));
  const auto follow = [&](const Order& order) { line = timeline_of(instance, origins(line.steps, order)); };
  if (base.work > 0) follow(untangle_passes(line, base, budget));
  if (base.sorted != Sorted::kNeither) follow(sort_passes(line, base.sorted, budget));
  return line;
}

}  // namespace remat::search
