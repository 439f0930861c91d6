#pragma once

#include <span>

#include "graph/graph_data.hpp"

namespace remat::detail {

/// Tells whether these marks change what counts as memory.
[[nodiscard]] inline bool affects_memory(const BufferMarks& marks) {
  return marks.inplace || marks.identity || !marks.ignores.empty() || marks.external;
}

/// Builds the ResultTable of a graph whose other parts are complete and checked.
class ResultTableBuilder {
 public:
  explicit ResultTableBuilder(const GraphData& graph) : graph_(graph) {}

  /// Takes the operators in file order.
  void add(std::span<const Bytes> sizes, std::span<const ResultRef> inputs);
  [[nodiscard]] ResultTable finish() &&;

 private:
  [[nodiscard]] ResultIndex find(ResultRef reference) const;
  void share_storage(OpIndex op);

  const GraphData& graph_;
  ResultTable table_;
  /// For each result, these are the latest operators that have it as an input and that ignore it.
  std::vector<OpIndex> listed_by_;
  std::vector<OpIndex> ignored_by_;
};

}  // namespace remat::detail
