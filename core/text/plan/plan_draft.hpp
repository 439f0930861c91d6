#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "remat/read.hpp"
#include "text/read/names.hpp"
#include "text/read/source.hpp"

namespace remat::text {

/// Holds the PlanFile that a plan's reader is filling in.
class PlanDraft {
 public:
  PlanDraft(Source& source, Problem problem) : source_(source), problem_(std::move(problem)) {
    source.times().set_scale(
        {problem_.graph.time_scale().decimals, problem_.graph.time_scale().decimals > 0 ? '.' : '\0'});
  }

  [[nodiscard]] Source& source() const { return source_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Plan& plan() const { return file_.plan; }

  /// Returns the position of the operator with this identifier or name, or NameIndex::kMissing or kRepeated.
  [[nodiscard]] OpIndex find_name(std::string_view name);
  /// Tells whether resolve would find anything, be it one operator or several.
  [[nodiscard]] bool knows(std::string_view word);
  /// Returns the operator that an id or a name stands for, with or without primes after it. Fails if none
  /// does.
  [[nodiscard]] OpIndex resolve(std::string_view word, Place place);

  /// Either every run has a start or none has.
  void add_run(OpIndex op, std::optional<Time> start, Place place);
  void set_lanes(std::int64_t count);
  /// Notes that the plan has at least this many lanes.
  void use_lanes(std::int64_t count) {
    if (count > file_.lanes.value_or(0)) set_lanes(count);
  }
  /// Converts the graph for a version 1 plan. Call it before any check that depends on memory.
  void set_version_1();
  /// Call this for a form in which a number is known to be an id, even if it is some operator's name too.
  void expect_ids() { doubts_numbers_ = false; }
  /// Keeps the first.
  void set_flaw(Place place, const std::string& message);
  /// Returns the replay on as many lanes as the plan needs, if it breaks no rule; otherwise Replay::violation
  /// is the news and nothing more need be checked.
  [[nodiscard]] std::optional<Lifetimes> valid_replay() const;

  [[nodiscard]] PlanFile finish();

 private:
  [[nodiscard]] OpIndex find_word(std::string_view word);

  Source& source_;
  Problem problem_;
  PlanFile file_;
  /// The names have their typography simplified, as the plan's text has.
  std::vector<std::string> plain_names_;
  std::optional<NameIndex> names_;
  std::optional<NameIndex> identifiers_;
  bool doubts_numbers_ = true;
};

/// Reads ids and names however they are listed, or the order in the report of `remat solve`.
void read_order(PlanDraft& draft);
/// Tells whether the text is a list of `run` and `free` operations.
[[nodiscard]] bool starts_operations(PlanDraft& draft);
void read_operations(PlanDraft& draft);

}  // namespace remat::text
