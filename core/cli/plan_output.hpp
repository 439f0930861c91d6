#pragma once

#include "cli/command.hpp"
#include "cli/files.hpp"
#include "remat/solve.hpp"
#include "remat/write.hpp"

// The commands that print a plan share these flags and this output.
namespace remat::cli {

class SearchWatch;

inline constexpr const char* kPlanFormats = "text|json|csv|dot|trace|ops";

/// --format with every PlanFormat, --json, --out and --no-hierarchy.
[[nodiscard]] Flags plan_output_flags();
[[nodiscard]] PlanFormat plan_format(const Output& output);
/// Tells whether the format has a way to say that there is no valid plan.
[[nodiscard]] bool explains_failure(PlanFormat format);
[[nodiscard]] WriteOptions write_options(const Arguments& arguments, const Output& output);

/// Keeps the watch's progress line up to date.
[[nodiscard]] SolutionListener progress_listener(SearchWatch& watch);

}  // namespace remat::cli
