#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <ranges>
#include <vector>

// Each use of a standard sort adds several kilobytes to the page's download, and an unstable one orders ties
// differently on each platform. This one is a tenth of that size, and allocates nothing for short ranges.
namespace remat {
namespace sorting {

inline constexpr std::ptrdiff_t kLongestInsertion = 24;

template <typename Iterator, typename Before>
void merge_sort(Iterator first, Iterator last, const Before& before,
                std::vector<std::iter_value_t<Iterator>>& spare) {
  if (last - first <= kLongestInsertion) {
    for (Iterator next = first; next != last; ++next) {
      std::iter_value_t<Iterator> value = std::move(*next);
      Iterator gap = next;
      for (; gap != first && before(value, gap[-1]); --gap) *gap = std::move(gap[-1]);
      *gap = std::move(value);
    }
    return;
  }
  Iterator right = first + (last - first) / 2;
  merge_sort(first, right, before, spare);
  merge_sort(right, last, before, spare);
  if (!before(*right, right[-1])) return;
  if (std::ssize(spare) < right - first) spare = std::vector(right - first, *first);
  const auto left_end = std::move(first, right, spare.begin());
  for (auto left = spare.begin(); left != left_end; ++first) {
    *first = std::move(right != last && before(*right, *left) ? *right++ : *left++);
  }
}

}  // namespace sorting

/// Sorts as std::ranges::stable_sort does.
template <std::ranges::contiguous_range Range, typename Less = std::less<>, typename Key = std::identity>
void sort_stably(Range&& range, Less less = {}, Key key = {}) {  // NOLINT(*-missing-std-forward)
  std::vector<std::ranges::range_value_t<Range>> spare;
  const auto before = [&](const auto& a, const auto& b) {
    return less(std::invoke(key, a), std::invoke(key, b));
  };
  auto* const first = std::ranges::data(range);
  sorting::merge_sort(first, first + std::ranges::size(range), before, spare);
}

/// The indices from 0 up to `count`, sorted likewise.
template <typename Less>
[[nodiscard]] std::vector<std::int32_t> sorted_indices(std::size_t count, Less less) {
  std::vector<std::int32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  sort_stably(indices, less);
  return indices;
}

/// Ascending, with each item once.
template <typename Item>
[[nodiscard]] std::vector<Item> sorted_distinct(std::vector<Item> items) {
  sort_stably(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

}  // namespace remat
