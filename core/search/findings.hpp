#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>

#include "search/evaluate.hpp"
#include "search/request.hpp"

namespace remat::search {

/// Holds a sequential plan in the Instance's terms, so its peak leaves out resident bytes.
struct Candidate {
  Order order;
  Score score;
  /// Holds the plan that has this score, where the order does not determine it.
  Plan plan;
  /// This is set once the replay has confirmed the plan. That can take seconds, so it is done only once.
  mutable bool is_replayed = false;
};

/// Holds a plan in the Graph's terms, with the figures that its replay gives.
struct ScoredPlan {
  Plan plan;
  Score score;
};

/// Ranks plans on several lanes. An idle lane can recompute at no cost in time, so the work that a plan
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

/// Records one phase's best, even if another did better. A bound counts only if it was the highest so far.
struct Contribution {
  std::optional<Score> score;
  std::optional<Time> time_bound;
  std::optional<Bytes> memory_bound;
};

/// Keeps the best plans and bounds so far, through which the phases of a search build on each other.
class Findings {
 public:
  explicit Findings(const Request& request);

  /// Names the phase that the next offers come from.
  void credit(std::string_view phase) { contributions_.try_emplace(phase_ = phase); }
  /// Returns what the credited phase has found so far.
  [[nodiscard]] const Contribution& contribution() const { return contributions_.at(phase_); }
  [[nodiscard]] std::string_view credited() const { return phase_; }
  /// Takes any complete order, even one over the budget, and keeps it if it is the best of some kind.
  void offer(Order order);
  /// Takes a sequential plan in the same way. It must be valid but for the budget.
  void offer(const Plan& plan);
  /// Takes the plan of a somewhat larger budget, for annealing to restart from.
  void offer_roomier(const Plan& plan);
  /// Takes a valid plan on the problem's lanes.
  void offer_parallel(Plan plan);
  /// Records a proof that no sequential plan within the budget is faster.
  void raise_time_bound(Time bound);
  /// Records a proof that no plan on the problem's lanes is faster.
  void raise_parallel_bound(Time bound);
  /// Records a proof that no plan at all has a lower peak.
  void raise_memory_bound(MemoryBound bound);
  /// Records a proof that no plan that takes only the total time has a lower peak.
  void raise_fastest_peak_bound(Bytes bound) { fastest_peak_bound_ = std::max(fastest_peak_bound_, bound); }
  /// Records a proof that no sequential plan is better than best(), in time or in peak.
  void settle() { proved_best_ = true; }
  /// Records that a plan that would fit was given up for having more than Request::max_runs.
  void note_run_cap() { met_run_cap_ = true; }

  /// Returns the best sequential plan for the goal within the budget, if one is known.
  [[nodiscard]] const std::optional<Candidate>& best() const { return best_; }
  /// Returns the order with the least peak. It may be over the budget.
  [[nodiscard]] const Candidate& leanest() const { return leanest_; }
  /// Returns the order with the least peak among those that recompute nothing. It may be over the budget.
  [[nodiscard]] const Candidate& plain() const { return plain_; }
  /// Returns the order from offer_roomier, or else the plain one.
  [[nodiscard]] const Order& roomier() const { return roomier_.empty() ? plain_.order : roomier_; }
  /// These return best(), leanest() and plain() in the Graph's terms, made anew at each call.
  [[nodiscard]] std::optional<ScoredPlan> best_plan() const;
  [[nodiscard]] ScoredPlan leanest_plan() const { return in_graph_terms(leanest_); }
  [[nodiscard]] ScoredPlan plain_plan() const { return in_graph_terms(plain_); }
  [[nodiscard]] const std::optional<ParallelPlan>& parallel() const { return parallel_; }
  [[nodiscard]] Time time_bound() const { return time_bound_; }
  [[nodiscard]] Time parallel_bound() const { return parallel_bound_; }
  [[nodiscard]] const MemoryBound& memory_bound() const { return memory_bound_; }
  /// No plan that the goal would prefer to best() for its peak has a peak below this.
  [[nodiscard]] Bytes peak_bound() const;
  /// Returns peak_bound() without the resident bytes.
  [[nodiscard]] Bytes room_bound() const;

  [[nodiscard]] bool infeasible() const { return memory_bound_.bytes > request_.problem.budget; }
  /// Returns whether more sequential search is known to be useless.
  [[nodiscard]] bool settled() const;
  /// Returns whether the best plan is as close to its bound as SearchOptions::gap asks.
  [[nodiscard]] bool is_within_gap() const;
  /// Returns how far the goal's first measure may still fall: its distance to the bound, or to the budget.
  [[nodiscard]] std::int64_t slack() const;
  /// Returns the work that a phase should do at this effort, given the most that it does at normal effort. It
  /// shrinks with what is left to gain, and leaves out what lower efforts have done.
  [[nodiscard]] std::int64_t useful_work(Effort effort, std::int64_t normal) const;
  /// Returns the useful work for lowering the peak of the fastest plan. A plan that may not be the fastest
  /// has mostly used up its budget, and gets little.
  [[nodiscard]] std::int64_t peak_work(Effort effort, std::int64_t normal) const;
  /// Returns whether the credited phase has a plan that recomputes little more than the best one, if any.
  [[nodiscard]] bool is_competitive() const;
  /// Returns a number that rises with every change to what `conclude` gives.
  [[nodiscard]] int revision() const { return revision_; }
  /// Returns the findings as a user gets them, with the replay's figures.
  [[nodiscard]] Solution conclude() const;

 private:
  [[nodiscard]] Candidate replayed(Order order, Plan plan) const;
  [[nodiscard]] ScoredPlan in_graph_terms(const Candidate& candidate) const;
  [[nodiscard]] bool is_parallel_best() const;
  /// Returns the share of the usual work that the economy leaves for a figure so far from its bound.
  [[nodiscard]] double economy(std::int64_t figure, std::int64_t bound) const;
  void keep(Candidate candidate);
  void note_score(Score score);

  const Request& request_;
  bool is_exact_;
  Time total_time_;
  std::string_view phase_;
  std::optional<Candidate> best_;
  std::string_view best_phase_;
  std::map<std::string_view, Contribution> contributions_;
  Candidate leanest_;
  Candidate plain_;
  Order roomier_;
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
