#pragma once

#include <string>

#include "remat/read.hpp"

namespace remat::report {

/// Returns a problem as write_graph takes it. No later operator may have the output's name.
[[nodiscard]] inline GraphFile graph_file_of(const Problem& problem) {
  GraphFile file{.graph = problem.graph, .rule = problem.rule};
  if (problem.budget < kMaxValue) file.budget = problem.budget;
  if (problem.output) file.output = std::string(problem.graph.name(*problem.output));
  file.require = problem.requires_everything() ? Require::kAll : Require::kOutput;
  return file;
}

}  // namespace remat::report
