#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "cli/files.hpp"
#include "remat/read.hpp"

namespace remat::cli {

/// Holds a plan of the user's, with the problem that it was checked against.
struct CheckedPlan {
  /// Without --lanes or --sequential, it has as many lanes as the plan states.
  Problem problem;
  Plan plan;
  /// This makes the plan invalid. It has already been printed.
  std::optional<Diagnostic> fault;
  /// Only a version 1 plan has this; see PlanFile. The problem's graph has then been converted too.
  std::optional<Graph> allocation_graph;
};

/// Reads and replays the plan in the file that `flag` names, and reports its diagnostics. Pass the file and
/// the overrides that the problem was made from, since a version 1 plan needs the problem made anew.
[[nodiscard]] CheckedPlan load_plan(const Arguments& arguments, const std::string& flag, Problem problem,
                                    const InputFile& graph, const Overrides& overrides);

}  // namespace remat::cli
