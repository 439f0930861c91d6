#include "text/read/version_1.hpp"

#include <algorithm>
#include <vector>

#include "text/read/names.hpp"
#include "text/read/numbers.hpp"

namespace remat::text {
namespace {

/// Drops the marks that the allocator of version 1 did not follow, and returns the input whose buffer the
/// operator may then share. That allocator had no external views, and compared a result's size with its
/// input's, where today's compares it with the storage's.
std::optional<OpIndex> shared_input(const Graph& graph, Operator& op) {
  BufferMarks& marks = op.marks;
  const auto usable = [&](const std::optional<ResultRef>& input) {
    return input && !marks.external && graph.marks(*graph.find_id(input->op)).device == marks.device;
  };
  if (!usable(marks.identity)) marks.identity.reset();
  if (!usable(marks.inplace) || graph.output_mem(*graph.find_id(marks.inplace->op)) != op.output_mem ||
      std::ranges::count(marks.ignores, *marks.inplace) > 0) {
    marks.inplace.reset();
  }
  const std::optional<ResultRef> input = marks.identity ? marks.identity : marks.inplace;
  return input ? graph.find_id(input->op) : std::nullopt;
}

/// In version 1 a buffer grew to hold the largest of its views, so all that may share one get that size.
/// Returns false if the sizes then add up to more than a graph may hold.
bool size_shared_buffers(const Graph& graph, std::vector<Operator>& ops) {
  std::vector<OpIndex> owner(ops.size());
  for (OpIndex op = 0; op < graph.size(); ++op) {
    const std::optional<OpIndex> input = shared_input(graph, ops[op]);
    owner[op] = input && !graph.marks(owner[*input]).external ? owner[*input] : op;
    Bytes& size = ops[owner[op]].output_mem;
    size = std::max(size, ops[op].output_mem);
  }
  Bytes total = 0;
  for (OpIndex op = 0; op < graph.size() && total <= kMaxValue; ++op) {
    if (!ops[op].marks.identity) ops[op].output_mem = ops[owner[op]].output_mem;
    total += ops[op].run_mem + ops[op].output_mem;
  }
  return total <= kMaxValue;
}

}  // namespace

std::optional<Graph> from_version_1(const Graph& graph, Version1 purpose) {
  if (graph.is_plain() || graph.result_count() > graph.size() || !graph.outputs().empty() ||
      graph.resident() > 0) {
    return std::nullopt;
  }
  std::vector<Operator> ops(graph.size());
  for (OpIndex op = 0; op < graph.size(); ++op) {
    ops[op] = graph.describe(op);
    if (purpose == Version1::kForPlans) ops[op].marks = {.device = graph.marks(op).device};
  }
  if (purpose == Version1::kForAllocation && !size_shared_buffers(graph, ops)) return graph;
  GraphBuilder builder;
  for (const Operator& op : ops) builder.add(op);
  return builder.build(graph.traits());
}

void convert_from_version_1(GraphFile& file, Version1 purpose) {
  const std::optional<Graph> graph = from_version_1(file.graph, purpose);
  if (!graph) return;
  // The new graph was built in file order, where another operator of the output's name may be the last.
  const std::optional<OpIndex> output = file.output ? file.graph.find_name(*file.output) : std::nullopt;
  if (output && graph->find_name(*file.output) != output) file.output = output_by_id(*graph, *output);
  file.graph = *graph;
  if (file.budget_share) {
    file.budget =
        parse_number(*file.budget_share, Quantity::kBudget, file_order_peak(*graph, file.rule)).value;
  }
}

}  // namespace remat::text
