#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "job/message.hpp"
#include "remat/control.hpp"

namespace remat {

/// Tells a task to return early with what it has.
class Stop {
 public:
  Stop() = default;
  explicit Stop(const std::atomic<bool>* flag, const std::atomic<bool>* time_is_up = nullptr)
      : flag_(flag), time_is_up_(time_is_up) {}
  [[nodiscard]] bool requested() const { return is_set(flag_) || is_set(time_is_up_); }

 private:
  static bool is_set(const std::atomic<bool>* flag) {
    return flag != nullptr && flag->load(std::memory_order_relaxed);
  }

  const std::atomic<bool>* flag_ = nullptr;
  const std::atomic<bool>* time_is_up_ = nullptr;
};

/// A job is a search cut into rounds of seeded tasks, so that its result does not depend on who runs them.
///
/// One instance leads: it hands out a round and absorbs all its results before the next. Threads call `run`
/// on that instance; a Web Worker calls it on a twin built from the same arguments, which never leads.
/// A worker can only be stopped by ending it, so the leader holds a presentable result between rounds, and
/// a task should take a second at most. Constructors stay cheap, since every twin pays for them.
class Job {
 public:
  Job() = default;
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  virtual ~Job() = default;

  /// Returns the next round's tasks, longest first, or none when the search is over.
  [[nodiscard]] virtual std::vector<Message> next_round() = 0;
  /// Runs one task, on any thread. The result may depend only on the task and the constructor's arguments.
  [[nodiscard]] virtual Message run(const Message& task, Stop stop) const = 0;
  /// Takes the round's results, in the order of its tasks.
  virtual void absorb(const std::vector<Message>& results) = 0;
  /// Returns the share of the work done, from 0 to 1.
  [[nodiscard]] virtual double progress() const = 0;
};

/// Runs the job to its end or until stopped, calling `after_round` on this thread. The first round always
/// runs. A task's exception is rethrown here. Returns whether it was stopped.
bool run_job(Job& job, const RunControl& control, const std::function<void()>& after_round = {});

}  // namespace remat
