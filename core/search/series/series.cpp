#include "search/series/series.hpp"

#include <algorithm>
#include <utility>

namespace remat::search {
namespace {

/// Up to this many operators, a search at full effort is quick enough, and may well prove its plan.
constexpr OpIndex kSmallGraph = 100;
/// A curve or a least budget is no more useful for being closer to its bound than this.
constexpr double kTolerance = 0.002;
/// Quick effort has no level below it, and gets this share of its work instead.
constexpr double kQuickWork = 0.25;

}  // namespace

Series::Series(Problem problem, SearchOptions options, int expected_queries)
    : problem_(std::move(problem)), options_(std::move(options)), expected_queries_(expected_queries) {
  check_request(problem_, options_);
}

Query Series::usual_query(double work) const {
  Query query{.effort = options_.effort,
              .rule = problem_.rule,
              .recompute = problem_.recompute,
              .budget = problem_.budget,
              .gap = options_.gap};
  if (problem_.graph.size() <= kSmallGraph) return query;
  query.effort = options_.effort == Effort::kThorough ? Effort::kNormal : Effort::kQuick;
  query.economy = {.work = options_.effort == Effort::kQuick ? work * kQuickWork : work,
                   .tolerance = options_.effort == Effort::kThorough ? 0 : kTolerance,
                   .has_order = plain_.has_value(),
                   .asked_effort = options_.effort};
  return query;
}

std::shared_ptr<PortfolioJob> Series::job_for(const Query& query) const {
  const std::lock_guard lock(mutex_);
  if (cached_ && cached_query_ == query) return cached_;
  Problem problem = problem_;
  problem.rule = query.rule;
  problem.recompute = query.recompute;
  problem.budget = query.budget;
  SearchOptions options = options_;
  options.effort = query.effort;
  options.gap = query.gap;
  if (options.start && query.goal == Goal::kLeastPeak) options.start->starts.clear();
  if (options.start && fault_of_start(problem, *options.start)) options.start.reset();
  cached_query_ = query;
  return cached_ = std::make_shared<PortfolioJob>(problem, options, query.goal, query.economy);
}

void Series::begin(const Query& query) {
  query_ = query;
  cached_.reset();
  current_ = job_for(query);
  taken_revision_.reset();
  Findings& findings = current_->findings();
  if (plain_) findings.offer(*plain_);
  for (const Solution* const earlier : known(query)) {
    findings.raise_memory_bound(earlier->memory_bound);
    if (!earlier->has_plan()) continue;
    findings.offer(Plan{.ops = earlier->plan.ops});
    if (earlier->peak > query.budget) findings.offer_roomier(earlier->plan);
    const bool is_parallel = !earlier->plan.starts.empty();
    if (is_parallel && query.goal == Goal::kLeastTime && earlier->peak <= query.budget) {
      findings.offer_parallel(earlier->plan);
    }
  }
}

void Series::pass_on_result() {
  if (std::exchange(taken_revision_, current_->revision()) != current_->revision()) {
    take(query_, current_->solution());
  }
}

std::vector<Message> Series::next_round() {
  for (;; ++finished_queries_, current_.reset()) {
    if (!current_) {
      const std::optional<Query> query = next_query();
      if (!query) return {};
      begin(*query);
    }
    const bool answered = (query_.any_plan && current_->solution().has_plan()) ||
                          current_->findings().time_bound() > query_.wanted_time;
    std::vector<Message> round = answered ? std::vector<Message>{} : current_->next_round();
    for (Message& task : round) task = pack(query_, task);
    if (!round.empty()) return round;
    pass_on_result();
    // A search that is proved infeasible at once has not looked for an order.
    if (!current_->findings().infeasible()) plain_ = current_->findings().plain_plan().plan;
  }
}

Message Series::run(const Message& task, Stop stop) const {
  Query query;
  Message inner;
  unpack(task, query, inner);
  return job_for(query)->run(inner, stop);
}

void Series::absorb(const std::vector<Message>& results) {
  current_->absorb(results);
  pass_on_result();
}

double Series::progress() const {
  return std::min(1.0, (finished_queries_ + (current_ ? current_->progress() : 0)) / expected_queries_);
}

}  // namespace remat::search
