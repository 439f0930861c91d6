#include "plan/checkpoint.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <string_view>
#include <vector>

namespace remat {
namespace {

constexpr std::int32_t kNoBlock = -1;

/// Returns nothing if no part of the scope is a number.
std::string_view block_name(std::string_view scope) {
  for (std::size_t begin = 0; begin < scope.size();) {
    const std::size_t end = std::min(scope.find('.', begin), scope.size());
    if (end > begin && scope.find_first_not_of("0123456789", begin) >= end) return scope.substr(0, end);
    begin = end + 1;
  }
  return {};
}

struct Blocks {
  /// Gives the block of each operator.
  std::vector<std::int32_t> of;
  /// Lists the operators of each block in ascending order.
  std::vector<std::vector<OpIndex>> ops;
};

Blocks find_blocks(const Graph& graph, std::span<const OpIndex> order) {
  Blocks blocks{.of = std::vector<std::int32_t>(graph.size(), kNoBlock)};
  std::map<std::string_view, std::int32_t> numbers;
  for (const OpIndex op : order) {
    const std::string_view name = block_name(graph.scope(op));
    if (name.empty()) continue;
    const auto [entry, is_new] = numbers.emplace(name, std::ssize(blocks.ops));
    if (is_new) blocks.ops.emplace_back();
    blocks.of[op] = entry->second;
    blocks.ops[entry->second].push_back(op);
  }
  return blocks;
}

/// The turn between the passes: the operator outside all blocks that most of them have begun before and end
/// after.
OpIndex find_turn(const Blocks& blocks, std::span<const OpIndex> order) {
  OpIndex turn = 0;
  std::int32_t open = 0;
  std::int32_t most = 0;
  for (const OpIndex op : order) {
    if (blocks.of[op] != kNoBlock) {
      const std::vector<OpIndex>& own = blocks.ops[blocks.of[op]];
      open += (op == own.front() ? 1 : 0) - (op == own.back() ? 1 : 0);
    } else if (open > most) {
      most = open;
      turn = op;
    }
  }
  return turn;
}

}  // namespace

std::optional<Checkpointing> checkpoint_blocks(const Problem& problem) {
  if (!problem.recompute) return std::nullopt;
  const Graph& graph = problem.graph;
  const std::vector<OpIndex> order = required_ops(problem);
  const Blocks blocks = find_blocks(graph, order);
  const OpIndex turn = find_turn(blocks, order);

  // For each block, the first operator of its backward pass that reads its forward pass.
  std::vector<OpIndex> first_reader(blocks.ops.size(), -1);
  std::vector<bool> again(graph.size());
  for (auto op = order.rbegin(); op != order.rend(); ++op) {
    const std::int32_t block = blocks.of[*op];
    if (block == kNoBlock || (*op < turn && !again[*op])) continue;
    for (const ResultIndex result : graph.reads(*op)) {
      const OpIndex source = graph.producer(result);
      if (source >= turn || blocks.of[source] != block || graph.once(source)) continue;
      again[source] = true;
      if (*op > turn) first_reader[block] = *op;
    }
  }

  Checkpointing found;
  for (const OpIndex op : order) {
    if (const std::int32_t block = blocks.of[op]; block != kNoBlock && first_reader[block] == op) {
      std::ranges::copy_if(blocks.ops[block], std::back_inserter(found.plan.ops),
                           [&](OpIndex earlier) { return again[earlier]; });
      ++found.blocks;
    }
    found.plan.ops.push_back(op);
  }
  return found.blocks > 0 ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace remat
