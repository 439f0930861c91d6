#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace remat {

/// Stores a list of lists of indices in two flat arrays.
class Adjacency {
 public:
  [[nodiscard]] std::int32_t size() const { return static_cast<std::int32_t>(begin_.size()) - 1; }
  [[nodiscard]] std::int32_t edge_count() const { return begin_.back(); }
  [[nodiscard]] std::span<const std::int32_t> operator[](std::int32_t row) const {
    return {items_.data() + begin_[row], items_.data() + begin_[row + 1]};
  }
  /// Returns where a row begins among all items, for arrays that have an entry for each edge.
  [[nodiscard]] std::int32_t first_edge(std::int32_t row) const { return begin_[row]; }

  /// Appends to the row being built, which end_row closes.
  void push(std::int32_t item) { items_.push_back(item); }
  void end_row() { begin_.push_back(static_cast<std::int32_t>(items_.size())); }
  /// Appends a whole row, and gives the copy, which may be reordered until the next item is added.
  std::span<std::int32_t> add_row(std::span<const std::int32_t> row) {
    for (const std::int32_t item : row) push(item);
    end_row();
    return std::span(items_).last(row.size());
  }

  /// The same edges from their other end, each row ascending. Items must be below size().
  [[nodiscard]] Adjacency reversed() const { return reversed(size()); }
  /// Likewise, for items below `rows`.
  [[nodiscard]] Adjacency reversed(std::int32_t rows) const;

 private:
  std::vector<std::int32_t> begin_{0};
  std::vector<std::int32_t> items_;
};

}  // namespace remat
