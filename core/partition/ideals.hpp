#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "partition/model.hpp"

namespace remat::stages {

/// An ideal is a set of operators that holds all its members' inputs, as the stages before any cut do. The
/// caller must add only operators that keep it so.
class Ideal {
 public:
  explicit Ideal(Op count) : words_((count + 63) / 64) {}

  [[nodiscard]] std::int32_t size() const { return size_; }
  [[nodiscard]] bool has(Op op) const { return ((words_[op / 64] >> (op % 64)) & 1U) != 0; }
  [[nodiscard]] bool within(const Ideal& other) const {
    for (std::size_t i = words_.size(); i-- > 0;) {
      if ((words_[i] & ~other.words_[i]) != 0) return false;
    }
    return true;
  }
  void add(Op op) {
    words_[op / 64] |= std::uint64_t{1} << (op % 64);
    ++size_;
  }

  /// Smaller sets come first.
  auto operator<=>(const Ideal&) const = default;

 private:
  std::int32_t size_ = 0;
  std::vector<std::uint64_t> words_;
};

/// Returns every ideal, smallest first, or none if there are more than `most`. The graph's inputs must be
/// numbered before their readers.
template <typename InputsOf>
[[nodiscard]] std::vector<Ideal> all_ideals(Op count, InputsOf inputs_of, std::int64_t most) {
  if (count >= most) return {};
  std::vector<Ideal> ideals{Ideal(count)};
  // Adding operators only in ascending order reaches each ideal once.
  std::vector<Op> first_to_add{0};
  for (std::size_t next = 0; next < ideals.size(); ++next) {
    for (Op op = first_to_add[next]; op < count; ++op) {
      if (!std::ranges::all_of(inputs_of(op), [&](Op input) { return ideals[next].has(input); })) continue;
      if (std::ssize(ideals) == most) return {};
      ideals.push_back(Ideal(ideals[next]));
      ideals.back().add(op);
      first_to_add.push_back(op + 1);
    }
  }
  return ideals;
}

}  // namespace remat::stages
