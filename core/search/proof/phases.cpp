#include <utility>

#include "search/phase.hpp"
#include "search/proof/binomial_bound.hpp"
#include "search/proof/exact.hpp"
#include "search/proof/memory_bound.hpp"
#include "search/proof/relaxation.hpp"
#include "search/proof/small_instance.hpp"
#include "search/proof/time_bound.hpp"
#include "search/reduction.hpp"

namespace remat::search {
namespace {

// These limits count steps at normal effort, of 5 to 10 ns each.
/// A tenth of these reaches the full bound on training graphs, where the first pivot decides. Random graphs
/// need all.
constexpr std::int64_t kTimeBoundSteps = 50'000'000;
constexpr std::int64_t kCutSteps = 20'000'000;
/// A neighbourhood that has not yielded by then seldom does.
constexpr std::int64_t kNeighbourhoodSteps = 4'000'000;
/// This is enough for the hardest published graph that can be proved, ResNet-50 at half its memory.
constexpr std::int64_t kExactSteps = 120'000'000;

enum class Bound : std::uint8_t { kStep, kTime, kMemory, kFastestPeak };

/// Seeks its bounds one after another, since each may make the next needless.
class BoundsPhase final : public Phase {
 public:
  BoundsPhase(const Request& request, Effort effort, std::vector<Bound> bounds)
      : request_(request), effort_(effort), bounds_(std::move(bounds)) {}

  std::vector<Message> next_round(const Findings& findings) override {
    while (next_ < bounds_.size() && !is_useful(bounds_[next_], findings)) ++next_;
    if (next_ == bounds_.size()) return {};
    const Bound bound = bounds_[next_];
    const Plan plain = bound == Bound::kStep ? Plan{} : findings.plain_plan().plan;
    const Plan lean = bound == Bound::kMemory ? findings.leanest_plan().plan : Plan{};
    return {pack(bound, findings.memory_bound().bytes, plain.ops, lean.ops)};
  }

  [[nodiscard]] Message run(const Message& task, Stop stop) const override {
    Bound bound{};
    MemoryBound found;
    Plan plain;
    Plan lean;
    unpack(task, bound, found.bytes, plain.ops, lean.ops);
    const Relaxation relaxation(request_);
    const Instance& instance = relaxation.instance();
    WorkLimit work(scale_work(effort_, bound == Bound::kTime ? kTimeBoundSteps : kCutSteps), stop);
    if (bound == Bound::kTime) {
      return pack(
          std::max(binomial_bound(instance, request_.room()),
                   recomputation_bound(instance, request_.room(), relaxation.first_runs(plain), work)));
    }
    found.bytes -= request_.problem.graph.resident();
    const Plans plans = bound == Bound::kMemory ? Plans::kAll : Plans::kFastest;
    found = bound == Bound::kStep ? largest_step(instance)
                                  : cut_bound(instance, plans, relaxation.first_runs(plain), found, work);
    if (bound == Bound::kMemory) {
      WorkLimit nearby(scale_work(effort_, kNeighbourhoodSteps), stop);
      found = neighbourhood_bound(instance, to_order(request_.problem, instance, lean), found, nearby);
    }
    found = relaxation.in_graph_terms(found);
    return pack(found.bytes, found.op.value_or(kNone), found.held);
  }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    const Bound bound = bounds_[next_++];
    std::int64_t amount = 0;
    unpack(results.front(), amount);
    if (bound == Bound::kTime) return findings.raise_time_bound(amount);
    if (bound == Bound::kFastestPeak) return findings.raise_fastest_peak_bound(amount);
    MemoryBound found;
    OpIndex op = kNone;
    unpack(results.front(), found.bytes, op, found.held);
    if (op != kNone) found.op = op;
    findings.raise_memory_bound(std::move(found));
  }

  [[nodiscard]] double progress() const override {
    return static_cast<double>(next_) / static_cast<double>(bounds_.size());
  }

 private:
  [[nodiscard]] bool is_useful(Bound bound, const Findings& findings) const {
    if (bound == Bound::kStep) return true;
    if (findings.settled()) return false;
    const bool is_timed = request_.goal == Goal::kLeastTime && request_.problem.recompute;
    const bool is_fastest = findings.best() && findings.best()->score.time <= findings.time_bound();
    if (bound == Bound::kTime && effort_ != Effort::kQuick) {
      return is_timed &&
             findings.useful_work(effort_, kTimeBoundSteps) > scale_work(effort_, kTimeBoundSteps) / 2;
    }
    if (bound == Bound::kTime) return is_timed && !is_fastest;
    if (bound == Bound::kFastestPeak)
      return is_timed && findings.time_bound() == request_.instance.total_time();
    return effort_ == Effort::kQuick || !is_timed || !findings.best() || is_fastest;
  }

  const Request& request_;
  Effort effort_;
  std::vector<Bound> bounds_;
  std::size_t next_ = 0;
};

Message pack_knowledge(const Knowledge& known) {
  const ScoredPlan best = known.best.value_or(ScoredPlan{});
  return pack(known.time_bound, known.memory_bound, known.settled, known.best.has_value(), best.score,
              best.plan.ops);
}

Knowledge unpack_knowledge(const Message& message) {
  Knowledge known;
  bool has_plan = false;
  ScoredPlan best;
  unpack(message, known.time_bound, known.memory_bound, known.settled, has_plan, best.score, best.plan.ops);
  if (has_plan) known.best = std::move(best);
  return known;
}

class ExactPhase final : public Phase {
 public:
  ExactPhase(const Request& request, Effort effort) : request_(request), effort_(effort) {}

  std::vector<Message> next_round(const Findings& findings) override {
    if (done_ || findings.settled() || !SmallInstance::can_hold(request_.instance)) return {};
    return {pack_knowledge({findings.best_plan(), findings.time_bound(), findings.memory_bound().bytes})};
  }

  [[nodiscard]] Message run(const Message& task, Stop stop) const override {
    WorkLimit work(scale_work(effort_, kExactSteps), stop);
    return pack_knowledge(search_exactly(request_, unpack_knowledge(task), work));
  }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    done_ = true;
    const Knowledge known = unpack_knowledge(results.front());
    findings.raise_time_bound(known.time_bound);
    findings.raise_memory_bound({known.memory_bound});
    if (!known.best) return;
    findings.offer(known.best->plan);
    // The findings turn down a plan that is too long.
    if (known.settled && findings.best() && findings.best_plan()->score == known.best->score)
      findings.settle();
  }

  [[nodiscard]] double progress() const override { return done_ ? 1 : 0; }

 private:
  const Request& request_;
  Effort effort_;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Phase> make_step_bound_phase(const Request& request) {
  return std::make_unique<BoundsPhase>(request, Effort::kQuick, std::vector{Bound::kStep});
}

std::unique_ptr<Phase> make_bounds_phase(const Request& request, Effort effort) {
  return std::make_unique<BoundsPhase>(request, effort,
                                       std::vector{Bound::kTime, Bound::kMemory, Bound::kFastestPeak});
}

std::unique_ptr<Phase> make_exact_phase(const Request& request, Effort effort) {
  return std::make_unique<ExactPhase>(request, effort);
}

}  // namespace remat::search
