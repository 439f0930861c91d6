#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "graph/random.hpp"
#include "search/instance.hpp"

namespace remat::search {

/// Holds a set of a small instance's values.
struct BitSet {
  static constexpr int kWords = 8;
  static constexpr int kCapacity = 64 * kWords;

  void insert(int member) { words[member >> 6] |= std::uint64_t{1} << (member & 63); }
  void erase(int member) { words[member >> 6] &= ~(std::uint64_t{1} << (member & 63)); }
  [[nodiscard]] bool contains(int member) const { return (words[member >> 6] >> (member & 63) & 1U) != 0; }
  [[nodiscard]] bool empty() const { return !meets(*this); }
  [[nodiscard]] bool meets(const BitSet& other) const {
    std::uint64_t common = 0;
    for (int i = 0; i < kWords; ++i) common |= words[i] & other.words[i];
    return common != 0;
  }
  BitSet& operator|=(const BitSet& other) {
    for (int i = 0; i < kWords; ++i) words[i] |= other.words[i];
    return *this;
  }
  /// Gives the highest member, or kNone for the empty set.
  [[nodiscard]] int highest() const {
    for (int i = kWords; i-- > 0;) {
      if (words[i] != 0) return 64 * i + 63 - std::countl_zero(words[i]);
    }
    return kNone;
  }
  /// Visits the members in ascending order.
  template <typename Visit>
  void for_each(Visit visit) const {
    for (int i = 0; i < kWords; ++i) {
      for (auto rest = words[i]; rest != 0; rest &= rest - 1) visit(64 * i + std::countr_zero(rest));
    }
  }

  std::array<std::uint64_t, kWords> words{};
};

/// This hash table numbers distinct sets from 0. It stores only the words that members below `limit` use.
class SetTable {
 public:
  explicit SetTable(int limit) : words_(std::max(1, (limit + 63) / 64)) {}

  /// Gives the set's number, or kNone if it was never added.
  [[nodiscard]] std::int32_t find(const BitSet& set) const { return slots_[slot_of(set.words.data())]; }
  /// Gives the set the next number. It must not have been added before.
  std::int32_t add(const BitSet& set) {
    if (2 * count_ >= std::ssize(slots_)) {
      slots_.assign(2 * slots_.size(), kNone);
      for (std::int32_t number = 0; number < count_; ++number) slots_[slot_of(stored(number))] = number;
    }
    slots_[slot_of(set.words.data())] = count_;
    sets_.insert(sets_.end(), set.words.data(), set.words.data() + words_);
    return count_++;
  }
  [[nodiscard]] BitSet operator[](std::int32_t number) const {
    BitSet set;
    std::copy_n(stored(number), words_, set.words.begin());
    return set;
  }
  [[nodiscard]] Bytes bytes() const { return 8 * std::ssize(sets_) + 4 * std::ssize(slots_); }

 private:
  [[nodiscard]] const std::uint64_t* stored(std::int32_t number) const { return &sets_[number * words_]; }
  [[nodiscard]] std::size_t slot_of(const std::uint64_t* words) const {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < words_; ++i) hash = mix(hash + words[i]);
    for (;; ++hash) {
      const std::size_t slot = hash & (slots_.size() - 1);
      if (slots_[slot] == kNone) return slot;
      std::uint64_t difference = 0;
      for (std::size_t i = 0; i < words_; ++i) difference |= words[i] ^ stored(slots_[slot])[i];
      if (difference == 0) return slot;
    }
  }

  std::size_t words_;
  std::int32_t count_ = 0;
  std::vector<std::uint64_t> sets_;
  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(16, kNone);
};

}  // namespace remat::search
