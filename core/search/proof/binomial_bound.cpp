#include "search/proof/binomial_bound.hpp"

#include "search/proof/pivots.hpp"

namespace remat::search {
namespace {

/// Forward steps that each read only the one before, and backward steps that each read one of them and the
/// adjoint. Each size and time is the least over those steps.
struct AdjointChain {
  std::int64_t length = 0;
  Bytes size = kMaxValue;
  Time time = kMaxValue;
  Bytes forward_step = kMaxValue;
  Bytes backward_step = kMaxValue;
  Bytes adjoint = kMaxValue;
};

/// Follows the backward steps from the first operator that has two inputs.
AdjointChain find_adjoint_chain(const Instance& instance) {
  AdjointChain chain;
  Op backward = 0;
  while (backward < instance.count() && instance.reads[backward].size() != 2) ++backward;
  while (backward < instance.count()) {
    const auto [state, adjoint] = std::ranges::minmax(instance.reads[backward]);
    const Op forward = instance.producer[state];
    ++chain.length;
    chain.size = std::min(chain.size, instance.size[state]);
    chain.time = std::min(chain.time, instance.time[forward]);
    chain.backward_step = std::min(chain.backward_step, bare_step(instance, backward));
    chain.adjoint = std::min(chain.adjoint, instance.size[adjoint]);
    if (instance.reads[forward].size() != 1) break;
    chain.forward_step = std::min(chain.forward_step, bare_step(instance, forward));
    const auto users = instance.users[instance.reads[forward][0]];
    const auto next = std::ranges::find_if(users, [&](Op op) {
      return instance.reads[op].size() == 2 &&
             instance.producer[std::ranges::max(instance.reads[op])] == backward;
    });
    backward = next == users.end() ? instance.count() : *next;
  }
  return chain;
}

}  // namespace

Time binomial_bound(const Instance& instance, Bytes room) {
  const Time total = instance.total_time();
  const AdjointChain chain = find_adjoint_chain(instance);
  room -= std::min(chain.forward_step + chain.adjoint, chain.backward_step);
  if (room < 0 || chain.size == 0 || chain.time == 0 || room / chain.size >= chain.length) return total;
  // The start of the chain is a snapshot that takes no room. With r runs of each step at most, they reach
  // (snapshots + r choose r) states, and each state beyond those costs one more run.
  const std::int64_t snapshots = room / chain.size + 1;
  std::int64_t repeats = 0;
  for (std::int64_t r = 1, reach = snapshots + 1; reach <= chain.length; ++r) {
    repeats += chain.length + 1 - reach;
    reach = reach * (snapshots + r + 1) / (r + 1);
  }
  return total + std::min(repeats, kMaxValue / chain.time) * chain.time;
}

}  // namespace remat::search
