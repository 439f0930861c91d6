#include "remat/solve.hpp"

#include <algorithm>
#include <ctime>
#include <utility>

#include "search/portfolio_job.hpp"
#include "search/series/advice_job.hpp"
#include "search/series/least_memory_job.hpp"
#include "search/series/sweep_job.hpp"

namespace remat {
namespace {

/// Adds a round to the report of its phase and search, or begins that report.
void add_round(std::vector<PhaseReport>& reports, PhaseReport round) {
  const auto earlier = std::ranges::find_if(reports, [&](const PhaseReport& report) {
    return report.budget == round.budget && report.recompute == round.recompute &&
           report.phase == round.phase;
  });
  if (earlier == reports.end()) return reports.push_back(std::move(round));
  round.tasks += earlier->tasks;
  round.seconds += earlier->seconds;
  *earlier = std::move(round);
}

/// Runs the job, and keeps the reports that the caller has asked for. Returns whether it was stopped.
template <typename AnyJob>
bool run_search(AnyJob& job, const RunControl& control, const std::function<void()>& after_round = {}) {
  std::clock_t last = std::clock();
  return run_job(job, control, [&] {
    if (after_round) after_round();
    if (control.reports == nullptr) return;
    PhaseReport round = job.report();
    const std::clock_t now = std::clock();
    round.seconds = static_cast<double>(now - std::exchange(last, now)) / CLOCKS_PER_SEC;
    add_round(*control.reports, std::move(round));
  });
}

/// Runs the job as run_search does, and tells the listener of each better plan.
template <typename AnyJob>
bool run_and_tell(AnyJob& job, const RunControl& control, const SolutionListener& listener) {
  int told = -1;
  return run_search(job, control, [&] {
    if (listener && std::exchange(told, job.revision()) != job.revision() && job.solution().has_plan()) {
      listener(job.solution());
    }
  });
}

template <typename AnyJob>
Solution run_to_solution(AnyJob& job, const RunControl& control, const SolutionListener& listener) {
  const bool stopped = run_and_tell(job, control, listener);
  Solution solution = job.solution();
  solution.stopped = stopped;
  return solution;
}

}  // namespace

Solution solve(const Problem& problem, const SearchOptions& options, const RunControl& control,
               const SolutionListener& on_solution) {
  search::PortfolioJob job(problem, options, search::Goal::kLeastTime);
  return run_to_solution(job, control, on_solution);
}

Solution min_memory(const Problem& problem, const SearchOptions& options, const RunControl& control,
                    const SolutionListener& on_solution) {
  search::LeastMemoryJob job(problem, options);
  return run_to_solution(job, control, on_solution);
}

LeastMemory least_memory(const Problem& problem, const SearchOptions& options, const RunControl& control,
                         const SolutionListener& on_solution) {
  search::LeastMemoryJob job(problem, options);
  const bool stopped = run_and_tell(job, control, on_solution);
  LeastMemory found = job.found();
  found.without_recompute.stopped = stopped;
  if (found.with_recompute) found.with_recompute->stopped = stopped;
  return found;
}

Advice advise(const Problem& problem, const Solution& unsolved, const SearchOptions& options,
              const RunControl& control) {
  search::AdviceJob job(problem, unsolved, options);
  const bool stopped = run_search(job, control);
  Advice advice = job.advice();
  advice.stopped = stopped;
  return advice;
}

std::vector<SweepPoint> sweep(const Problem& problem, std::span<const Bytes> budgets,
                              const SearchOptions& options, const RunControl& control) {
  search::SweepJob job(problem, budgets, options);
  const bool stopped = run_search(job, control);
  std::vector<SweepPoint> points = job.points();
  for (SweepPoint& point : points) point.solution.stopped = stopped;
  return points;
}

}  // namespace remat
