#include <algorithm>
#include <array>

#include "text/report/report.hpp"

namespace remat::report {

PlanFacts::PlanFacts(const Problem& problem, const Plan& plan)
    : problem(problem),
      graph(problem.graph),
      plan(plan),
      lives(lifetimes(problem, plan)),
      replay(lives.replay) {
  std::vector<bool> used(graph.size());
  for (const OpIndex required : required_ops(problem)) {
    used[required] = true;
    base_time += graph.time_cost(required);
  }
  for (RunIndex run = 0; run < size(); ++run) {
    used[op(run)] = true;
    if (replay.repeat[run] == 0) continue;
    ++recomputations;
    recomputed_time = std::min(kMaxValue, recomputed_time + graph.time_cost(op(run)));
  }
  for (OpIndex index = 0; index < graph.size(); ++index) {
    if (!used[index]) skipped.push_back(index);
  }
}

void PlanFacts::reject(const std::string& fault) {
  if (replay.violation && replay.violation->message == fault) return;
  replay.violation = {.run = static_cast<RunIndex>(plan.ops.size()), .message = fault};
}

bool PlanFacts::needs_starts() const {
  for (RunIndex run = 0; run < size(); ++run) {
    if (replay.start[run] != (run == 0 ? 0 : end(run - 1))) return true;
  }
  return false;
}

std::string PlanFacts::marked_name(RunIndex run) const {
  return std::string(graph.name(op(run))) + repeat_mark(replay.repeat[run]);
}

std::vector<std::vector<CopyIndex>> PlanFacts::freed_copies() const {
  std::vector<std::vector<CopyIndex>> freed(size());
  for (CopyIndex copy = 0; copy < std::ssize(lives.copies); ++copy) {
    const RunIndex run = lives.copies[copy].freed_by;
    if (run != kNeverFreed) freed[run].push_back(copy);
  }
  return freed;
}

std::string result_mark(const Graph& graph, ResultIndex result) {
  const auto results = graph.results(graph.producer(result));
  return results.size() == 1 ? "" : '[' + std::to_string(result - results.front()) + "]";
}

std::string_view status_word(Status status) {
  constexpr std::array kWords = {"optimal", "feasible", "infeasible", "unknown"};
  return kWords.at(static_cast<std::size_t>(status));
}

std::string repeat_mark(std::int32_t repeat) {
  constexpr std::array kMarks = {"", "′", "″", "‴"};
  return std::cmp_less(repeat, kMarks.size()) ? kMarks[repeat] : "′" + std::to_string(repeat);
}

}  // namespace remat::report
