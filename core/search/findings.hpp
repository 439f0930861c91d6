#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "search/evaluate.hpp"
#include "search/request.hpp"

namespace remat::search {

/// A sequential plan in the Instance's terms: its peak leaves out resident bytes.
struct Candidate {
  Order order;
  Score score;
  /// The plan that has this score, where the order does not determine it.
  Plan plan;
};

/// A plan in the Graph's terms, with the figures that its replay gives.
struct ScoredPlan {
  Plan plan;
  Score score;
};

/// What ranks plans on several lanes. An idle lane can recompute at no cost in time, so the work that a plan
/// does counts before its peak.
struct ParallelScore {
  Time time = kMaxValue + 1;
  Time work = 0;
  std::size_t runs = 0;
  Bytes peak = 0;

  ParallelScore() = default;
  ParallelScore(const Graph& graph, const Plan& plan, Score score);
  auto operator<=>(const ParallelScore&) const = default;
};

struct ParallelPlan {
  Plan plan;
  ParallelScore score;
};

/// The best plans and bounds so far, through which the phases of a search build on each other.
class Findings {
 public:
  explicit Findings(const Request& request);

  /// Names the phase that the next offers come from.
  void credit(std::string_view phase) { phase_ = phase; }
  /// Takes any complete order, even one over the budget, and keeps it if it is the best of some kind.
  void offer(Order order);
  /// The same for a sequential plan that is valid but for the budget.
  void offer(const Plan& plan);
  /// Takes a valid plan on the problem's lanes.
  void offer_parallel(Plan plan);
  /// No sequential plan within the budget is faster.
  void raise_time_bound(Time bound);
  /// No plan on the problem's lanes is faster.
  void raise_parallel_bound(Time bound);
  /// No plan at all has a lower peak.
  void raise_memory_bound(MemoryBound bound);
  /// No plan that takes only the total time has a lower peak.
  void raise_fastest_peak_bound(Bytes bound) { fastest_peak_bound_ = std::max(fastest_peak_bound_, bound); }
  /// No sequential plan is better than best(), in time or in peak.
  void settle() { proved_best_ = true; }
  /// A plan that would fit was given up for having more than Request::max_runs.
  void note_run_cap() { met_run_cap_ = true; }

  /// The best sequential plan for the goal, within the budget.
  [[nodiscard]] const std::optional<Candidate>& best() const { return best_; }
  /// The order with the least peak. It may be over the budget.
  [[nodiscard]] const Candidate& leanest() const { return leanest_; }
  /// The order with the least peak among those that recompute nothing. It may be over the budget.
  [[nodiscard]] const Candidate& plain() const { return plain_; }
  /// The same three in the Graph's terms, made anew at each call.
  [[nodiscard]] std::optional<ScoredPlan> best_plan() const;
  [[nodiscard]] ScoredPlan leanest_plan() const { return in_graph_terms(leanest_); }
  [[nodiscard]] ScoredPlan plain_plan() const { return in_graph_terms(plain_); }
  [[nodiscard]] const std::optional<ParallelPlan>& parallel() const { return parallel_; }
  [[nodiscard]] Time time_bound() const { return time_bound_; }
  [[nodiscard]] Time parallel_bound() const { return parallel_bound_; }
  [[nodiscard]] const MemoryBound& memory_bound() const { return memory_bound_; }
  /// No plan that the goal would prefer to best() for its peak has a peak below this.
  [[nodiscard]] Bytes peak_bound() const;
  /// The same without resident bytes.
  [[nodiscard]] Bytes room_bound() const;

  [[nodiscard]] bool infeasible() const { return memory_bound_.bytes > request_.problem.budget; }
  /// Whether more sequential search is known to be useless.
  [[nodiscard]] bool settled() const;
  /// Whether the best plan is as close to its bound as SearchOptions::gap asks.
  [[nodiscard]] bool is_within_gap() const;
  /// By how much the goal's first measure may still fall: its distance to the bound, or to the budget.
  [[nodiscard]] std::int64_t slack() const;
  /// The work that a phase should do at this effort, given the most that it does at normal effort. It shrinks
  /// with what is left to gain, and leaves out what lower efforts have done.
  [[nodiscard]] std::int64_t useful_work(Effort effort, std::int64_t normal) const;
  /// Whether the credited phase has made a plan that recomputes little more than the best one, if there is
  /// one.
  [[nodiscard]] bool is_competitive() const;
  /// Rises with every change to what `conclude` gives.
  [[nodiscard]] int revision() const { return revision_; }
  /// The findings as a user gets them, with the replay's figures.
  [[nodiscard]] Solution conclude() const;

 private:
  [[nodiscard]] Candidate replayed(Order order, Plan plan) const;
  [[nodiscard]] ScoredPlan in_graph_terms(const Candidate& candidate) const;
  [[nodiscard]] bool is_parallel_best() const;
  void keep(Candidate candidate);

  const Request& request_;
  bool is_exact_;
  Time total_time_;
  std::string_view phase_ = "order";
  std::optional<Candidate> best_;
  std::string_view best_phase_;
  std::map<std::string_view, Time> least_time_by_phase_;
  Candidate leanest_;
  Candidate plain_;
  std::optional<ParallelPlan> parallel_;
  std::string_view parallel_phase_;
  Time time_bound_;
  Time parallel_bound_ = 0;
  MemoryBound memory_bound_;
  Bytes fastest_peak_bound_ = 0;
  bool proved_best_ = false;
  bool met_run_cap_ = false;
  int revision_ = 0;
};

}  // namespace remat::search
