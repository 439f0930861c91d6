#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "job/job.hpp"
#include "search/findings.hpp"

namespace remat::search {

/// A phase is one method of the portfolio. It keeps the rules of a Job, and shares Findings with the others.
class Phase {
 public:
  Phase() = default;
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  virtual ~Phase() = default;

  /// Returns the next tasks, or none when this phase has nothing more to add; it is then not asked again.
  [[nodiscard]] virtual std::vector<Message> next_round(const Findings& findings) = 0;
  [[nodiscard]] virtual Message run(const Message& task, Stop stop) const = 0;
  virtual void absorb(const std::vector<Message>& results, Findings& findings) = 0;
  [[nodiscard]] virtual double progress() const = 0;
};

/// A stage is one run of a phase.
struct Stage {
  std::string_view name;
  /// This is roughly the stage's part in the running time, and serves to show progress.
  double weight = 1;
  std::unique_ptr<Phase> phase;
};

/// Returns the solver's stages in the order in which they run. The request must outlive them.
[[nodiscard]] std::vector<Stage> make_portfolio(const Request& request);

/// Says what a local search is for.
enum class Aim : std::uint8_t {
  /// Searches briefly for the goal, so that the exact search starts from a good plan.
  kDraft,
  kGoal,
  /// Lowers the peak of the fastest plan without slowing it.
  kPeak,
};

/// Returns whether there is no plan, and the leanest order is too far over the budget to be worth refining.
[[nodiscard]] inline bool is_far_from_fitting(const Request& request, const Findings& findings) {
  return !findings.best() && findings.slack() > request.room() / 32;
}

/// Looks for the order with the least peak among those that recompute nothing.
[[nodiscard]] std::unique_ptr<Phase> make_order_phase(const Request& request, Effort effort);

/// Cuts each forward and backward pass into a chain of layers, and plans the chain by dynamic programming.
[[nodiscard]] std::unique_ptr<Phase> make_chain_phase(const Request& request, Effort effort);

/// Plans from the end, choosing what to recompute by minimum cuts.
[[nodiscard]] std::unique_ptr<Phase> make_min_cut_phase(const Request& request, Effort effort);

/// Makes the outputs of a wide graph in groups that share much, and recomputes what groups share.
[[nodiscard]] std::unique_ptr<Phase> make_tiling_phase(const Request& request, Effort effort);

/// While there is no plan, runs the search for the least peak until one fits. So a budget that min_memory met
/// is met by solve too, given the same seed and effort.
[[nodiscard]] std::unique_ptr<Phase> make_least_peak_phase(const Request& request, Effort effort);

/// Anneals a long order window by window, each between fixed ends.
[[nodiscard]] std::unique_ptr<Phase> make_window_phase(const Request& request, Effort effort, Aim aim);

/// Anneals the whole order, with restarts.
[[nodiscard]] std::unique_ptr<Phase> make_anneal_phase(const Request& request, Effort effort, Aim aim);

/// Raises the memory bound to the largest single step, in linear time.
[[nodiscard]] std::unique_ptr<Phase> make_step_bound_phase(const Request& request);

/// Raises the bounds on time and memory by minimum cuts and local exact searches. It looks where the orders
/// found so far are fullest, so it is best run after some search.
[[nodiscard]] std::unique_ptr<Phase> make_bounds_phase(const Request& request, Effort effort);

/// Searches a small instance exactly, starting from the best plan so far.
[[nodiscard]] std::unique_ptr<Phase> make_exact_phase(const Request& request, Effort effort);

/// Makes parallel plans from the sequential ones, and bounds their makespan. On one lane it does nothing.
[[nodiscard]] std::unique_ptr<Phase> make_lanes_phase(const Request& request, Effort effort);

}  // namespace remat::search
