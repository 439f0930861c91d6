#include "search/request.hpp"

#include <stdexcept>

namespace remat {

void search::check_request(const Problem& problem, const SearchOptions& options) {
  if (problem.budget < 0) throw std::invalid_argument("the budget is negative");
  if (problem.lanes < 1) throw std::invalid_argument("a plan needs at least one lane");
  if (problem.output && (*problem.output < 0 || *problem.output >= problem.graph.size())) {
    throw std::invalid_argument("the output is not an operator of the graph");
  }
  if (!(options.gap >= 0 && options.gap <= 100)) {
    throw std::invalid_argument("the gap must be from 0 to 100 percent");
  }
  (void)techniques_without(options.skip);
  if (const auto fault = options.start ? fault_of_start(problem, *options.start) : std::nullopt) {
    throw std::invalid_argument("the start is not a valid plan: " + fault->message);
  }
}

std::optional<Violation> fault_of_start(Problem problem, const Plan& start) {
  problem.budget = kMaxValue;
  return replay(problem, start).violation;
}

}  // namespace remat
