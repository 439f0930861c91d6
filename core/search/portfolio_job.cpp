#include "search/portfolio_job.hpp"

#include <algorithm>

#include "search/reduction.hpp"

namespace remat::search {
namespace {

Request make_request(Problem problem, const SearchOptions& options, Goal goal, Economy economy) {
  check_request(problem, options);
  if (goal == Goal::kLeastPeak) {
    problem.budget = kMaxValue;
    problem.lanes = 1;
  }
  problem.budget = std::min(problem.budget, kMaxValue);
  return {problem, make_instance(problem), options, goal, techniques_without(options.skip), economy};
}

void offer_start(const Request& request, const Plan& start, Findings& findings) {
  findings.credit("start");
  findings.offer(start);
  if (request.problem.lanes > 1 && !replay(request.problem, start).violation) findings.offer_parallel(start);
}

}  // namespace

PortfolioJob::PortfolioJob(const Problem& problem, const SearchOptions& options, Goal goal, Economy economy)
    : request_(make_request(problem, options, goal, economy)), stages_(make_portfolio(request_)) {}

Findings& PortfolioJob::findings() const {
  if (!findings_) {
    findings_.emplace(request_);
    if (request_.options.start) offer_start(request_, *request_.options.start, *findings_);
  }
  return *findings_;
}

std::vector<Message> PortfolioJob::next_round() {
  if (findings().is_within_gap()) stage_ = stages_.size();
  for (; stage_ < stages_.size(); ++stage_) {
    findings().credit(stages_[stage_].name);
    std::vector<Message> round = stages_[stage_].phase->next_round(findings());
    for (Message& task : round) task = pack(stage_, task);
    if (!round.empty()) return round;
  }
  return {};
}

Message PortfolioJob::run(const Message& task, Stop stop) const {
  std::uint32_t stage = 0;
  Message inner;
  unpack(task, stage, inner);
  return stages_.at(stage).phase->run(inner, stop);
}

void PortfolioJob::absorb(const std::vector<Message>& results) {
  round_size_ = std::ssize(results);
  stages_[stage_].phase->absorb(results, findings());
}

double PortfolioJob::progress() const {
  double total = 0;
  double done = 0;
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    const double share = stage < stage_ ? 1 : stage == stage_ ? stages_[stage].phase->progress() : 0;
    total += stages_[stage].weight;
    done += share * stages_[stage].weight;
  }
  return total > 0 ? done / total : 1;
}

PhaseReport PortfolioJob::report() const {
  const auto& [score, time_bound, memory_bound] = findings().contribution();
  return {.budget = request_.goal == Goal::kLeastTime ? std::optional(request_.problem.budget) : std::nullopt,
          .recompute = request_.problem.recompute,
          .phase = std::string(findings().credited()),
          .tasks = round_size_,
          .time = score ? std::optional(score->time) : std::nullopt,
          .peak = score ? std::optional(score->peak) : std::nullopt,
          .time_bound = time_bound,
          .memory_bound = memory_bound};
}

const Solution& PortfolioJob::solution() const {
  if (concluded_revision_ != revision()) {
    solution_ = findings().conclude();
    concluded_revision_ = revision();
  }
  return solution_;
}

}  // namespace remat::search
