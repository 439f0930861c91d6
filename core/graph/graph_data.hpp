#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/adjacency.hpp"
#include "remat/graph.hpp"

namespace remat::detail {

/// Lists in two flat arrays. Those after the last that has items take no memory.
template <typename Item>
class SparseRows {
 public:
  /// Rows must be set in ascending order.
  void set(std::size_t row, std::span<const Item> items) {
    if (items.empty()) return;
    end_.resize(row, items_.size());
    items_.insert(items_.end(), items.begin(), items.end());
    end_.push_back(items_.size());
  }
  [[nodiscard]] std::span<const Item> operator[](std::size_t row) const {
    if (row >= end_.size()) return {};
    return {items_.data() + (row == 0 ? 0 : end_[row - 1]), items_.data() + end_[row]};
  }
  [[nodiscard]] bool empty() const { return items_.empty(); }

 private:
  std::vector<Item> items_;
  std::vector<std::size_t> end_;
};

inline std::string_view text_of(std::span<const char> characters) {
  return {characters.data(), characters.size()};
}

/// Holds what is known of each operator apart from its edges, in the order in which they were added.
struct OperatorTable {
  std::vector<OpId> ids;
  SparseRows<char> names;
  SparseRows<char> scopes;
  SparseRows<char> aliases;
  SparseRows<std::int32_t> weights;
  std::map<std::int32_t, BufferMarks> marks;
  /// Positions by ascending id. Empty when every id is its position.
  std::vector<std::int32_t> by_id;

  [[nodiscard]] std::string_view name(std::int32_t position) const { return text_of(names[position]); }
  /// Returns the first position that has this id.
  [[nodiscard]] std::optional<std::int32_t> find(OpId id) const;
};

struct Costs {
  Bytes run_mem = 0;
  Bytes output_mem = 0;
  Time time_cost = 0;
  bool once = false;
};

inline constexpr ResultIndex kNoResult = -1;

struct ResultTable {
  struct Result {
    Bytes size = 0;
    Bytes bytes = 0;
    OpIndex producer = 0;
    ResultIndex base = 0;
    bool kept = false;
  };
  struct Sharing {
    ResultIndex view_of = kNoResult;
    ResultIndex inplace_of = kNoResult;
  };

  std::vector<Result> results;
  std::vector<ResultIndex> outputs;
  Adjacency readers;
  // These are by operator.
  std::vector<ResultIndex> begin;
  std::vector<Sharing> sharing;
  Adjacency inputs;
  /// `inputs` without the ignored ones.
  Adjacency reads;
};

struct GraphData {
  OperatorTable table;
  /// Each operator's position in the table, and the inverse.
  std::vector<std::int32_t> position;
  std::vector<OpIndex> index;
  std::vector<Costs> costs;
  Adjacency inputs;
  Adjacency readers;
  GraphTraits traits;
  /// Each result has a row here.
  SparseRows<char> shapes;
  /// Absent from a plain graph.
  std::optional<ResultTable> results;

  [[nodiscard]] const BufferMarks& marks(OpIndex op) const;
};

}  // namespace remat::detail
