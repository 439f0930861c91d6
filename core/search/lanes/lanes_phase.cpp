#include <array>
#include <utility>

#include "graph/portable_math.hpp"
#include "remat/schedule.hpp"
#include "search/lanes/annealer.hpp"
#include "search/lanes/bound.hpp"
#include "search/lanes/list_scheduler.hpp"
#include "search/lanes/prune.hpp"
#include "search/phase.hpp"

// The search goes through fixed numbers of lanes, up to the first that is no less than the problem's, and
// dispatches every order that it finds on the problem's lanes. What it does at each number does not depend on
// the problem's. More lanes therefore see the same orders and more, and never give a slower plan.
namespace remat::search::lanes {
namespace {

struct Level {
  std::int32_t lanes;
  /// This is the share of the work that it gets, in percent. The numbers that people ask for get most.
  std::int32_t share;
};
constexpr auto kLevels = std::to_array<Level>({{2, 100},
                                               {3, 30},
                                               {4, 80},
                                               {5, 8},
                                               {6, 15},
                                               {7, 8},
                                               {8, 30},
                                               {12, 8},
                                               {16, 15},
                                               {32, 8},
                                               {64, 8},
                                               {256, 8},
                                               {kUnlimitedLanes, 20}});

/// At normal effort, a cooling takes kCoolingWork steps times the number of runs squared. A level has
/// kCoolings of them, but takes at most kMostWork steps, which is about two seconds.
constexpr std::int64_t kCoolingWork = 500;
constexpr std::int64_t kCoolings = 24;
constexpr std::int64_t kMostWork = 80'000'000;
/// A level takes at least this many steps, since below that restarts cost next to nothing.
constexpr std::int64_t kLeastWork = 400'000;
/// List scheduling takes this many steps for each run, and may have this part of a level's work.
constexpr std::int64_t kListStepsPerRun = 30;
constexpr std::int64_t kListPart = 4;
/// Lowering the peak gets this part of a level's work.
constexpr std::int64_t kPeakPart = 7;
constexpr int kMostBisections = 6;
/// This many coolings run side by side.
constexpr std::int64_t kChains = 4;
/// First temperatures lie between these, in mean operator times.
constexpr double kCoolStart = 0.04;
constexpr double kHotStart = 0.15;
/// A restart has no good structure to lose, and is this many times as hot.
constexpr double kRestartHeat = 2;
/// With fewer steps than this for each run, a search does not find its way back from heat or an overrun.
constexpr std::int64_t kAmpleStepsPerRun = 20'000;
constexpr double kColdStart = 0.006;
/// A gap of this share of the makespan is not worth annealing an order of so many runs, and less in
/// proportion.
constexpr double kNegligibleGap = 1e-3;
constexpr double kLongOrder = 20'000;
/// Pruning may replay this many runs at any effort. That lets 2,000 recomputations among 10,000 runs each be
/// tried twice.
constexpr std::int64_t kPruneWork = 40'000'000;

enum class Kind : std::uint8_t { kBound, kDispatch, kList, kAnneal, kRestart, kBisect, kPrune };
/// The phase goes through these in order. Pruning comes last, since a lower peak can make room for it.
enum class LanesState : std::uint8_t { kBegin, kShortcut, kLevel, kPeak, kPrune };

struct Task {
  Kind kind = Kind::kBound;
  AnnealSettings settings;
  PriorityRule rule;
};

struct Outcome {
  Kind kind = Kind::kBound;
  /// These are for the task's lanes: the bound, or the order's makespan and whether it ever fills them.
  Time time = kMaxValue + 1;
  bool fills_lanes = true;
  /// Dispatched under this budget on the problem's lanes, the order has this score.
  Bytes budget = 0;
  ParallelScore score;
};

/// Lists the priority rules to try. Those that most often win come first.
std::vector<PriorityRule> priority_rules(std::int32_t runs, std::int32_t lanes) {
  const std::int32_t near = 8 * std::min(lanes, runs / 8 + 1);
  std::vector<PriorityRule> rules{{0}, {1, near}, {1}, {0, near}, {0.9}};
  for (std::int64_t window = near / 4; window < runs; window *= 4) {
    const auto other = static_cast<std::int32_t>(window == near ? 2 * window : window);
    rules.insert(rules.end(), {{1, other}, {0, other}, {0.5, other}});
  }
  return rules;
}

/// Bisects for the least budget under which a rule still gives the target makespan.
Annealed bisect_budget(const Dataflow& flow, const FinishOrder& order, const Task& task, Stop stop) {
  Limits limits = task.settings.limits;
  Annealed best{order, limits.budget};
  Bytes low = 0;
  for (const MeasuredRun& run : flow.measure(order)) low = std::max(low, run.memory.peak());
  const std::int64_t tries = task.settings.work / (kListStepsPerRun * std::ssize(order) + 1);
  for (int i = 0; i <= tries && i < kMostBisections && low < best.budget && !stop.requested(); ++i) {
    limits.budget = low + (best.budget - low) / 2;
    FinishOrder listed = list_schedule(flow, limits, order, task.rule);
    const std::optional<Timetable> found = dispatch(flow, limits, listed);
    if (found && found->makespan == task.settings.target) {
      best = {std::move(listed), found->peak};
    } else {
      low = limits.budget + 1;
    }
  }
  return best;
}

class LanesPhase final : public Phase {
 public:
  LanesPhase(const Request& request, Effort effort)
      : request_(request),
        problem_(request.problem),
        flow_(problem_),
        effort_(effort),
        random_(mix(request.options.seed, static_cast<std::uint64_t>(effort))) {}

  std::vector<Message> next_round(const Findings& findings) override {
    if (problem_.lanes == 1 || state_ == LanesState::kPrune || findings.infeasible()) return {};
    if (state_ == LanesState::kBegin) return begin(findings);
    if (seeds_.empty()) return {};
    const bool is_fastest =
        findings.parallel() && findings.parallel()->score.time <= findings.parallel_bound();
    if (is_fastest || state_ == LanesState::kPeak) return polish(findings);
    if (std::exchange(state_, LanesState::kLevel) == LanesState::kShortcut) return open_level();
    if (std::vector<Message> tasks = coolings(); !tasks.empty()) return tasks;
    if (lanes() >= problem_.lanes) return polish(findings);
    level_ = best_.fills_lanes ? level_ + 1 : kLevels.size() - 1;
    return open_level();
  }

  [[nodiscard]] Message run(const Message& message, Stop stop) const override {
    Task task;
    unpack(message, task);
    if (task.kind == Kind::kPrune) {
      Plan plan;
      unpack(message, task, plan.ops, plan.starts);
      plan = prune(problem_, std::move(plan), WorkLimit(kPruneWork, stop));
      return pack(plan.ops, plan.starts);
    }
    Annealed found;
    unpack(message, task, found.order);
    const Limits limits = task.settings.limits;
    found.budget = limits.budget;
    if (task.kind == Kind::kBound) return pack(Outcome{.time = makespan_bound(flow_, limits)}, found.order);
    const bool restarts = task.kind == Kind::kRestart;
    if (task.kind == Kind::kList || restarts)
      found.order = list_schedule(flow_, limits, found.order, task.rule);
    if (task.kind == Kind::kAnneal || restarts) found = anneal(flow_, found.order, task.settings, stop);
    if (task.kind == Kind::kBisect) found = bisect_budget(flow_, found.order, task, stop);
    Outcome outcome{.kind = task.kind, .budget = found.budget};
    if (std::optional<Timetable> placed = dispatch(flow_, {limits.lanes, found.budget}, found.order)) {
      outcome.time = placed->makespan;
      outcome.fills_lanes = placed->lanes_used == limits.lanes;
      if (limits.lanes != problem_.lanes)
        placed = dispatch(flow_, {problem_.lanes, found.budget}, found.order);
      if (placed) outcome.score = {problem_.graph, placed->plan, {placed->makespan, placed->peak}};
    }
    return pack(outcome, found.order);
  }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    if (state_ == LanesState::kPrune) {
      Plan pruned;
      unpack(results.front(), pruned.ops, pruned.starts);
      return findings.offer_parallel(std::move(pruned));
    }
    Outcome winner;
    FinishOrder winning_order;
    for (const Message& result : results) {
      Outcome outcome;
      FinishOrder order;
      unpack(result, outcome, order);
      if (outcome.kind == Kind::kBound) {
        take_bound(outcome.time, findings);
        continue;
      }
      // These two states know the problem's lanes, so a faster plan than they look for could be one that more
      // lanes would miss.
      if (state_ == LanesState::kShortcut && outcome.score.time > findings.parallel_bound()) continue;
      if (state_ == LanesState::kPeak && outcome.score.time != findings.parallel()->score.time) continue;
      if (outcome.score < winner.score) std::tie(winner, winning_order) = std::tie(outcome, order);
      if (state_ != LanesState::kLevel || outcome.time >= best_.time) continue;
      best_ = outcome;
      best_order_ = std::move(order);
    }
    if (winner.score.time <= kMaxValue &&
        (!findings.parallel() || winner.score < findings.parallel()->score)) {
      const Limits limits{problem_.lanes, winner.budget};
      findings.offer_parallel(left_justify(problem_, dispatch(flow_, limits, winning_order)->plan));
    }
    if (state_ == LanesState::kLevel && best_.time > kMaxValue && lanes() <= problem_.lanes &&
        findings.best_plan()) {
      // Every seed has a view of a copy that has since been replaced, which the dispatcher cannot count.
      Problem narrower = problem_;
      narrower.lanes = lanes();
      findings.offer_parallel(schedule(narrower, findings.best_plan()->plan.ops));
    }
  }

  [[nodiscard]] double progress() const override {
    double done =
        state_ == LanesState::kLevel ? -static_cast<double>(work_left_) / static_cast<double>(work_ + 1) : -1;
    double total = 0;
    for (std::size_t level = 0; level == 0 || kLevels[level - 1].lanes < problem_.lanes; ++level) {
      total += kLevels[level].share / 100.0;
      if (level <= level_) done += kLevels[level].share / 100.0;
    }
    return state_ >= LanesState::kPeak ? 1 : done / total;
  }

 private:
  [[nodiscard]] std::int32_t lanes() const { return kLevels[level_].lanes; }
  [[nodiscard]] std::int32_t runs() const { return static_cast<std::int32_t>(seeds_.front().size()); }

  [[nodiscard]] Task task(Kind kind, std::int32_t lanes, PriorityRule rule = {}) const {
    const auto most_runs = static_cast<std::int32_t>(request_.max_runs());
    return {kind, {.limits = {lanes, problem_.budget}, .most_runs = most_runs}, rule};
  }

  void take_bound(Time bound, Findings& findings) {
    const std::int32_t count = state_ == LanesState::kLevel ? lanes() : problem_.lanes;
    level_bound_ = std::max(bound, shared_out(findings.time_bound(), count));
    if (state_ != LanesState::kLevel) findings.raise_parallel_bound(level_bound_);
  }

  /// Finds the bound, and tries whether list scheduling on the problem's lanes meets it at once.
  std::vector<Message> begin(const Findings& findings) {
    state_ = LanesState::kShortcut;
    std::vector<Plan> plans;
    // Leaner plans are slower, but leave more room for a second lane.
    for (const auto& seed : {findings.best_plan(), {findings.plain_plan()}, {findings.leanest_plan()}}) {
      if (!seed || seed->score.peak > problem_.budget) continue;
      if (std::ranges::find(plans, seed->plan) == plans.end()) plans.push_back(seed->plan);
    }
    const std::optional<Plan>& start = request_.options.start;
    if (start && !start->starts.empty() && !replay(problem_, *start).violation) plans.push_back(*start);
    for (const Plan& plan : plans) seeds_.push_back(flow_.finish_order(plan));

    std::vector<Message> tasks{pack(task(Kind::kBound, problem_.lanes), FinishOrder{})};
    if (seeds_.empty()) return tasks;
    cooling_ = std::min(kCoolingWork * runs(), kMostWork) * runs();
    work_ = scale_work(effort_, std::clamp(std::min(cooling_, kMostWork) * kCoolings, kLeastWork, kMostWork));
    if (problem_.lanes > lanes())
      tasks.push_back(pack(task(Kind::kList, problem_.lanes, {1}), seeds_.front()));
    return tasks;
  }

  std::vector<Message> open_level() {
    work_left_ = work_ * kLevels[level_].share / 100;
    best_ = {};
    std::vector<Message> tasks{pack(task(Kind::kBound, lanes()), FinishOrder{})};
    std::vector<const FinishOrder*> orders;
    orders.reserve(seeds_.size() + 1);
    for (const FinishOrder& seed : seeds_) orders.push_back(&seed);
    if (!best_order_.empty()) orders.insert(orders.begin() + 1, &best_order_);
    tasks.push_back(pack(task(Kind::kDispatch, lanes()), best_order_.empty() ? seeds_.back() : best_order_));
    std::int64_t allowed = work_left_ / kListPart;
    for (const PriorityRule& rule : priority_rules(runs(), lanes())) {
      for (const FinishOrder* order : orders) {
        if (allowed < 0) return tasks;
        allowed -= kListStepsPerRun * std::ssize(*order);
        tasks.push_back(pack(task(Kind::kList, lanes(), rule), *order));
      }
    }
    return tasks;
  }

  [[nodiscard]] Task cooling(std::int32_t lanes, std::int64_t work, std::int64_t chain) {
    Task cooling = task(Kind::kAnneal, lanes);
    const bool ample = work >= kAmpleStepsPerRun * runs() || work >= cooling_;
    cooling.settings.seed = random_.next();
    cooling.settings.temperature =
        ample ? geometric_blend(kCoolStart, kHotStart, random_.unit()) : kCoolStart;
    cooling.settings.work = work;
    cooling.settings.lenient = ample && chain % 2 == 1;
    return cooling;
  }

  std::vector<Message> coolings() {
    const double negligible = kNegligibleGap * std::min(1.0, runs() / kLongOrder);
    std::vector<Message> tasks;
    if (static_cast<double>(best_.time - level_bound_) <= negligible * static_cast<double>(best_.time))
      return tasks;
    for (std::int64_t chain = 0; chain < kChains && work_left_ > 0; ++chain) {
      Task next = cooling(lanes(), work_left_ < 2 * cooling_ ? work_left_ : cooling_ + 1, chain);
      next.settings.target = level_bound_;
      work_left_ -= next.settings.work;
      // A cooling mostly keeps the structure of its start, so half start afresh while there is work to spare.
      if (chain >= kChains / 2 && work_left_ > cooling_) {
        const std::vector<PriorityRule> rules = priority_rules(runs(), lanes());
        next.kind = Kind::kRestart;
        next.settings.temperature *= kRestartHeat;
        // Recomputations that ease an early draft are hard to be rid of, so a restart adds none.
        next.settings.most_runs = 0;
        next.rule = rules[random_.below(static_cast<std::int32_t>(rules.size()))];
      }
      const bool goes_on = next.kind == Kind::kAnneal && !best_order_.empty();
      tasks.push_back(pack(next, goes_on ? best_order_ : seeds_.front()));
    }
    return tasks;
  }

  /// Goes on to the next state that leaves the makespan as it is, and has anything to do.
  std::vector<Message> polish(const Findings& findings) {
    if (!findings.parallel()) return {};
    if (std::exchange(state_, LanesState::kPeak) != LanesState::kPeak &&
        findings.parallel()->score.peak > findings.memory_bound().bytes) {
      return lower_peak(findings);
    }
    state_ = LanesState::kPrune;
    // Pruning costs the same at every effort, so it waits for the last, whose plan is the one returned.
    if (effort_ != request_.options.effort) return {};
    return {pack(task(Kind::kPrune, problem_.lanes), findings.parallel()->plan.ops,
                 findings.parallel()->plan.starts)};
  }

  /// Looks for a plan of the same makespan under a lower budget, without recomputing more.
  std::vector<Message> lower_peak(const Findings& findings) {
    std::vector<Message> tasks;
    const auto& [plan, score] = *findings.parallel();
    const FinishOrder order = flow_.finish_order(plan);
    for (std::int64_t chain = 0; chain < kChains; ++chain) {
      Task next = cooling(problem_.lanes, work_ / kPeakPart / kChains, chain);
      next.settings.limits.budget = score.peak;
      next.settings.target = score.time;
      next.settings.lower_peak = true;
      next.settings.most_runs = 0;
      if (next.settings.work < cooling_ / 2) next.settings.temperature = kColdStart;
      tasks.push_back(pack(next, order));
      if (score.time > findings.parallel_bound()) continue;
      next.kind = Kind::kBisect;
      next.rule = priority_rules(runs(), problem_.lanes)[chain];
      tasks.push_back(pack(next, seeds_.front()));
    }
    return tasks;
  }

  const Request& request_;
  const Problem& problem_;
  Dataflow flow_;
  Effort effort_;
  Random random_;
  LanesState state_ = LanesState::kBegin;
  /// These are the sequential plans that fit, the fastest first, and the user's.
  std::vector<FinishOrder> seeds_;
  /// These are the work for one cooling, and for a level with a share of 100.
  std::int64_t cooling_ = 0;
  std::int64_t work_ = 0;

  std::size_t level_ = 0;
  Time level_bound_ = 0;
  std::int64_t work_left_ = 0;
  /// This is the best order so far on the level's lanes.
  Outcome best_;
  FinishOrder best_order_;
};

}  // namespace
}  // namespace remat::search::lanes

namespace remat::search {

std::unique_ptr<Phase> make_lanes_phase(const Request& request, Effort effort) {
  return std::make_unique<lanes::LanesPhase>(request, effort);
}

}  // namespace remat::search
