#include "graph/result_table.hpp"

#include <utility>

namespace remat::detail {

ResultIndex ResultTableBuilder::find(ResultRef reference) const {
  return table_.begin[graph_.index[*graph_.table.find(reference.op)]] + reference.result;
}

void ResultTableBuilder::add(std::span<const Bytes> sizes, std::span<const ResultRef> inputs) {
  const auto op = static_cast<OpIndex>(table_.begin.size());
  const BufferMarks& marks = graph_.marks(op);
  auto& results = table_.results;
  table_.begin.push_back(static_cast<ResultIndex>(results.size()));
  for (const Bytes size : sizes) {
    results.push_back({size, marks.external ? 0 : size, op, static_cast<ResultIndex>(results.size())});
  }
  listed_by_.resize(results.size(), -1);
  ignored_by_.resize(results.size(), -1);

  for (const ResultRef ignored : marks.ignores) ignored_by_[find(ignored)] = op;
  for (const ResultRef reference : inputs) {
    const ResultIndex input = find(reference);
    if (std::exchange(listed_by_[input], op) == op) continue;
    table_.inputs.push(input);
    if (ignored_by_[input] != op) table_.reads.push(input);
  }
  table_.inputs.end_row();
  table_.reads.end_row();
  share_storage(op);
}

void ResultTableBuilder::share_storage(OpIndex op) {
  const BufferMarks& marks = graph_.marks(op);
  ResultTable::Result& first = table_.results[table_.begin[op]];
  ResultTable::Sharing& sharing = table_.sharing.emplace_back();
  if (marks.identity) {
    sharing.view_of = find(*marks.identity);
    first.base = table_.results[sharing.view_of].base;
    first.bytes = 0;
  } else if (marks.inplace && !marks.external) {
    const ResultIndex input = find(*marks.inplace);
    const ResultTable::Result& storage = table_.results[table_.results[input].base];
    if (ignored_by_[input] != op && storage.size == first.size && !graph_.marks(storage.producer).external) {
      sharing.inplace_of = input;
    }
  }
}

ResultTable ResultTableBuilder::finish() && {
  const auto count = static_cast<ResultIndex>(table_.results.size());
  table_.begin.push_back(count);
  table_.readers = table_.reads.reversed(count);
  return std::move(table_);
}

}  // namespace remat::detail
