#include "search/series/sweep_job.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "graph/portable_math.hpp"
#include "graph/sort.hpp"

namespace remat::search {
namespace {

/// This many points are enough to show the curve's shape.
constexpr int kDefaultPoints = 12;
/// A point gets this share of a search's usual work. The least budget and the searches for the ends get all.
constexpr double kPointWork = 0.6;

Problem without_budget(Problem problem) {
  problem.budget = kMaxValue;
  return problem;
}

/// Returns the distance between two figures on a logarithmic scale. Either may be 0.
double distance(std::int64_t low, std::int64_t high) {
  return portable_log(static_cast<double>(high + 1) / static_cast<double>(low + 1));
}

/// Returns the budget that tells most about the curve, if any can tell more.
///
/// Between two neighbours the curve lies in a rectangle: from the lower one's budget to the peak of the
/// higher one's plan, and between their times. This halves the largest. It measures on logarithmic scales,
/// since time can grow by orders of magnitude over the last few bytes.
std::optional<Bytes> most_telling_budget(std::span<const SweepPoint> curve, Bytes resident) {
  std::optional<Bytes> budget;
  double largest = -1;
  for (std::size_t i = 1; i < curve.size(); ++i) {
    const Solution& slower = curve[i - 1].solution;
    const Solution& faster = curve[i].solution;
    const Bytes low = curve[i - 1].budget - resident;
    const Bytes high = faster.peak - resident;
    if (!slower.has_plan() || high - low < 2 || faster.time == slower.time) continue;
    const double area = distance(low, high) * distance(faster.time, slower.time);
    if (area <= largest) continue;
    largest = area;
    // Where more memory has just bought nothing, the curve is a stair. One search at the far end finds the
    // next step, or shows that there is none.
    const bool is_flat = i > 1 && curve[i - 2].solution.time == slower.time;
    const auto middle = static_cast<Bytes>(std::sqrt(static_cast<double>(low) * static_cast<double>(high)));
    budget = resident + (is_flat ? high - 1 : std::clamp(middle, low + 1, high - 1));
  }
  return budget;
}

}  // namespace

SweepJob::SweepJob(const Problem& problem, std::span<const Bytes> budgets, const SearchOptions& options)
    : Series(without_budget(problem), options,
             budgets.empty() ? kDefaultPoints + 1 : static_cast<int>(budgets.size())),
      budgets_(budgets.begin(), budgets.end()) {
  budgets_ = sorted_distinct(std::move(budgets_));
  if (!budgets_.empty() && budgets_.front() < 0) throw std::invalid_argument("a budget is negative");
}

std::vector<SweepPoint> SweepJob::points() const {
  if (!in_progress_) return curve_;
  std::vector<SweepPoint> all = curve_;
  all.push_back(*in_progress_);
  return merge_points(std::move(all));
}

std::optional<Query> SweepJob::next_query() {
  curve_ = points();
  in_progress_.reset();
  ++finished_;
  const bool is_hard = budgets_.empty() ? finished_ <= 2 : finished_ + 1 == std::ssize(budgets_);
  Query query = usual_query(is_hard ? 1 : kPointWork);
  std::optional<Bytes> budget;
  if (!budgets_.empty()) {
    // The budgets descend, since squeezing a fast plan into less memory beats speeding up a lean one.
    if (std::cmp_less(finished_, budgets_.size())) budget = budgets_.rbegin()[finished_];
  } else if (finished_ < 2) {
    // The first two searches find the curve's ends: the fastest plan with no budget, and the least peak.
    query.goal = finished_ == 0 ? Goal::kLeastTime : Goal::kLeastPeak;
    query.gap = 0;
    return query;
  } else if (finished_ == 2) {
    budget = curve_.front().budget;
  } else if (std::ssize(curve_) < kDefaultPoints) {
    budget = most_telling_budget(curve_, problem().graph.resident());
  }
  if (!budget) return std::nullopt;
  query.budget = *budget;
  return query;
}

std::vector<const Solution*> SweepJob::known(const Query& query) const {
  std::vector<const Solution*> neighbours;
  const auto above = std::ranges::upper_bound(curve_, query.budget, {}, &SweepPoint::budget);
  if (above != curve_.begin()) neighbours.push_back(&std::prev(above)->solution);
  if (above != curve_.end()) neighbours.push_back(&above->solution);
  return neighbours;
}

void SweepJob::take(const Query& query, const Solution& solution) {
  const bool is_an_end = budgets_.empty() && finished_ < 2;
  in_progress_ = {is_an_end ? solution.peak : query.budget, solution};
  // That search is on one lane, and its bounds are on the peak.
  if (query.goal == Goal::kLeastPeak) in_progress_->solution.lower_bound = 0;
}

}  // namespace remat::search
