#include <mutex>
#include <utility>

#include "search/phase.hpp"
#include "search/proof/relaxation.hpp"
#include "search/series/least_memory_job.hpp"

namespace remat::search {
namespace {

class LeastPeakPhase final : public Phase {
 public:
  LeastPeakPhase(const Request& request, Effort effort) : request_(request), effort_(effort) {}

  std::vector<Message> next_round(const Findings& findings) override {
    // The search for the least peak always has a plan, so it never starts another.
    std::vector<Message> round;
    if (!findings.best() && !findings.infeasible()) round = job().next_round();
    if (job_ && job_->has_least_peak()) round.clear();
    if (round.empty()) job_.reset();
    return round;
  }

  [[nodiscard]] Message run(const Message& task, Stop stop) const override { return job().run(task, stop); }

  void absorb(const std::vector<Message>& results, Findings& findings) override {
    job().absorb(results);
    if (std::exchange(revision_, job().revision()) == job().revision()) return;
    const Solution& found = job().solution();
    findings.offer(found.plan);
    if (has_sequential_bounds(request_.problem)) findings.raise_memory_bound(found.memory_bound);
  }

  [[nodiscard]] double progress() const override { return job_ ? job_->progress() : 0; }

 private:
  LeastMemoryJob& job() const {
    const std::lock_guard lock(mutex_);
    if (!job_) {
      SearchOptions options = as_least_peak_phase(request_.options);
      options.effort = request_.economy.asked_effort.value_or(effort_);
      job_ = std::make_unique<LeastMemoryJob>(request_.problem, options);
    }
    return *job_;
  }

  const Request& request_;
  Effort effort_;
  int revision_ = 0;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<LeastMemoryJob> job_;
};

}  // namespace

std::unique_ptr<Phase> make_least_peak_phase(const Request& request, Effort effort) {
  return std::make_unique<LeastPeakPhase>(request, effort);
}

}  // namespace remat::search
