#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace remat {

/// SplitMix64's finaliser: a well-spread hash of one word.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

/// Hashes two words in order. It also serves to derive one seed from another.
constexpr std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
  return mix(mix(a + 0x9e3779b97f4a7c15ULL) + b);
}

/// SplitMix64. The standard library's distributions differ between platforms; this does not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15ULL); }
  /// From 0 up to but not including `count`, which must be positive.
  std::int32_t below(std::int32_t count) {
    return static_cast<std::int32_t>(((next() >> 32U) * static_cast<std::uint64_t>(count)) >> 32U);
  }
  /// Returns a number from `low` to `high`, both included.
  std::int32_t between(std::int32_t low, std::int32_t high) { return low + below(high - low + 1); }
  /// Returns a number from 0 up to but not including 1.
  double unit() { return static_cast<double>(static_cast<std::int64_t>(next() >> 11U)) * 0x1p-53; }
  bool chance(double probability) { return unit() < probability; }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t i = items.size(); i > 1; --i) {
      std::swap(items[i - 1], items[below(static_cast<std::int32_t>(i))]);
    }
  }

 private:
  std::uint64_t state_;
};

}  // namespace remat
