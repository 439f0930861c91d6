#pragma once

#include <string>
#include <string_view>

#include "remat/figures.hpp"
#include "remat/graph.hpp"

namespace remat::report {

/// Writes amounts of memory in the unit that a graph counts.
class MemoryText {
 public:
  explicit MemoryText(const Graph& graph) : slots_(graph.counts_slots()) {}

  [[nodiscard]] bool counts_slots() const { return slots_; }
  [[nodiscard]] std::string_view unit() const { return slots_ ? "slots" : "bytes"; }
  /// Writes `1,024 bytes` or `3 slots`.
  [[nodiscard]] std::string count(Bytes amount) const { return counted(amount, slots_ ? "slot" : "byte"); }
  /// These two write bytes as exact_bytes and rounded_bytes do.
  [[nodiscard]] std::string exact(Bytes amount) const { return slots_ ? count(amount) : exact_bytes(amount); }
  [[nodiscard]] std::string rounded(Bytes amount) const {
    return slots_ ? count(amount) : rounded_bytes(amount);
  }

 private:
  bool slots_;
};

}  // namespace remat::report
