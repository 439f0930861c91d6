#pragma once

namespace remat {

/// Returns the optimality gap, which is the share of a result that its lower bound leaves in doubt.
template <typename Number>
[[nodiscard]] constexpr double gap(Number result, Number lower_bound) {
  return result > lower_bound ? static_cast<double>(result - lower_bound) / static_cast<double>(result) : 0;
}

}  // namespace remat
