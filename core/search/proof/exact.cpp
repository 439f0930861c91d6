#include "search/proof/exact.hpp"

#include <numeric>
#include <utility>

#include "search/proof/a_star.hpp"
#include "search/proof/relaxation.hpp"
#include "search/proof/view_search.hpp"
#include "search/reduction.hpp"

namespace remat::search {
namespace {

/// This many probes for the least peak may end undecided. One is enough to lose the proof among the fastest
/// plans, where a bound short of the plan's peak is of no use to anyone.
constexpr int kUndecidedProbes = 3;
/// States multiply as the bound rises. So the search for a faster plan gets a tenth of the work first, and
/// the rest only if its bound has then passed the known one and come a tenth of the way to the best plan.
constexpr int kTrialPart = 10;
constexpr int kPromisingPart = 10;

std::int64_t gcd_of(const std::vector<std::int64_t>& amounts, std::int64_t divisor) {
  for (const std::int64_t amount : amounts) divisor = std::gcd(divisor, amount);
  return divisor;
}

class Prover {
 public:
  Prover(const Request& request, const Instance& relaxed, Knowledge& known, WorkLimit& work)
      : request_(request),
        problem_(request.problem),
        relaxed_(relaxed),
        small_(relaxed),
        known_(known),
        work_(work) {}

  void least_time(Bytes budget) {
    if (!known_.best && ask(budget, std::nullopt, work_).extra > 0) known_.memory_bound = budget + 1;
    if (!known_.best) return;
    const Time total = small_.total_time();
    known_.time_bound = std::max(known_.time_bound, total);
    for (const int part : {kTrialPart, 1}) {
      if (known_.best->score.time <= known_.time_bound) break;
      WorkLimit for_part = work_.part(work_.left() / part);
      const Time limit = known_.best->score.time - total - gcd_of(small_.time, 0);
      const Answer answer = ask(budget, limit, for_part);
      if (answer.extra > limit) known_.time_bound = known_.best->score.time;
      if (total + answer.extra < known_.time_bound) break;
      known_.time_bound = total + answer.extra;
      if (answer.extra - answer.first_extra < (limit - answer.first_extra) / kPromisingPart) break;
    }
    if (known_.best->score.time > std::min(known_.time_bound, kMaxValue)) return;
    const Bytes least_peak = lower_peak(known_.best->score.time - total);
    known_.settled = least_peak >= known_.best->score.peak;
  }

  void least_peak() {
    if (!known_.best) ask(kMaxValue, std::nullopt, work_);
    if (!known_.best) return;
    known_.memory_bound = lower_peak(std::nullopt);
    if (known_.memory_bound < known_.best->score.peak) return;
    // A bound on time at this peak says nothing about plans with more memory.
    const Time time_bound = known_.time_bound;
    least_time(known_.memory_bound);
    known_.time_bound = time_bound;
  }

 private:
  /// Gives a bound on the time recomputed within the budget, and takes as best a plan that meets it. Without
  /// a limit on that time, recomputation is free and the bound is 0 unless nothing fits.
  Answer ask(Bytes budget, std::optional<Time> max_extra, WorkLimit& work) {
    const PebbleGame game{small_, budget - problem_.graph.resident(), max_extra.value_or(0),
                          max_extra.has_value()};
    Answer relaxed = a_star(game, work);
    if (!relaxed.order) return relaxed;
    const auto take = [&](Plan plan, Time extra) {
      const Replay checked = replay(problem_, plan);
      if (checked.peak > budget || (max_extra && checked.time > small_.total_time() + extra)) return false;
      known_.best = {std::move(plan), {checked.time, checked.peak}};
      return true;
    };
    const Plan plan{.ops = origins(relaxed_, origins(small_, *relaxed.order))};
    // A view may hold a copy that its base has since replaced, which running the view again can mend for
    // free.
    Order mended = to_order(problem_, request_.instance, plan);
    drop_needless_runs(request_.instance, mended);
    if (take(to_plan(problem_, request_.instance, mended), relaxed.extra) || take(plan, relaxed.extra)) {
      return relaxed;
    }
    if (!has_sequential_bounds(problem_)) return relaxed;
    Answer answer = search_with_views(problem_, relaxed_, game, work);
    if (answer.order) take({.ops = std::move(*answer.order)}, answer.extra);
    return {std::max(answer.extra, relaxed.extra)};
  }

  /// Lowers the best plan's peak within a limit on recomputation, and gives a peak that no such plan is
  /// below.
  Bytes lower_peak(std::optional<Time> max_extra) {
    // Every peak is the resident bytes and a multiple of this.
    const Bytes grain =
        std::max<Bytes>(gcd_of(small_.size, gcd_of(small_.made, gcd_of(small_.step_mem, 0))), 1);
    const auto round_up = [&](Bytes bytes) { return bytes + (known_.best->score.peak - bytes) % grain; };
    Bytes bound = round_up(known_.memory_bound);
    Bytes undecided = known_.best->score.peak;
    // The plan in hand is often the best, which one probe just below it shows. Halving limits the rest.
    bool halve = false;
    for (int patience = max_extra ? 1 : kUndecidedProbes; bound < undecided && patience > 0;) {
      const Bytes budget = halve ? std::midpoint(bound, undecided - 1) : undecided - 1;
      WorkLimit for_probe = work_.part(work_.left() / 2);
      if (ask(budget, max_extra, for_probe).extra > max_extra.value_or(0)) {
        bound = round_up(budget + 1);
      } else {
        patience -= known_.best->score.peak > budget ? 1 : 0;
        undecided = std::min(budget, known_.best->score.peak);
      }
      halve = !halve || undecided < known_.best->score.peak;
    }
    return bound;
  }

  const Request& request_;
  const Problem& problem_;
  const Instance& relaxed_;
  SmallInstance small_;
  Knowledge& known_;
  WorkLimit& work_;
};

}  // namespace

Knowledge search_exactly(const Request& request, Knowledge known, WorkLimit& work) {
  const Relaxation relaxation(request);
  if (!SmallInstance::can_hold(relaxation.instance()) || known.memory_bound > request.problem.budget)
    return known;
  Prover prover(request, relaxation.instance(), known, work);
  request.goal == Goal::kLeastPeak ? prover.least_peak() : prover.least_time(request.problem.budget);
  return known;
}

}  // namespace remat::search
