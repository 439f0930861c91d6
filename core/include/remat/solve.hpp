#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "remat/control.hpp"
#include "remat/plan.hpp"

namespace remat {

enum class Status : std::uint8_t {
  /// It is proved that no plan is faster, or for min_memory that none needs less memory.
  kOptimal,
  kFeasible,
  /// It is proved that no plan fits.
  kInfeasible,
  /// No plan was found, but one may exist.
  kUnknown,
};

/// Gives a budget below which no plan exists, and the reason for it.
struct MemoryBound {
  Bytes bytes = 0;
  /// If a single place is the reason, that much must be held at or around this operator.
  std::optional<OpIndex> op;
  /// These results must be held together there. Each is given by its position among the graph's results.
  std::vector<std::int32_t> held;
};

/// A knee is a budget at most 1% above the least one, at which a plan is at least 5% faster.
struct Knee {
  /// The budget equals the plan's peak.
  Bytes budget = 0;
  Time time = 0;
  Plan plan;
};

struct Solution {
  Status status = Status::kUnknown;
  /// The plan is valid for the problem. It is empty for kInfeasible and kUnknown.
  Plan plan;
  Time time = 0;
  Bytes peak = 0;
  /// No valid plan takes less time.
  Time lower_bound = 0;
  MemoryBound memory_bound;
  /// If there is no plan, this is the least budget for which one was seen.
  std::optional<Bytes> working_budget;
  /// If the search has no plan, and gave up one that fits for having too many runs, this is the limit.
  std::optional<RunIndex> run_cap;
  /// Names the phase that last improved the plan, or is "start" for SearchOptions::start.
  std::string phase;
  /// min_memory and advise set this if the last few bytes of the least budget cost much time.
  std::optional<Knee> knee;
  /// This is true if RunControl ended the search early, so that the same call may give another result.
  bool stopped = false;

  [[nodiscard]] bool has_plan() const { return status == Status::kOptimal || status == Status::kFeasible; }
};

/// Returns the names that SearchOptions::skip takes, joined by the separator.
[[nodiscard]] std::string technique_names(std::string_view separator);

/// Returns why a plan cannot be SearchOptions::start for this problem, if it cannot. The budget is ignored.
[[nodiscard]] std::optional<Violation> fault_of_start(Problem problem, const Plan& start);

/// The search calls this on the calling thread whenever the plan or a bound has improved.
using SolutionListener = std::function<void(const Solution&)>;

/// Finds the fastest plan within the budget, and among equally fast ones the one with the least peak.
/// Throws std::invalid_argument for a negative budget, no lanes, an output outside the graph or bad options.
[[nodiscard]] Solution solve(const Problem& problem, const SearchOptions& options = {},
                             const RunControl& control = {}, const SolutionListener& on_solution = {});

/// Finds the sequential plan with the least peak, ignoring the problem's budget and lanes.
/// `memory_bound` is the lower bound on that peak, and `lower_bound` the one on time.
[[nodiscard]] Solution min_memory(const Problem& problem, const SearchOptions& options = {},
                                  const RunControl& control = {}, const SolutionListener& on_solution = {});

struct LeastMemory {
  Solution without_recompute;
  /// This is absent if the problem forbids recomputation.
  std::optional<Solution> with_recompute;

  [[nodiscard]] const Solution& best() const { return with_recompute ? *with_recompute : without_recompute; }
};

/// Searches as min_memory does, and also returns the leanest plan that recomputes nothing.
[[nodiscard]] LeastMemory least_memory(const Problem& problem, const SearchOptions& options = {},
                                       const RunControl& control = {},
                                       const SolutionListener& on_solution = {});

/// Says what to ask for instead when `solve` finds no plan.
struct Advice {
  /// This is the given solution with min_memory's bound and knee, and with its peak as the working budget.
  /// `solve` with the same options finds a plan in that budget, unless `stopped`.
  Solution solution;
  /// This plan fits in the working budget. It may be empty if `stopped`.
  Plan plan;
  /// This is true if a plan was found in the problem's own budget under MemoryRule::kOverlap.
  bool fits_by_overlap = false;
  /// This is true if a plan was found in that budget once recomputation was allowed.
  bool fits_by_recomputing = false;
  /// This is true if RunControl ended the trials early.
  bool stopped = false;
};

/// Tries other settings for a plan. `unsolved` must be what `solve` gave for the same problem and options.
[[nodiscard]] Advice advise(const Problem& problem, const Solution& unsolved,
                            const SearchOptions& options = {}, const RunControl& control = {});

struct SweepPoint {
  Bytes budget = 0;
  Solution solution;
};

/// Solves for each budget, or with none given for a spread from the least found up to where more memory
/// stops helping. Points ascend by budget, and time never rises along them.
[[nodiscard]] std::vector<SweepPoint> sweep(const Problem& problem, std::span<const Bytes> budgets = {},
                                            const SearchOptions& options = {},
                                            const RunControl& control = {});

/// Makes one curve of points from any searches of one problem: each budget once, ascending, with the best
/// plan that fits it and the best bounds that hold for it.
[[nodiscard]] std::vector<SweepPoint> merge_points(std::vector<SweepPoint> points);

}  // namespace remat
