#include "text/plan/plan_draft.hpp"

#include <algorithm>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/typography.hpp"
#include "text/read/version_1.hpp"

namespace remat::text {

OpIndex PlanDraft::find_name(std::string_view name) {
  if (!names_) {
    const Graph& graph = problem_.graph;
    plain_names_ = plain_names(graph);
    names_.emplace(std::vector<std::string_view>(plain_names_.begin(), plain_names_.end()));
    identifiers_.emplace(identifiers_of(graph));
  }
  if (const OpIndex op = identifiers_->find_exact(name); op >= 0) return op;
  if (const OpIndex op = names_->find(name); op != NameIndex::kMissing) return op;
  if (const OpIndex op = identifiers_->find(name); op >= 0) return op;
  std::string plain(name);
  simplify_typography(plain);
  return names_->find(plain);
}

OpIndex PlanDraft::find_word(std::string_view word) {
  const std::optional<OpIndex> op = find_written_id(problem_.graph, word);
  return op ? *op : find_name(word);
}

bool PlanDraft::knows(std::string_view word) {
  return find_word(word) != NameIndex::kMissing || find_word(without_primes(word)) != NameIndex::kMissing;
}

OpIndex PlanDraft::resolve(std::string_view word, Place place) {
  const std::string_view stem = without_primes(word);
  OpIndex op = stem.starts_with('"') ? find_name(unquote(stem)) : find_word(stem);
  if (op == NameIndex::kMissing && stem.starts_with('"')) op = find_word(without_primes(unquote(stem)));
  if (op == NameIndex::kMissing && stem.starts_with('\'')) op = find_word(stem.substr(1));
  const OpIndex named = find_name(word);
  if (op == NameIndex::kMissing) op = named;
  if (op == NameIndex::kMissing) fail(place, cite(word) + " is not the id or name of any operator");
  if (op == NameIndex::kRepeated)
    fail(place, "several operators are called " + cite(stem) + "; give its id instead");
  if (named != NameIndex::kMissing && named != op) {
    if (stem != word)
      fail(place,
           cite(word) + " is an operator's name, but also " + cite(stem) + " run again; give an id instead");
    if (std::exchange(doubts_numbers_, false)) {
      source_.warn(place, cite(word) + " is an id and also another operator's name; it was read as the id");
    }
  }
  return op;
}

void PlanDraft::add_run(OpIndex op, std::optional<Time> start, Place place) {
  Plan& plan = file_.plan;
  source_.check_limit(plan.ops.size() + 1, source_.limits().runs, "runs", place);
  if (!plan.ops.empty() && start.has_value() == plan.starts.empty())
    fail(place, "either every run has a start or none has");
  plan.ops.push_back(op);
  if (start) plan.starts.push_back(*start);
  file_.lines.push_back(source_.locate(place).line);
}

void PlanDraft::set_lanes(std::int64_t count) {
  file_.lanes = static_cast<std::int32_t>(std::clamp<std::int64_t>(count, 1, kUnlimitedLanes));
}

void PlanDraft::set_version_1() {
  file_.graph = from_version_1(problem_.graph, Version1::kForPlans);
  if (!file_.graph) return;
  file_.allocation_graph = from_version_1(problem_.graph, Version1::kForAllocation);
  problem_.graph = *file_.graph;
  source_.warn(nullptr,
               "this is a version 1 plan, so it is replayed as it was made: marks such as inplace "
               "count only in allocation");
}

void PlanDraft::set_flaw(Place place, const std::string& message) {
  if (!file_.flaw) file_.flaw = source_.locate(place, message);
}

std::optional<Lifetimes> PlanDraft::valid_replay() const {
  if (source_.failed()) return std::nullopt;
  Problem problem = problem_;
  problem.lanes = kUnlimitedLanes;
  Lifetimes result = lifetimes(problem, file_.plan);
  if (result.replay.violation) return std::nullopt;
  return result;
}

PlanFile PlanDraft::finish() {
  if (file_.plan.ops.empty() && !source_.failed())
    source_.error(place_of(trim(source_.text())), "the plan has no runs");
  if (source_.failed()) file_ = {};
  file_.diagnostics = source_.diagnostics();
  return std::move(file_);
}

}  // namespace remat::text
