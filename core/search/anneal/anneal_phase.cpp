#include <algorithm>
#include <numeric>
#include <utility>

#include "graph/portable_math.hpp"
#include "graph/random.hpp"
#include "graph/sort.hpp"
#include "remat/gap.hpp"
#include "search/anneal/annealer.hpp"
#include "search/mincut/min_cut_plan.hpp"
#include "search/phase.hpp"
#include "search/structure/base_order.hpp"

namespace remat::search {
namespace {

// The most work at normal effort. A core does 120 to 250 million in a second.
constexpr std::int64_t kWorkPerOp = 4'000'000;
constexpr std::int64_t kMaxWork = 1'750'000'000;
/// A draft, or lowering the peak, gets this part of that.
constexpr std::int64_t kSideWorkPart = 20;
/// The phase ends when this part of its work has passed without closing this part of the gap.
constexpr std::int64_t kPatiencePart = 3;
constexpr std::int64_t kNotableGainPart = 25;
/// Past quick effort it waits at least this long, enough for several restarts, unless the gap is this small.
constexpr std::int64_t kLeastPatience = 400'000'000;
constexpr double kCloseGap = 0.001;
/// It goes on past its work, up to this many times as far, while each round of walks saves this part of the
/// time.
constexpr std::int64_t kMostOvertime = 3;
constexpr Time kFastGainPart = 100;
// These give a walk's work for each run of the order.
/// A walk this short only mends obvious faults.
constexpr std::int64_t kFirstWalkWork = 1'500;
/// The phase ends when it cannot afford two walks of this length.
constexpr std::int64_t kLeastWalkWork = 2'500;
/// This shows whether a new start is any good.
constexpr std::int64_t kRestartWork = 12'000;
/// Past this, more walks gain more than longer ones.
constexpr std::int64_t kRefineWork = 60'000;
/// About the most work in a task, which keeps it under a second.
constexpr std::int64_t kSliceWork = 100'000'000;
/// These limit the walks that go side by side, and the plans that are kept to refine.
constexpr std::int64_t kMostWalks = 4;
constexpr std::size_t kMostElites = 4;
/// This share of the restarts only perturbs the best plan. The others favour the start that has done better.
constexpr double kPerturbShare = 0.25;
constexpr double kFavouriteShare = 0.8;
/// A perturbation moves up to this many long branches.
constexpr double kMostKicks = 4;
/// These set a restart from minimum cuts: its work for each operator, and the range of its horizon.
constexpr std::int64_t kUntangleWorkPerOp = 2'000;
constexpr std::int64_t kMinCutWorkPerOp = 3'000;
constexpr double kShortestHorizon = 0.002;
constexpr double kLongestHorizon = 0.3;
/// The first share of refinements varies the cooling of its plan. The second share of the others is gentle.
constexpr double kInheritShare = 0.6;
constexpr double kGentleShare = 0.75;

/// Says where a walk starts: at a plan, at the order without recomputation, or at a new plan from minimum
/// cuts.
struct Start {
  enum class Kind : std::uint8_t { kPlan, kPlain, kMinCut };
  Kind kind = Kind::kPlan;
  BaseOrder base;
  double horizon_share = 0;
};

/// A walk mostly keeps the structure that it starts with, so half of the work goes to restarts, whose results
/// join a pool of elite plans, and half to refining those.
class AnnealPhase final : public Phase {
 public:
  AnnealPhase(const Request& request, Effort effort, Aim aim)
      : request_(request),
        effort_(effort),
        aim_(aim),
        random_(mix(mix(request.options.seed, static_cast<std::uint64_t>(effort)),
                    static_cast<std::uint64_t>(aim))) {}

  std::vector<Message> next_round(const Findings& findings) override {
    if (findings.settled() || (walkers_.empty() && !begin_walks(findings))) return {};
    std::vector<Message> tasks;
    tasks.reserve(walkers_.size());
    for (const Walker& walker : walkers_) {
      tasks.push_back(pack(walker.settings, walker.start, walker.walk.to_message()));
    }
    return tasks;
  }

  [[nodiscard]] Message run(const Message& task, Stop stop) const override {
    WalkSettings settings;
    Start start;
    Message packed;
    unpack(task, settings, start, packed);
    const Instance& instance = request_.instance;
    Walk walk = Walk::from_message(packed);
    if (start.kind == Start::Kind::kMinCut && walk.slices_done == 0) {
      WorkLimit work(kMinCutWorkPerOp * instance.count(), stop);
      const Timeline line = make_timeline(instance, start.base, walk.order, settings.budget);
      const Order order =
          plan_by_min_cuts(line, {settings.budget, start.horizon_share, request_.max_runs()}, work);
      if (!order.empty()) walk.order = origins(line.steps, order);
    }
    return anneal(instance, settings, std::move(walk), stop).to_message();
  }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Walk& walk = walkers_[i].walk = Walk::from_message(results[i]);
      findings.offer(walk.best.empty() ? walk.order : walk.best);
      spent_ += walkers_[i].settings.work / walkers_[i].settings.slices;
    }
    if (walkers_.front().walk.slices_done == walkers_.front().settings.slices) end_walks();
  }

  [[nodiscard]] double progress() const override {
    return std::min(1.0, static_cast<double>(spent_) / static_cast<double>(work_ + 1));
  }

 private:
  /// Holds the best plan of one line of descent, and the cooling that made it.
  struct Elite {
    Candidate plan;
    std::optional<Cooling> cooling;
  };
  struct Walker {
    WalkSettings settings;
    Start start;
    Walk walk;
    /// This is the elite that it may replace, or kNone if it adds one.
    int elite = kNone;
  };

  [[nodiscard]] bool hurries() const { return request_.economy.tolerance > 0; }

  [[nodiscard]] std::int64_t allowed_work(const Findings& findings) const {
    const std::int64_t most = std::min(kWorkPerOp * request_.instance.count(), kMaxWork);
    if (aim_ == Aim::kPeak) return findings.peak_work(effort_, most / kSideWorkPart);
    if (aim_ == Aim::kDraft) return findings.useful_work(effort_, most) / kSideWorkPart;
    return is_far_from_fitting(request_, findings) ? 0 : findings.useful_work(effort_, most);
  }

  bool begin_walks(const Findings& findings) {
    work_ = allowed_work(findings);
    const auto& best = findings.best();
    // A search that still gains fast when its work runs out goes on for longer.
    const Time time = best && request_.goal == Goal::kLeastTime ? best->score.time : 0;
    const bool gains_fast = std::exchange(last_time_, time) - time > time / kFastGainPart;
    if (gains_fast && spent_ > work_ - work_ / kPatiencePart)
      overtime_ = std::min(spent_, kMostOvertime * work_);
    const std::int64_t slack =
        aim_ == Aim::kPeak && best ? best->score.peak - findings.room_bound() : findings.slack();
    if (spent_ == 0 || had_plan_ != best.has_value() || slack < notable_slack_) {
      had_plan_ = best.has_value();
      notable_slack_ = slack - slack / kNotableGainPart;
      last_gain_at_ = spent_;
    }
    const std::int64_t runs = std::ssize(best.value_or(findings.leanest()).order) + 1;
    const std::int64_t left = std::max(work_, overtime_ + work_ / kPatiencePart) - spent_;
    const bool is_close = best && gap(best->score.time, findings.time_bound()) < kCloseGap;
    const std::int64_t patience =
        std::max(work_ / kPatiencePart, effort_ == Effort::kQuick || is_close ? 0 : kLeastPatience);
    // A pause says little where a peak falls in a few large steps, or where there have been few walks.
    const bool has_stalled =
        request_.goal == Goal::kLeastTime && !hurries() && spent_ - last_gain_at_ > patience;
    if (left < 2 * kLeastWalkWork * runs || has_stalled) return false;

    if (best && (elites_.empty() || best->score < elites_.front().plan.score))
      elites_.insert(elites_.begin(), {*best});
    const bool for_time = aim_ != Aim::kPeak && request_.goal == Goal::kLeastTime;
    const bool restarts =
        for_time && aim_ == Aim::kGoal && 2 * restart_work_ <= spent_ && left >= 4 * kRestartWork * runs;
    // Shorter walks when there is little work, so that restarts get their turn and the phase can end early.
    const std::int64_t ideal =
        restarts ? kRestartWork * runs : std::clamp(work_ / 8, kRestartWork * runs, kRefineWork * runs);
    const std::int64_t count = left >= 8 * kMostWalks * ideal ? kMostWalks : 2;
    // A search that saves work tries short walks first, since they often come close enough to the bound.
    const std::int64_t longest = hurries() && for_time ? std::max(kFirstWalkWork * runs, spent_) : ideal;
    const std::int64_t walk_work = std::min({ideal, longest, left / count});
    restart_work_ += restarts ? count * walk_work : 0;
    for (int number = 0; number < count; ++number) {
      Walker walker{.settings = new_settings(walk_work, findings)};
      // Without a plan, half of the walks go for the least peak, whatever it costs.
      if (!for_time || (!best && number % 2 == 1)) {
        aim_at_peak(walker, findings);
      } else if (restarts || !best || (aim_ == Aim::kDraft && number == 0)) {
        restart(walker, findings);
      } else {
        refine(walker, number % 2 == 0 ? 0 : random_.below(static_cast<int>(elites_.size())), findings);
      }
      walker.settings.max_runs =
          static_cast<std::int32_t>(std::min<std::size_t>(request_.max_runs(), 4 * runs + 100));
      walkers_.push_back(std::move(walker));
    }
    return true;
  }

  WalkSettings new_settings(std::int64_t work, const Findings& findings) {
    const auto& best = findings.best();
    const auto total = static_cast<double>(request_.instance.total_time());
    const double extra = best && request_.goal == Goal::kLeastTime
                             ? (static_cast<double>(best->score.time) - total) / (total + 1)
                             : 1;
    return {.budget = request_.room(),
            .time_bound = request_.economy.tolerated(findings.time_bound()),
            .cooling = draw_cooling(request_.instance.count(), extra, random_),
            .hurries = hurries(),
            .pins = {.tail = request_.instance.has_sink ? 1 : 0},
            .work = work,
            .slices = static_cast<std::int32_t>(work / kSliceWork) + 1,
            .seed = random_.next()};
  }

  Cooling gentle_cooling(const Findings& findings) {
    const double all = std::accumulate(request_.instance.made.begin(), request_.instance.made.end(), 1.0);
    return draw_gentle_cooling(all / static_cast<double>(findings.plain().score.peak + 1), random_);
  }

  void refine(Walker& walker, int index, const Findings& findings) {
    const Elite& elite = elites_[walker.elite = index];
    walker.walk.order = elite.plan.order;
    if (elite.cooling && random_.chance(kInheritShare)) {
      walker.settings.cooling = vary_cooling(*elite.cooling, random_);
    } else if (random_.chance(kGentleShare) || hurries()) {
      // A search that saves work has no time to undo what heat does.
      walker.settings.cooling = gentle_cooling(findings);
    }
  }

  Start::Kind choose_start(const Findings& findings) {
    using enum Start::Kind;
    if (aim_ == Aim::kDraft) return kPlain;
    if (random_.chance(kPerturbShare)) return kPlan;
    if (!findings.best() || !request_.problem.recompute || !request_.techniques.min_cut) return kPlain;
    // Until one kind has made a plan, they take turns.
    if (!favourite_) return walkers_.size() % 2 == 0 ? kMinCut : kPlain;
    return random_.chance(kFavouriteShare) == (favourite_ == kPlain) ? kPlain : kMinCut;
  }

  void restart(Walker& walker, const Findings& findings) {
    using enum Start::Kind;
    const Start::Kind kind = walker.start.kind = choose_start(findings);
    walker.walk.order =
        kind == kPlain ? findings.roomier() : findings.best().value_or(findings.leanest()).order;
    const bool is_near = kind == kPlain && walker.walk.order != findings.plain().order;
    if (kind == kMinCut) {
      // Half of them follow the best plan, whose order the annealing has already improved.
      const auto source = random_.chance(0.5)   ? BaseOrder::Source::kGiven
                          : random_.chance(0.5) ? BaseOrder::Source::kSpine
                                                : BaseOrder::Source::kLongestPaths;
      walker.start.base = {
          source, random_.chance(0.3) ? BaseOrder::Sorted::kForward : BaseOrder::Sorted::kNeither,
          1 << random_.below(3), kUntangleWorkPerOp * request_.instance.count(), random_.next()};
      walker.start.horizon_share = geometric_blend(kShortestHorizon, kLongestHorizon, random_.unit());
    } else if (aim_ != Aim::kDraft && !is_near) {
      walker.settings.kicks = static_cast<std::int32_t>(
          geometric_blend(kind == kPlain ? 0.7 : 1, kMostKicks + 1, random_.unit()));
    }
    // As an elite of its own, each near copy of the best plan would crowd out one that is really different.
    if (kind == kPlan && !elites_.empty()) walker.elite = 0;
    if (kind == kMinCut || is_near || (kind == kPlan && random_.chance(0.5)))
      walker.settings.cooling = gentle_cooling(findings);
  }

  void aim_at_peak(Walker& walker, const Findings& findings) {
    const auto& best = findings.best();
    WalkSettings& settings = walker.settings;
    settings.goal = Goal::kLeastPeak;
    settings.budget = best ? request_.economy.tolerated(findings.room_bound()) : request_.room();
    if (best && request_.goal == Goal::kLeastTime) {
      settings.time_limit = evaluate(request_.instance, best->order).time;
    }
    settings.cooling.price += settings.cooling.hot;
    walker.walk.order = best.value_or(findings.leanest()).order;
  }

  void end_walks() {
    for (const Walker& walker : walkers_) {
      if (walker.walk.best.empty() || walker.settings.goal != Goal::kLeastTime) continue;
      const Elite found{{walker.walk.best, evaluate(request_.instance, walker.walk.best)},
                        walker.settings.cooling};
      if (walker.start.kind != Start::Kind::kPlan && found.plan.score.time < fastest_new_start_) {
        fastest_new_start_ = found.plan.score.time;
        favourite_ = walker.start.kind;
      }
      if (walker.elite == kNone) {
        elites_.push_back(found);
      } else if (found.plan.score < elites_[walker.elite].plan.score) {
        elites_[walker.elite] = found;
      }
    }
    sort_stably(elites_, {}, [](const Elite& elite) { return elite.plan.score; });
    elites_.resize(std::min(elites_.size(), kMostElites));
    walkers_.clear();
  }

  const Request& request_;
  Effort effort_;
  Aim aim_;
  Random random_;
  /// Says what it may do as things stand, what it has done, and how much of that went to restarts.
  std::int64_t work_ = 0;
  std::int64_t spent_ = 0;
  std::int64_t restart_work_ = 0;
  /// These are the work that had been done at the last fast gain near the end, and the best time before the
  /// last walks.
  std::int64_t overtime_ = 0;
  Time last_time_ = 0;
  /// A slack below this is a notable gain.
  std::int64_t notable_slack_ = 0;
  std::int64_t last_gain_at_ = 0;
  bool had_plan_ = false;
  std::vector<Walker> walkers_;
  /// Best first.
  std::vector<Elite> elites_;
  Time fastest_new_start_ = kMaxValue;
  std::optional<Start::Kind> favourite_;
};

}  // namespace

std::unique_ptr<Phase> make_anneal_phase(const Request& request, Effort effort, Aim aim) {
  return std::make_unique<AnnealPhase>(request, effort, aim);
}

}  // namespace remat::search
