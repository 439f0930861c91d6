#pragma once

#include <utility>

#include "support/graphs.hpp"

namespace remat::testing {

/// A random graph with several results, every mark but `device`, kept outputs and resident bytes. It has few
/// distinct sizes, so that `inplace` often applies.
inline Graph random_storage_graph(std::uint64_t seed, int count) {
  Random random(mix(seed, 7));
  const Graph plain = random_graph(seed, count, 0.1);
  std::vector<std::int32_t> result_counts;
  const auto some_result = [&](OpId op) { return ResultRef{op, random.below(result_counts[op])}; };
  GraphBuilder builder;
  GraphTraits traits{.resident = random.chance(0.4) ? 13 : 0};
  for (OpIndex index = 0; index < count; ++index) {
    Operator op = plain.describe(index);
    result_counts.push_back(random.chance(0.3) ? random.between(2, 3) : 1);
    while (std::ssize(op.results) < result_counts.back()) {
      op.results.push_back(random.chance(0.1) ? 0 : (random.chance(0.7) ? 24 : 7));
    }
    for (const ResultRef input : std::exchange(op.inputs, {})) {
      for (int reads = random.between(1, 2); reads > 0; --reads) op.inputs.push_back(some_result(input.op));
    }
    const auto mark = [&](double rate, std::optional<ResultRef>& input) {
      if (op.inputs.empty() || !random.chance(rate)) return;
      input = op.inputs[random.below(static_cast<std::int32_t>(op.inputs.size()))];
    };
    mark(0.5, op.marks.inplace);
    mark(0.25, op.marks.identity);
    if (!op.inputs.empty() && random.chance(0.15)) op.marks.ignores.push_back(op.inputs[0]);
    op.marks.external = random.chance(0.08);
    if (random.chance(0.12)) traits.outputs.push_back(some_result(index));
    builder.add(op);
  }
  return builder.build(traits);
}

}  // namespace remat::testing
