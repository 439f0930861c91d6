#pragma once

#include <optional>

#include "search/request.hpp"

namespace remat::search {

/// Holds an instance in which no plan takes more memory than it truly does, so that its bounds hold for the
/// problem. For a graph without views, it is the request's own instance.
class Relaxation {
 public:
  /// The request must outlive this.
  explicit Relaxation(const Request& request);

  [[nodiscard]] const Instance& instance() const { return own_ ? *own_ : request_.instance; }
  /// The first run of each operator, in the order of a complete plan.
  [[nodiscard]] Order first_runs(const Plan& plan) const;
  /// Takes the instance's operators, values and bytes to the graph's.
  [[nodiscard]] MemoryBound in_graph_terms(MemoryBound bound) const;

 private:
  const Request& request_;
  std::optional<Instance> own_;
};

/// Tells whether all that is proved of sequential plans, on memory and on the sum of the runs' times, holds
/// on the problem's lanes. What is proved of the Relaxation always does.
[[nodiscard]] bool has_sequential_bounds(const Problem& problem);

}  // namespace remat::search
