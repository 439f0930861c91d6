#include "partition/budget_search.hpp"

#include <algorithm>
#include <limits>

#include "graph/sort.hpp"
#include "partition/orders.hpp"
#include "partition/stage_graph.hpp"

namespace remat::stages {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
/// This is the work at normal effort, in operators planned.
constexpr std::int64_t kWork = 6000;
/// Planning takes about as long for any stage from this size to `kOperatorsPerWork` times it.
constexpr std::int64_t kLargeStage = 300;
constexpr std::int64_t kOperatorsPerWork = 15;
/// Unless a proof is in reach, the search ends after one part in this many of its work without a gain.
constexpr std::int64_t kStallShare = 4;
/// Freeing all of a stage's memory is first guessed to add this share of its time, as a second forward pass
/// does.
constexpr double kUsualRecomputation = 1.0 / 3;
/// While no stages fit, the search goes on this many times longer.
constexpr std::int64_t kPatience = 3;

/// Bisects on some number of bytes, between the stages that were given a plan and those that were not.
struct Threshold {
  Bytes highest_fitted = 0;
  Bytes lowest_failed = kMaxValue;

  void note(Bytes bytes, bool failed) {
    if (failed) {
      lowest_failed = std::min(lowest_failed, bytes);
    } else {
      highest_fitted = std::max(highest_fitted, bytes);
    }
  }
  [[nodiscard]] Bytes halfway() const {
    return (std::min(highest_fitted, lowest_failed) + lowest_failed) / 2;
  }
};

/// A stage seldom has a plan if most of its peak is memory that it cannot avoid.
bool has_room(const StageUsage& usage) {
  return 2 * usage.least_peak <= usage.peak;
}

/// Returns the bytes by which a stage is over the budget. They count for more as what it receives fills the
/// budget, since that cannot be recomputed.
double excess_of(const StageUsage& usage, Bytes budget) {
  const double taken = static_cast<double>(usage.received) / static_cast<double>(budget + 1);
  return static_cast<double>(usage.peak - budget) / (1.001 - taken * taken);
}

Solution solve_quickly(const Problem& problem, std::uint64_t seed, Stop stop) {
  std::atomic<bool> stopped = false;
  const RunControl control{
      .threads = 1, .stop = &stopped, .on_progress = [&](double) { stopped = stop.requested(); }};
  return solve(problem, {Effort::kQuick, seed}, control);
}

}  // namespace

BudgetSearch::BudgetSearch(const PartitionProblem& problem, const SearchOptions& options)
    : problem_(problem),
      options_(options),
      budget_(problem.stage_budget.value_or(kMaxValue)),
      bottleneck_(kNever) {}

/// Returns the chain of segments from the first cut to the last that has the least bottleneck, and then the
/// fewest stages.
BudgetSearch::Chain BudgetSearch::best_chain(const std::function<double(const Entry&)>& extra) const {
  std::vector<double> costs;
  costs.reserve(entries_.size());
  for (const Entry& entry : entries_) {
    costs.push_back(entry.segment.usage.cost(problem_) + extra(entry));
  }
  std::vector<double> reach(pool_.cuts.size(), kNever);
  reach.front() = 0;
  // Each number of stages has a row, with the entry by which it reached each cut, if that was an improvement.
  std::vector<std::vector<std::optional<std::size_t>>> came_by;
  for (bool improved = true; improved && std::ssize(came_by) < problem_.stages;) {
    const std::vector<double> before = reach;
    auto& row = came_by.emplace_back(reach.size());
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      const Segment& segment = entries_[i].segment;
      const double bottleneck = std::max(before[segment.from], costs[i]);
      if (bottleneck >= reach[segment.to]) continue;
      reach[segment.to] = bottleneck;
      row[segment.to] = i;
    }
    improved = reach != before;
  }
  Chain chain{reach.back()};
  std::size_t cut = reach.size() - 1;
  for (auto row = came_by.rbegin(); row != came_by.rend(); ++row) {
    if (const std::optional<std::size_t> entry = (*row)[cut]) {
      chain.entries.insert(chain.entries.begin(), *entry);
      cut = entries_[*entry].segment.from;
    }
  }
  return chain;
}

std::vector<std::size_t> BudgetSearch::choose_entries() const {
  // The stages planned so far give a rate of recomputation for each byte of excess, and show what can fit.
  double extra = 0;
  double excess = 0;
  Threshold peak{budget_};
  Threshold received;
  for (const Entry& entry : entries_) {
    const StageUsage& usage = entry.segment.usage;
    const bool failed = entry.extra == kNever;
    if (!failed && entry.runs.empty()) continue;
    peak.note(usage.peak, failed);
    if (has_room(usage)) received.note(usage.received, failed);
    if (failed) continue;
    extra += entry.extra;
    excess += excess_of(usage, budget_);
  }

  std::vector<std::size_t> chosen;
  const auto consider = [&](const std::function<double(const Entry&)>& guess) {
    const Chain chain =
        best_chain([&](const Entry& entry) { return entry.planned ? entry.extra : guess(entry); });
    if (chain.bottleneck >= bottleneck_) return;
    for (const std::size_t entry : chain.entries) {
      if (!entries_[entry].planned && std::ranges::find(chosen, entry) == chosen.end())
        chosen.push_back(entry);
    }
  };
  const auto likely = [&](const Entry& entry) {
    const StageUsage& usage = entry.segment.usage;
    const double usual =
        kUsualRecomputation * static_cast<double>(usage.time) / static_cast<double>(usage.peak);
    return std::max(entry.inner_extra, (excess > 0 ? extra / excess : usual) * excess_of(usage, budget_));
  };
  consider(likely);
  // Backing off from a failed stage by one cut at a time would take too many rounds, so two more chains do
  // without the stages that are likely to fail too.
  consider([&](const Entry& entry) {
    const StageUsage& usage = entry.segment.usage;
    return has_room(usage) && usage.received <= received.halfway() ? likely(entry) : kNever;
  });
  consider(
      [&](const Entry& entry) { return entry.segment.usage.peak < peak.halfway() ? likely(entry) : kNever; });
  if (chosen.empty()) consider([&](const Entry& entry) { return (entry.inner_extra + likely(entry)) / 2; });
  if (chosen.empty()) consider([](const Entry& entry) { return entry.inner_extra; });
  if (chosen.empty()) consider([](const Entry&) { return 0.0; });
  return chosen;
}

Order BudgetSearch::ops_of(const Entry& entry) const {
  return ops_between(low_peak_order_, pool_.cuts[entry.segment.from], pool_.cuts[entry.segment.to]);
}

bool BudgetSearch::is_spent() const {
  const std::int64_t allowed = scale_work(options_.effort, kWork);
  if (plans_.empty()) return work_done_ >= allowed * kPatience;
  return work_done_ >= allowed || (!pool_.complete && work_done_ - work_at_gain_ >= allowed / kStallShare);
}

std::vector<Message> BudgetSearch::next_round() {
  if (low_peak_order_.empty()) return {pack(Kind::kOrder)};
  if (pool_.cuts.empty()) {
    if (!plans_.empty()) return {};
    return {pack(Kind::kSegments, low_peak_order_, unbudgeted_)};
  }
  if (is_spent()) return {};
  pending_ = choose_entries();
  std::vector<Message> tasks;
  for (const std::size_t entry : pending_) {
    const Order ops = ops_of(entries_[entry]);
    const std::int64_t size = std::ssize(ops);
    // Until something fits, a huge stage gets as many tries as a large one.
    work_done_ += std::max(std::min(size, kLargeStage), plans_.empty() ? 0 : size / kOperatorsPerWork);
    tasks.push_back(pack(Kind::kPlan, ops));
  }
  return tasks;
}

Message BudgetSearch::plan_stage(Order ops, Stop stop) const {
  sort_stably(ops);
  const StageGraph stage(problem_, std::move(ops));
  const Solution solution = solve_quickly(stage.problem(), options_.seed, stop);
  return pack(solution.status, solution.time, solution.lower_bound, stage.to_runs(solution.plan));
}

Message BudgetSearch::run(const Message& task, Stop stop) const {
  Kind kind{};
  Order order;
  unpack(task, kind);
  if (kind == Kind::kOrder) {
    const Problem whole{
        .graph = problem_.graph, .rule = problem_.rule, .recompute = false, .require_all = true};
    return pack(solve_quickly(whole, options_.seed, stop).plan.ops);
  }
  unpack(task, kind, order);
  if (kind == Kind::kPlan) return plan_stage(std::move(order), stop);
  Assignment stage_of;
  unpack(task, kind, order, stage_of);
  Filling filling = fill_stages(problem_, order);
  if (filling.middle_peak > budget_) {
    Order nested = nest_lifetimes(problem_.graph, order);
    if (Filling other = fill_stages(problem_, nested); other.middle_peak < filling.middle_peak) {
      filling = std::move(other);
      order = std::move(nested);
    }
  }
  return pack(order, filling.cuts,
              make_segments(problem_, order, make_pool(problem_, order, stage_of, filling)));
}

void BudgetSearch::absorb_order(const Message& result) {
  unpack(result, low_peak_order_);
  if (!all_stages_fit(problem_, low_peak_order_, unbudgeted_)) return;
  plans_ = split_by_stage(low_peak_order_, unbudgeted_);
  ++revision_;
}

void BudgetSearch::absorb_segments(const Message& result) {
  std::vector<Segment> segments;
  Filling filling;
  unpack(result, low_peak_order_, filling.cuts, segments);
  // Making the pool again costs less than sending it.
  pool_ = make_pool(problem_, low_peak_order_, unbudgeted_, filling);
  for (const Segment& segment : segments) entries_.push_back({segment, segment.usage.peak <= budget_});
}

void BudgetSearch::absorb_plan(Entry& entry, const Message& result) {
  Solution solution;
  unpack(result, solution.status, solution.time, solution.lower_bound, entry.runs);
  const auto beyond_once = [&](Time time) {
    return static_cast<double>(std::max<Time>(0, time - entry.segment.usage.time));
  };
  entry.planned = true;
  entry.extra = solution.has_plan() ? beyond_once(solution.time) : kNever;
  entry.least_extra = solution.status == Status::kInfeasible ? kNever : beyond_once(solution.lower_bound);

  std::vector<bool> starts_outside;
  std::vector<bool> ends_outside;
  for (const Ideal& cut : pool_.cuts) {
    starts_outside.push_back(cut.within(pool_.cuts[entry.segment.from]));
    ends_outside.push_back(pool_.cuts[entry.segment.to].within(cut));
  }
  for (Entry& other : entries_) {
    if (starts_outside[other.segment.from] && ends_outside[other.segment.to]) {
      other.inner_extra = std::max(other.inner_extra, entry.extra);
    }
  }
}

void BudgetSearch::update_best() {
  ++revision_;
  if (pool_.complete) bound_ = best_chain([](const Entry& entry) { return entry.least_extra; }).bottleneck;
  const Chain chain = best_chain([](const Entry& entry) { return entry.planned ? entry.extra : kNever; });
  if (chain.bottleneck >= bottleneck_) return;
  bottleneck_ = chain.bottleneck;
  work_at_gain_ = work_done_;
  plans_.clear();
  for (const std::size_t entry : chain.entries) {
    plans_.push_back(entries_[entry].runs.empty() ? ops_of(entries_[entry]) : entries_[entry].runs);
  }
}

void BudgetSearch::absorb(const std::vector<Message>& results) {
  if (low_peak_order_.empty()) return absorb_order(results.front());
  if (pending_.empty()) absorb_segments(results.front());
  for (std::size_t i = 0; i < pending_.size(); ++i) absorb_plan(entries_[pending_[i]], results[i]);
  update_best();
}

double BudgetSearch::progress() const {
  return std::min(1.0,
                  static_cast<double>(work_done_) / static_cast<double>(scale_work(options_.effort, kWork)));
}

}  // namespace remat::stages
