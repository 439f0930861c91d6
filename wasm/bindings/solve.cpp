#include "bridge/solution.hpp"
#include "search/portfolio_job.hpp"
#include "search/series/advice_job.hpp"
#include "search/series/least_memory_job.hpp"
#include "search/series/sweep_job.hpp"

namespace remat::wasm {
namespace {

SearchOptions to_solver_options(const Request& request) {
  const Arg& args = request.args;
  SearchOptions options = to_search_options(request);
  if (const Arg gap = args["gap"]) options.gap = gap.number();
  if (const Arg start = args["start"]) options.start = to_plan(start);
  if (const Arg skip = args["skip"]) {
    for (const Arg& phase : skip.items()) options.skip.push_back(phase.text());
  }
  return options;
}

Search solve_search(const Request& request) {
  return make_search(std::make_unique<search::PortfolioJob>(to_problem(request), to_solver_options(request),
                                                            search::Goal::kLeastTime),
                     [](const search::PortfolioJob& job) { return to_js(job.solution()); });
}

Search min_memory_search(const Request& request) {
  return make_search(
      std::make_unique<search::LeastMemoryJob>(to_problem(request), to_solver_options(request)),
      [](const search::LeastMemoryJob& job) { return to_js(job.solution()); });
}

val least_memory_of(const search::LeastMemoryJob& job) {
  const auto& [without_recompute, with_recompute] = job.found();
  return object({{"withoutRecompute", to_js(without_recompute)},
                 {"withRecompute", with_recompute ? to_js(*with_recompute) : val()}});
}

Search least_memory_search(const Request& request) {
  return make_search(
      std::make_unique<search::LeastMemoryJob>(to_problem(request), to_solver_options(request)),
      least_memory_of);
}

val advice_of(const search::AdviceJob& job) {
  const Advice& advice = job.advice();
  return object({{"solution", to_js(advice.solution)},
                 {"plan", advice.plan.ops.empty() ? val() : to_js(advice.plan)},
                 {"fitsByOverlap", val(advice.fits_by_overlap)},
                 {"fitsByRecomputing", val(advice.fits_by_recomputing)}});
}

Search advice_search(const Request& request) {
  const Solution unsolved = to_solution(request.args["solution"], request.graph);
  return make_search(
      std::make_unique<search::AdviceJob>(to_problem(request), unsolved, to_solver_options(request)),
      advice_of);
}

Search sweep_search(const Request& request) {
  std::vector<Bytes> budgets;
  if (const Arg given = request.args["budgets"]) {
    for (const Arg& budget : given.items()) budgets.push_back(budget.limit());
  }
  return make_search(
      std::make_unique<search::SweepJob>(to_problem(request), budgets, to_solver_options(request)),
      [](const search::SweepJob& job) { return to_js(job.points()); });
}

val merge(Request& request) {
  return to_js(merge_points(to_points(request.args["points"], request.graph)));
}

}  // namespace

EMSCRIPTEN_BINDINGS(solve) {
  export_job("solve", solve_search);
  export_job("minMemory", min_memory_search);
  export_job("leastMemory", least_memory_search);
  export_job("advise", advice_search);
  export_job("sweep", sweep_search);
  export_call("mergePoints", merge);
}

}  // namespace remat::wasm
