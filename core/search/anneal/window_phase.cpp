#include <algorithm>
#include <numeric>

#include "graph/random.hpp"
#include "graph/sort.hpp"
#include "search/anneal/window.hpp"
#include "search/phase.hpp"

namespace remat::search {
namespace {

/// A window is long enough for a few layers, and short enough to stay in the cache.
constexpr std::int32_t kWindowRuns = 900;
/// With fewer windows than this, annealing the whole order does all that they could.
constexpr std::int32_t kFewestWindows = 6;
// These cap the work at normal effort, and set the part of it for lowering the peak afterwards.
constexpr std::int64_t kWindowWorkPerOp = 60'000;
constexpr std::int64_t kMaxSweepsWork = 6'000'000'000;
constexpr std::int64_t kPeakWorkPart = 7;
/// A window gains nothing from less work than the first, and little from more than the second.
constexpr std::int64_t kLeastWindowWork = 2'000'000;
constexpr std::int64_t kMostWindowWork = 40'000'000;
/// The work is planned for this many sweeps over the order, each with its cuts elsewhere.
constexpr std::int64_t kSweeps = 3;
/// The phase ends after this many sweeps in a row without gain.
constexpr int kPatience = 2;
/// It also ends if this part of its work has closed less than that part of the gap to the bound.
constexpr std::int64_t kTrialPart = 8;
constexpr Time kLeastPartOfGap = 400;
/// A round takes about a second on two cores.
constexpr std::int64_t kRoundWork = 400'000'000;

class WindowPhase final : public Phase {
 public:
  WindowPhase(const Request& request, Effort effort, Aim aim)
      : request_(request),
        effort_(effort),
        aim_(aim),
        random_(mix(mix(request.options.seed, static_cast<std::uint64_t>(aim)),
                    scale_work(effort, kWindowRuns))) {}

  std::vector<Message> next_round(const Findings& findings) override {
    const std::int64_t most = std::min(kWindowWorkPerOp * request_.instance.count(), kMaxSweepsWork);
    work_ = aim_ == Aim::kPeak ? findings.peak_work(effort_, most / kPeakWorkPart)
                               : findings.useful_work(effort_, most);
    if (findings.settled() || spent_ >= work_ || is_fruitless(findings)) return {};
    if (next_ == chosen_.size() && !begin_sweep(findings)) return {};
    std::vector<Message> tasks;
    round_begin_ = next_;
    // The highest two windows go alone: if they do not give way, the others need not be tried.
    const std::int64_t round_work =
        aim_ == Aim::kPeak && next_ == 0 ? 2 * window_work_ : std::min(kRoundWork, work_ / 4 + 1);
    const std::int64_t limit = std::min(work_, spent_ + round_work);
    while (next_ < chosen_.size() && (spent_ < limit || tasks.size() % 2 == 1)) {
      tasks.push_back(task_for(chosen_[next_++], findings));
      spent_ += window_work_;
    }
    return tasks;
  }

  [[nodiscard]] Message run(const Message& task, Stop stop) const override {
    WalkSettings settings;
    Order runs;
    std::vector<Value> kept;
    unpack(task, settings, runs, kept);
    return pack(anneal_window(request_.instance, runs, kept, settings, stop));
  }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    for (std::size_t i = 0; i < results.size(); ++i) unpack(results[i], improved_[chosen_[round_begin_ + i]]);
    if (aim_ == Aim::kPeak && improved_[chosen_.front()].empty()) next_ = chosen_.size();
    Order order;
    for (std::size_t i = 0; i < windows_.size(); ++i) {
      const Order runs = improved_[i].empty() ? runs_of(windows_[i]) : improved_[i];
      order.insert(order.end(), runs.begin(), runs.end());
    }
    drop_needless_runs(request_.instance, order);
    latest_ = {order, evaluate(request_.instance, order)};
    findings.offer(std::move(order));
  }

  [[nodiscard]] double progress() const override {
    return std::min(1.0, static_cast<double>(spent_) / static_cast<double>(work_ + 1));
  }

 private:
  [[nodiscard]] Order runs_of(const Window& window) const {
    return {start_.order.begin() + window.begin, start_.order.begin() + window.end};
  }

  [[nodiscard]] bool is_fruitless(const Findings& findings) const {
    if (lowers_peak_ || spent_ <= work_ / kTrialPart) return false;
    return first_time_ - latest_.score.time < (first_time_ - findings.time_bound()) / kLeastPartOfGap;
  }

  bool begin_sweep(const Findings& findings) {
    const auto& best = findings.best();
    if (!best && (aim_ == Aim::kPeak || is_far_from_fitting(request_, findings))) return false;
    if (std::ssize(best.value_or(findings.leanest()).order) < kFewestWindows * kWindowRuns) return false;
    if (latest_.order.empty()) {
      latest_ = best ? *best : findings.leanest();
    } else {
      const bool gained =
          lowers_peak_ ? latest_.score.peak < start_.score.peak : latest_.score.time < start_.score.time;
      idle_sweeps_ = gained ? 0 : idle_sweeps_ + 1;
    }
    if (idle_sweeps_ == kPatience) return false;
    start_ = latest_;
    lowers_peak_ = aim_ == Aim::kPeak || request_.goal == Goal::kLeastPeak || !best;
    first_time_ = std::max(first_time_, start_.score.time);
    windows_ = cut_windows(request_.instance, start_.order, kWindowRuns, random_.between(1, kWindowRuns));
    improved_.assign(windows_.size(), {});
    choose_windows(findings);
    next_ = 0;
    if (chosen_.empty()) return false;
    window_work_ = std::clamp(work_ / kSweeps / static_cast<std::int64_t>(chosen_.size()), kLeastWindowWork,
                              aim_ == Aim::kPeak ? kMostWindowWork / 4 : kMostWindowWork);
    return true;
  }

  /// Lists in chosen_ the windows in which something may be gained, most promising first.
  void choose_windows(const Findings& findings) {
    // Each sweep takes a tenth off the highest peaks at most, so lower windows can wait.
    low_enough_ = findings.best()
                      ? std::max(findings.room_bound(), start_.score.peak - start_.score.peak / 10 - 1)
                      : request_.room();
    const auto promise = [&](std::size_t i) {
      return lowers_peak_ ? windows_[i].peak - low_enough_ : windows_[i].repeated_time;
    };
    chosen_.resize(windows_.size());
    std::iota(chosen_.begin(), chosen_.end(), 0);
    std::erase_if(chosen_, [&](std::size_t i) { return promise(i) <= 0; });
    sort_stably(chosen_, [&](std::size_t a, std::size_t b) { return promise(a) > promise(b); });
  }

  Message task_for(std::size_t index, const Findings& findings) {
    const Window& window = windows_[index];
    WalkSettings settings{
        .budget = request_.room() - window.background, .work = window_work_, .seed = random_.next()};
    if (lowers_peak_) {
      settings.goal = Goal::kLeastPeak;
      settings.budget = low_enough_ - window.background;
      settings.cooling.price = 3 * settings.cooling.hot;
      if (request_.goal == Goal::kLeastTime && findings.best()) settings.time_limit = window.time;
    }
    return pack(settings, runs_of(window), window.kept);
  }

  const Request& request_;
  Effort effort_;
  Aim aim_;
  Random random_;
  std::int64_t work_ = 0;
  std::int64_t spent_ = 0;
  int idle_sweeps_ = 0;
  /// No sweep has started from a slower order than this.
  Time first_time_ = 0;
  /// This sweep cut `start_` into windows, and `latest_` is that order with the sweep's gains so far.
  Candidate start_;
  Candidate latest_;
  bool lowers_peak_ = false;
  Bytes low_enough_ = 0;
  std::vector<Window> windows_;
  /// Holds each window's new runs, or none if it has not improved.
  std::vector<Order> improved_;
  std::vector<std::size_t> chosen_;
  std::int64_t window_work_ = 0;
  std::size_t round_begin_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Phase> make_window_phase(const Request& request, Effort effort, Aim aim) {
  return std::make_unique<WindowPhase>(request, effort, aim);
}

}  // namespace remat::search
