#include "search/findings.hpp"

#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "remat/gap.hpp"
#include "search/merge.hpp"
#include "search/reduction.hpp"

namespace remat::search {
namespace {

constexpr Score kWorst{kMaxValue + 1, std::numeric_limits<Bytes>::max()};
/// A phase does all its work while the bound leaves this share of the recomputation, or of the peak, in
/// doubt.
constexpr double kFullWorkDoubt = 0.04;
/// And this share of the whole time or peak, since nobody would wait to gain less.
constexpr double kFullWorkGap = 0.0005;
/// It does this much of it for any doubt at all, since closing the last of a gap proves the plan optimal.
constexpr double kLeastWorkShare = 0.02;
/// A search with an Economy does all its work only when its gap is this far past the tolerance.
constexpr double kFullEconomyTimeGap = 0.012;
constexpr double kFullEconomyPeakGap = 0.08;
/// More work on a phase has not been seen to make up for more than this part of the recomputation.
constexpr Time kCompetitivePart = 3;

double mean_memory(const Instance& instance, const Order& order) {
  const std::vector<Bytes> memory = memory_profile(instance, order).memory;
  return std::accumulate(memory.begin(), memory.end(), 0.0) / static_cast<double>(order.size() + 1);
}

/// Of two orders with one peak, that which holds less elsewhere leaves less to recompute.
bool is_plainer(const Instance& instance, const Candidate& one, const Candidate& other) {
  if (one.score != other.score) return one.score < other.score;
  return mean_memory(instance, one.order) < mean_memory(instance, other.order);
}

Score valid_score(const Problem& problem, const Plan& plan) {
  const Replay checked = replay(problem, plan);
  if (checked.violation) {
    throw std::logic_error("the search made an invalid plan: " + checked.violation->message);
  }
  return {checked.time, checked.peak};
}

}  // namespace

ParallelScore::ParallelScore(const Graph& graph, const Plan& plan, Score score)
    : time(score.time), runs(plan.ops.size()), peak(score.peak) {
  for (const OpIndex op : plan.ops) work = std::min(work + graph.time_cost(op), kMaxValue);
}

Findings::Findings(const Request& request)
    : request_(request),
      is_exact_(is_exact_reduction(request.problem.graph)),
      total_time_(request.instance.total_time()),
      leanest_{{}, kWorst},
      plain_{{}, kWorst},
      time_bound_(total_time_) {
  credit("order");
  offer(file_order(request.instance));
}

Candidate Findings::replayed(Order order, Plan plan) const {
  const Replay checked = replay(request_.problem, plan);
  return {std::move(order),
          {checked.time, checked.peak - request_.problem.graph.resident()},
          std::move(plan),
          !checked.violation};
}

void Findings::offer(Order order) {
  drop_needless_runs(request_.instance, order);
  const Score score = evaluate(request_.instance, order);
  if (score.time > kMaxValue) return;
  if (order.size() > request_.max_runs()) {
    met_run_cap_ |= score.peak <= request_.room();
  } else if (is_exact_) {
    keep({std::move(order), score});
  } else {
    Plan plan = to_plan(request_.problem, request_.instance, order);
    keep(replayed(std::move(order), std::move(plan)));
  }
}

void Findings::offer(const Plan& plan) {
  Order order = to_order(request_.problem, request_.instance, plan);
  drop_needless_runs(request_.instance, order);
  // A plan from elsewhere may place its views better than its order does.
  if (!is_exact_ && to_plan(request_.problem, request_.instance, order).ops != plan.ops)
    keep(replayed(order, {.ops = plan.ops}));
  offer(std::move(order));
}

void Findings::offer_roomier(const Plan& plan) {
  roomier_ = to_order(request_.problem, request_.instance, plan);
  drop_needless_runs(request_.instance, roomier_);
}

void Findings::keep(Candidate candidate) {
  const Instance& instance = request_.instance;
  if (std::cmp_equal(candidate.order.size(), instance.count()) && is_plainer(instance, candidate, plain_)) {
    plain_ = candidate;
  }
  if (is_better(Goal::kLeastPeak, candidate.score, leanest_.score)) {
    leanest_ = candidate;
    if (!best_) ++revision_;
  }
  if (candidate.score.peak > request_.room()) return;
  note_score({candidate.score.time, candidate.score.peak + request_.problem.graph.resident()});
  if (best_ && !is_better(request_.goal, candidate.score, best_->score)) return;
  best_ = std::move(candidate);
  best_phase_ = phase_;
  ++revision_;
}

void Findings::note_score(Score score) {
  std::optional<Score>& own = contributions_[phase_].score;
  if (!own || is_better(request_.goal, score, *own)) own = score;
}

ScoredPlan Findings::in_graph_terms(const Candidate& candidate) const {
  return {is_exact_ ? to_plan(request_.problem, request_.instance, candidate.order) : candidate.plan,
          {candidate.score.time, candidate.score.peak + request_.problem.graph.resident()}};
}

std::optional<ScoredPlan> Findings::best_plan() const {
  return best_ ? std::optional(in_graph_terms(*best_)) : std::nullopt;
}

void Findings::offer_parallel(Plan plan) {
  const ParallelScore score(request_.problem.graph, plan, valid_score(request_.problem, plan));
  note_score({score.time, score.peak});
  if (parallel_ && parallel_->score <= score) return;
  parallel_ = {std::move(plan), score};
  parallel_phase_ = phase_;
  ++revision_;
}

void Findings::raise_time_bound(Time bound) {
  if (bound <= time_bound_) return;
  contributions_[phase_].time_bound = time_bound_ = std::min(bound, kMaxValue);
  ++revision_;
}

void Findings::raise_parallel_bound(Time bound) {
  if (bound <= parallel_bound_) return;
  contributions_[phase_].time_bound = parallel_bound_ = bound;
  ++revision_;
}

void Findings::raise_memory_bound(MemoryBound bound) {
  if (bound.bytes <= memory_bound_.bytes) return;
  contributions_[phase_].memory_bound = bound.bytes;
  memory_bound_ = std::move(bound);
  ++revision_;
}

Bytes Findings::peak_bound() const {
  const bool must_stay_fastest =
      request_.goal == Goal::kLeastTime && best_ && best_->score.time == total_time_;
  return std::max(memory_bound_.bytes, must_stay_fastest ? fastest_peak_bound_ : 0);
}

Bytes Findings::room_bound() const {
  return std::max<Bytes>(peak_bound() - request_.problem.graph.resident(), 0);
}

bool Findings::settled() const {
  if (proved_best_ || infeasible()) return true;
  return best_ && best_->score.time <= time_bound_ && best_->score.peak <= room_bound();
}

bool Findings::is_parallel_best() const {
  if (!parallel_ || !best_) return parallel_.has_value();
  if (parallel_->score.time != best_->score.time) return parallel_->score.time < best_->score.time;
  const auto [plan, score] = in_graph_terms(*best_);
  return parallel_->score < ParallelScore(request_.problem.graph, plan, score);
}

bool Findings::is_within_gap() const {
  if (request_.options.gap <= 0 || (!best_ && !parallel_)) return false;
  const double share = request_.goal == Goal::kLeastPeak
                           ? gap(best_->score.peak + request_.problem.graph.resident(), memory_bound_.bytes)
                           : gap(is_parallel_best() ? parallel_->score.time : best_->score.time,
                                 request_.problem.lanes > 1 ? parallel_bound_ : time_bound_);
  return 100 * share <= request_.options.gap;
}

std::int64_t Findings::slack() const {
  if (settled()) return 0;
  if (!best_) return leanest_.score.peak - request_.room();
  return request_.goal == Goal::kLeastTime ? best_->score.time - time_bound_
                                           : best_->score.peak - room_bound();
}

double Findings::economy(std::int64_t figure, std::int64_t bound) const {
  const double work = request_.economy.work;
  const double tolerance = request_.economy.tolerance;
  if (tolerance == 0) return work;
  const double full = request_.goal == Goal::kLeastTime ? kFullEconomyTimeGap : kFullEconomyPeakGap;
  return work * std::clamp((gap(figure, bound) - tolerance) / full, 0.0, 1.0);
}

std::int64_t Findings::useful_work(Effort effort, std::int64_t normal) const {
  if (slack() <= 0) return 0;
  double share = 1;
  double kept = request_.economy.work;
  if (best_) {
    const bool for_time = request_.goal == Goal::kLeastTime;
    const std::int64_t whole = for_time ? best_->score.time : best_->score.peak;
    const auto avoidable = static_cast<double>(for_time ? whole - total_time_ : whole);
    const double notable = std::max(kFullWorkDoubt * avoidable, kFullWorkGap * static_cast<double>(whole));
    share = std::clamp(static_cast<double>(slack()) / notable, kLeastWorkShare, 1.0);
    kept = economy(whole, whole - slack());
  }
  const auto wanted = static_cast<std::int64_t>(share * static_cast<double>(normal));
  const std::int64_t at_quick = std::min(wanted, scale_work(Effort::kQuick, normal));
  const std::int64_t work = effort == Effort::kQuick    ? at_quick
                            : effort == Effort::kNormal ? wanted - at_quick
                                                        : scale_work(effort, wanted) - wanted;
  return static_cast<std::int64_t>(kept * static_cast<double>(work));
}

std::int64_t Findings::peak_work(Effort effort, std::int64_t normal) const {
  if (request_.goal != Goal::kLeastTime || !best_ || best_->score.peak <= room_bound()) return 0;
  if (slack() > 0) return std::min(scale_work(Effort::kQuick, normal), useful_work(effort, normal));
  return static_cast<std::int64_t>(economy(best_->score.peak, room_bound()) *
                                   static_cast<double>(scale_work(effort, normal)));
}

bool Findings::is_competitive() const {
  if (!best_ || request_.goal == Goal::kLeastPeak) return true;
  const std::optional<Score>& own = contribution().score;
  return own && own->time - best_->score.time <= (best_->score.time - total_time_) / kCompetitivePart;
}

Solution Findings::conclude() const {
  const Problem& problem = request_.problem;
  Solution solution{.lower_bound = problem.lanes > 1 ? parallel_bound_ : time_bound_,
                    .memory_bound = memory_bound_};
  if (!best_ && !parallel_) {
    solution.status = infeasible() ? Status::kInfeasible : Status::kUnknown;
    solution.working_budget = leanest_.score.peak + problem.graph.resident();
    if (met_run_cap_ && !infeasible()) solution.run_cap = static_cast<RunIndex>(request_.max_runs());
    return solution;
  }
  ScoredPlan chosen = is_parallel_best()
                          ? ScoredPlan{parallel_->plan, {parallel_->score.time, parallel_->score.peak}}
                          : in_graph_terms(*best_);
  if (!is_parallel_best() && !std::exchange(best_->is_replayed, true) &&
      valid_score(problem, chosen.plan) != chosen.score) {
    throw std::logic_error("the search and the replay disagree about a plan");
  }
  solution.plan = std::move(chosen.plan);
  solution.phase = is_parallel_best() ? parallel_phase_ : best_phase_;
  solution.time = chosen.score.time;
  solution.peak = chosen.score.peak;
  solution.status = Status::kFeasible;
  restate_status(request_.goal, solution);
  return solution;
}

}  // namespace remat::search
