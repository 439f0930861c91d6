#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "remat/plan.hpp"

namespace remat::generate {

/// Collects operators with ids from 0. The last is the output.
class Listing {
 public:
  OpId add(std::string name, const std::vector<OpId>& inputs, Bytes run_mem, Bytes output_mem,
           Time time_cost);
  /// Gives it the next id.
  OpId add(Operator op);
  void set_time_unit(TimeUnit unit) { traits_.time_scale.unit = unit; }
  [[nodiscard]] Problem finish(Bytes budget, MemoryRule rule = MemoryRule::kAdditive);
  /// Sets the budget to `percent` of the file order's peak, or more where single steps are nearly that big.
  [[nodiscard]] Problem finish_with_share(int percent);

 private:
  GraphBuilder builder_;
  GraphTraits traits_;
  OpId next_ = 0;
};

Problem worked1(std::int32_t size, std::uint64_t seed);
Problem worked2(std::int32_t size, std::uint64_t seed);
Problem slots17(std::int32_t size, std::uint64_t seed);

Problem chain(std::int32_t layers, std::uint64_t seed);
Problem strokes(std::int32_t operators, std::uint64_t seed);
Problem layered(std::int32_t operators, std::uint64_t seed);

Problem resnet(std::int32_t blocks, std::uint64_t seed);
Problem densenet(std::int32_t layers, std::uint64_t seed);
Problem unet(std::int32_t convolutions, std::uint64_t seed);
Problem gan(std::int32_t layers, std::uint64_t seed);

Problem attention(std::int32_t layers, std::uint64_t seed);
Problem lstm(std::int32_t steps, std::uint64_t seed);
Problem tree_lstm(std::int32_t leaves, std::uint64_t seed);

}  // namespace remat::generate
