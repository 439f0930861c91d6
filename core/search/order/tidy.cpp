#include "search/order/tidy.hpp"

#include <algorithm>
#include <utility>

#include "search/evaluate.hpp"

namespace remat::search {
namespace {

/// Returns what is left of each operator's results once the operators that read nothing else have run too.
std::vector<Bytes> residues(const Instance& instance) {
  std::vector<Bytes> residue(instance.count());
  for (Value value = instance.value_count(); value-- > 0;) {
    const Bytes size = instance.size[value];
    Bytes left = 0;
    for (const Op user : instance.users[value]) {
      left = std::min(size, left + (instance.inputs[user].size() == 1 ? residue[user] : size));
    }
    residue[instance.producer[value]] += left;
  }
  return residue;
}

/// Returns what must be held in order to have each value later, if the operators that feed only it wait too.
std::vector<Bytes> seeds(const Instance& instance) {
  std::vector<Bytes> seed = instance.size;
  for (Op op = 0; op < instance.count(); ++op) {
    if (instance.readers[op].size() != 1) continue;
    Bytes inputs = 0;
    for (const Value value : instance.reads[op]) inputs += seed[value];
    for (const Value value : instance.results(op)) seed[value] = std::min(seed[value], inputs);
  }
  return seed;
}

}  // namespace

Order hoist_releases(const Instance& instance, const Order& order) {
  struct State {
    std::int32_t missing_inputs = 0;
    bool queued = false;
    /// Its residue, less the values that it alone still reads.
    Bytes growth = 0;
  };
  struct Waiting {
    std::int32_t count = 0;
    /// The exclusive or of the waiting users, which is the user when one is left.
    Op last = 0;
  };
  std::vector<State> state(instance.count());
  std::vector<Waiting> waiting(instance.value_count());
  const std::vector<Bytes> residue = residues(instance);
  for (Op op = 0; op < instance.count(); ++op) {
    state[op] = {.missing_inputs = static_cast<std::int32_t>(instance.inputs[op].size()),
                 .growth = residue[op]};
    for (const Value value : instance.reads[op]) {
      waiting[value] = {waiting[value].count + 1, waiting[value].last ^ op};
      if (instance.users[value].size() == 1) state[op].growth -= instance.size[value];
    }
  }

  Order result;
  result.reserve(order.size());
  std::vector<Op> due;
  const auto enqueue = [&](Op op) {
    if (!std::exchange(state[op].queued, true)) due.push_back(op);
  };
  const auto consider = [&](Op op) {
    if (state[op].missing_inputs == 0 && state[op].growth <= 0) enqueue(op);
  };
  for (const Op next : order) {
    for (enqueue(next); !due.empty();) {
      const Op op = due.back();
      due.pop_back();
      result.push_back(op);
      for (const Value value : instance.reads[op]) {
        const Op remaining = waiting[value].last ^= op;
        if (--waiting[value].count != 1) continue;
        state[remaining].growth -= instance.size[value];
        consider(remaining);
      }
      const bool shrinks = residue[op] < instance.made[op];
      for (const Op reader : instance.readers[op]) {
        --state[reader].missing_inputs;
        shrinks&& instance.inputs[reader].size() == 1 ? enqueue(reader) : consider(reader);
      }
    }
  }
  return result;
}

Order delay_allocations(const Instance& instance, const Order& order) {
  // The result is built from its end, where a result is live once one of its readers is placed.
  const std::vector<Bytes> seed = seeds(instance);
  std::vector<std::size_t> readers_placed(instance.count());
  std::vector<std::uint8_t> is_live(instance.value_count());
  std::vector<std::uint8_t> queued(instance.count());
  Order result;
  result.reserve(order.size());
  std::vector<Op> due;
  const auto enqueue = [&](Op op) {
    if (std::exchange(queued[op], 1) == 0) due.push_back(op);
  };
  const auto gains_by_waiting = [&](Op op) {
    Bytes held = 0;
    for (const Value value : instance.reads[op]) held += is_live[value] == 0 ? seed[value] : 0;
    return held == 0 || held < instance.made[op];
  };
  for (auto next = order.rbegin(); next != order.rend(); ++next) {
    for (enqueue(*next); !due.empty();) {
      const Op op = due.back();
      due.pop_back();
      result.push_back(op);
      for (const Value value : instance.reads[op]) is_live[value] = 1;
      for (const Op input : instance.inputs[op]) {
        if (++readers_placed[input] == instance.readers[input].size() && gains_by_waiting(input))
          enqueue(input);
      }
    }
  }
  std::reverse(result.begin(), result.end());
  return result;
}

Order tidy(const Instance& instance, Order order) {
  Order best = order;
  Score best_score = evaluate(instance, order);
  for (const auto pass : {delay_allocations, hoist_releases, delay_allocations}) {
    order = pass(instance, order);
    if (const Score score = evaluate(instance, order); score <= best_score) {
      best = order;
      best_score = score;
    }
  }
  return best;
}

}  // namespace remat::search
