#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "search/portfolio_job.hpp"

namespace remat::search {

/// A query is one search of a series. Its settings replace those of the series' problem and options.
struct Query {
  Goal goal = Goal::kLeastTime;
  Effort effort = Effort::kNormal;
  MemoryRule rule = MemoryRule::kAdditive;
  bool recompute = true;
  /// Ends at the first plan, for a query that only asks whether there is one.
  bool any_plan = false;
  Bytes budget = kMaxValue;
  double gap = 0;
  /// Ends the search if no plan can be this fast.
  Time wanted_time = kMaxValue;
  Economy economy;

  bool operator==(const Query&) const = default;
};

/// This job runs one search after another, each chosen by the results of those before. The searches share
/// the best order without recomputation, and start from each other's plans.
class Series : public Job {
 public:
  std::vector<Message> next_round() final;
  [[nodiscard]] Message run(const Message& task, Stop stop) const final;
  void absorb(const std::vector<Message>& results) final;
  [[nodiscard]] double progress() const final;
  /// Returns PortfolioJob::report for the search in progress.
  [[nodiscard]] PhaseReport report() const { return current_->report(); }

 protected:
  /// Progress takes the series to have `expected_queries` of equal length. Throws as check_request does.
  Series(Problem problem, SearchOptions options, int expected_queries);

  /// Returns the next search to run, or nothing when the series is over.
  [[nodiscard]] virtual std::optional<Query> next_query() = 0;
  /// Returns earlier results for that query to start from. Their plans and memory bounds must hold for its
  /// problem, but for the budget.
  [[nodiscard]] virtual std::vector<const Solution*> known(const Query& query) const = 0;
  /// Receives each better result of the query in progress, so that a series can be stopped at any round.
  virtual void take(const Query& query, const Solution& solution) = 0;

  /// Returns a query with the series' own settings. On all but small graphs it runs one level of effort
  /// lower, since it has earlier results to start from, and with this share of that level's work.
  [[nodiscard]] Query usual_query(double work = 1) const;
  [[nodiscard]] const Problem& problem() const { return problem_; }

 private:
  [[nodiscard]] std::shared_ptr<PortfolioJob> job_for(const Query& query) const;
  void begin(const Query& query);
  void pass_on_result();

  Problem problem_;
  SearchOptions options_;
  int expected_queries_;
  int finished_queries_ = 0;
  /// Holds the leanest plan without recomputation that a finished search has found.
  std::optional<Plan> plain_;
  Query query_;
  std::shared_ptr<PortfolioJob> current_;
  std::optional<int> taken_revision_;

  /// A twin learns from each task which query is in progress, and keeps only that one's job.
  mutable std::mutex mutex_;
  mutable Query cached_query_;
  mutable std::shared_ptr<PortfolioJob> cached_;
};

}  // namespace remat::search
