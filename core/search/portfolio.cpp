#include "search/phase.hpp"

namespace remat::search {

// Each effort runs all that lower efforts do and then goes on, so more of it never gives a slower plan.
std::vector<Stage> make_portfolio(const Request& request) {
  const Techniques& use = request.techniques;
  std::vector<Stage> stages;
  for (const Effort effort : {Effort::kQuick, Effort::kNormal, Effort::kThorough}) {
    if (effort > request.options.effort) break;
    const bool is_first = effort == Effort::kQuick;
    const auto add = [&](bool is_on, std::string_view name, std::int64_t weight,
                         std::unique_ptr<Phase> phase) {
      if (is_on)
        stages.push_back({name, static_cast<double>(scale_work(effort, 10 * weight)), std::move(phase)});
    };
    add(use.bounds && is_first, "bounds", 1, make_step_bound_phase(request));
    add(use.order && !request.economy.has_order, "order", 2, make_order_phase(request, effort));
    // Bounds tell a phase when to stop, but the first plan should not have to wait for them.
    const bool bounds_first = request.economy.has_order && request.goal == Goal::kLeastTime;
    add(use.bounds && bounds_first, "bounds", 5, make_bounds_phase(request, effort));
    // A chain often reaches the least peak at once, and spares the minimum cuts their dearest work.
    const bool for_time = request.goal == Goal::kLeastTime;
    add(use.min_cut && for_time, "min-cut", 5, make_min_cut_phase(request, effort));
    add(use.bounds && !bounds_first, "bounds", 5, make_bounds_phase(request, effort));
    add(use.chain, "chain", 5, make_chain_phase(request, effort));
    add(use.min_cut && !for_time, "min-cut", 5, make_min_cut_phase(request, effort));
    add(use.tiling, "tiling", 2, make_tiling_phase(request, effort));
    add(use.anneal && is_first, "anneal", 5, make_anneal_phase(request, effort, Aim::kDraft));
    add(use.exact, "exact", 10, make_exact_phase(request, effort));
    add(use.least_peak, "least-peak", 1, make_least_peak_phase(request, effort));
    for (const Aim aim : {Aim::kGoal, Aim::kPeak}) {
      add(use.windows, "windows", aim == Aim::kGoal ? 10 : 2, make_window_phase(request, effort, aim));
      add(use.anneal, "anneal", aim == Aim::kGoal ? 50 : 5, make_anneal_phase(request, effort, aim));
    }
    add(use.lanes && request.problem.lanes > 1, "lanes", 40, make_lanes_phase(request, effort));
  }
  return stages;
}

}  // namespace remat::search
