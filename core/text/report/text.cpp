#include <algorithm>
#include <array>

#include "remat/figures.hpp"
#include "remat/gap.hpp"
#include "text/read/characters.hpp"
#include "text/read/names.hpp"
#include "text/read/typography.hpp"
#include "text/report/escape.hpp"
#include "text/report/report.hpp"
#include "text/report/table.hpp"

namespace remat::report {
namespace {

constexpr std::size_t kLabelWidth = 10;
constexpr std::size_t kLineWidth = 80;
constexpr std::size_t kNamesListed = 4;
constexpr std::size_t kTensorsListed = 8;
/// A shortened order shows this many runs at each end, if it is several times longer than that.
constexpr RunIndex kRunsAtEachEnd = 12;
constexpr RunIndex kLongestList = 150;
constexpr RunIndex kLongestTimetable = 40;
constexpr std::size_t kLongestName = 120;

/// Tells whether the name could be taken for an id or for several names.
bool is_confusing(std::string_view name) {
  const auto separates = [](char c) { return text::is_one_of(c, " ,;'#{}[]()"); };
  return std::ranges::all_of(name.substr(name.starts_with('-') ? 1 : 0), text::is_digit) ||
         std::ranges::any_of(name, separates);
}

/// Tells whether part of the name could be taken for the report's own marks, even with the id after it.
bool needs_quotes(std::string_view written) {
  const std::string name = printable(written);
  std::string plain = name;
  text::simplify_typography(plain);
  const auto has = [&](const char* part) { return name.find(part) != text::kNowhere; };
  const auto starts = [&](const char* part) { return name.starts_with(part); };
  return plain != name || text::trim(name) != name ||
         text::without_primes('a' + name).size() <= name.size() || has("\"") || has("(id") ||
         std::ranges::any_of(std::array{"…", "...", "```", "~~~", "start=", "lane=", "(lane "}, starts);
}

}  // namespace

TextReport::TextReport(Writer& out, const PlanFacts& facts, const WriteOptions& options)
    : out_(out), facts_(facts), options_(options), memory_(facts.graph), needs_id_(facts.graph.size()) {
  // These are what the reader of plans looks a name up in.
  const std::vector<std::string> plain = text::plain_names(facts.graph);
  const text::NameIndex names(std::vector<std::string_view>(plain.begin(), plain.end()));
  const text::NameIndex identifiers(text::identifiers_of(facts.graph));
  for (OpIndex op = 0; op < facts.graph.size(); ++op) {
    const std::string_view name = facts.graph.name(op);
    const OpIndex identified = identifiers.find_exact(name);
    needs_id_[op] =
        is_confusing(name) || names.find_exact(name) != op || (identified >= 0 && identified != op);
  }
}

Writer& TextReport::line(std::string_view label) {
  return out_ << label << ':' << std::string(kLabelWidth - std::min(label.size() + 1, kLabelWidth - 1), ' ');
}

std::string TextReport::label(OpIndex op, std::int32_t repeat) const {
  const std::string_view name = facts_.graph.name(op);
  std::string text = needs_quotes(name) ? quoted_name(name) : printable(name);
  if (options_.shorten && text.size() > kLongestName) text = printable(name.substr(0, kLongestName)) + "…";
  const bool needs_id = needs_id_[op] || text != name;
  text += repeat_mark(repeat);
  return needs_id ? text + " (id " + std::to_string(facts_.graph.id(op)) + ")" : text;
}

std::string TextReport::some_of(std::span<const OpIndex> ops) const {
  std::string text;
  for (const OpIndex op : ops.first(std::min(ops.size(), kNamesListed))) {
    text += (text.empty() ? "" : ", ") + label(op);
  }
  const auto more = static_cast<std::int64_t>(ops.size()) - static_cast<std::int64_t>(kNamesListed);
  return more > 0 ? text + " and " + grouped(more) + " more" : text;
}

void TextReport::add_order_part(RunIndex from, RunIndex to) {
  const Replay& replay = facts_.replay;
  const bool timed = facts_.needs_starts();
  std::size_t column = 0;
  for (RunIndex run = from; run < to; ++run) {
    const std::string name = label(facts_.op(run), replay.repeat[run]);
    if (timed) {
      out_ << "  start=" << facts_.exact(replay.start[run]) << " (lane " << lane_number(replay.lane[run])
           << ")  " << name << '\n';
      continue;
    }
    if (column > 0 && column + name.size() + 2 > kLineWidth) {
      out_ << '\n';
      column = 0;
    }
    out_ << (column == 0 ? "  " : " ") << name << (run + 1 < facts_.size() ? "," : "");
    column += name.size() + (column == 0 ? 3 : 2);
  }
  if (column > 0) out_ << '\n';
}

void TextReport::add_order() {
  const RunIndex count = facts_.size();
  out_ << "Order:\n";
  if (options_.shorten && count > (facts_.needs_starts() ? kLongestTimetable : kLongestList)) {
    add_order_part(0, kRunsAtEachEnd);
    out_ << "  … " << grouped(count - 2 * kRunsAtEachEnd) << " more runs; a file or a pipe gets them all …\n";
    add_order_part(count - kRunsAtEachEnd, count);
  } else {
    add_order_part(0, count);
  }
  out_ << '\n';
}

void TextReport::add_time() {
  const Replay& replay = facts_.replay;
  const TimeScale scale = facts_.graph.time_scale();
  const std::string extra = duration(facts_.recomputed_time, scale) + " (" +
                            percent(facts_.recomputed_time, facts_.base_time) + ") to the " +
                            duration(facts_.base_time, scale) + " of running each operator once";
  line("Time") << exact_duration(replay.time, scale);
  if (facts_.problem.lanes > 1 && facts_.size() > 0) {
    out_ << " on " << counted(std::ranges::max(replay.lane) + 1, "lane");
  }
  out_ << '\n';
  line("Runs") << grouped(facts_.size());
  if (facts_.recomputations == 0) {
    out_ << ", with no recomputation\n";
  } else {
    out_ << ", with " << counted(facts_.recomputations, "recomputation") << " (marked ′)\n";
    line("Extra") << "recomputing adds " << extra << '\n';
  }
}

void TextReport::add_rule() {
  if (const Bytes resident = facts_.graph.resident(); resident > 0) {
    line("Resident") << memory_.exact(resident) << ", counted from start to end\n";
  }
  if (facts_.graph.traits().upper_bound) line("Sizes") << kUpperBoundNote << '\n';
  line("Rule") << (facts_.problem.rule == MemoryRule::kAdditive
                       ? "additive (a result counts from the start of its run)\n"
                       : "overlap (a result counts from the end of its run)\n");
}

void TextReport::add_plan() {
  const Problem& problem = facts_.problem;
  add_order();
  if (has_breakdown(facts_)) write_breakdown_text(out_, facts_);
  add_time();
  line("Peak") << (facts_.graph.traits().upper_bound ? "at most " : "") << memory_.exact(facts_.replay.peak);
  if (problem.budget < kMaxValue) {
    out_ << ", " << percent(facts_.replay.peak, problem.budget) << " of the budget\n";
    line("Budget") << memory_.exact(problem.budget);
  }
  out_ << '\n';
  add_rule();
  add_skipped();
}

void TextReport::add_skipped() {
  if (facts_.skipped.empty()) {
    line("Skipped") << "nothing\n";
    return;
  }
  const bool has_one_output = facts_.graph.outputs().empty();
  line("Skipped") << counted(std::ssize(facts_.skipped), "operator") << " that "
                  << (has_one_output ? label(*facts_.problem.output) + " does" : "the outputs do")
                  << " not need: " << some_of(facts_.skipped) << '\n';
}

void TextReport::add_floor(const MemoryBound& bound) {
  const Graph& graph = facts_.graph;
  const MemoryFloor floor = memory_floor(graph, bound.op, bound.held);
  if (bound.op) out_ << " around " << label(*bound.op);
  if (!floor.module.empty()) out_ << " in " << printable(floor.module);
  const auto has_shape = [&](ResultIndex result) { return !graph.shape(result).empty(); };
  if (graph.is_plain() && floor.module.empty() && std::ranges::none_of(floor.tensors, has_shape)) {
    out_ << (bound.held.empty() ? "" : ", holding " + some_of(bound.held)) << '\n';
    return;
  }
  out_ << (floor.tensors.empty() ? "\n" : ", holding\n");
  std::vector<TableRow> rows;
  const auto add_row = [&](Bytes bytes, const std::string& what) {
    rows.push_back({std::string(kLabelWidth - 2, ' '), memory_.rounded(bytes), what});
  };
  Bytes others = 0;
  for (const ResultIndex result : floor.tensors) {
    if (rows.size() == kTensorsListed) {
      others += graph.result_bytes(result);
      continue;
    }
    const OpIndex op = graph.producer(result);
    add_row(graph.result_bytes(result),
            label(op) + result_mark(graph, result) +
                (has_shape(result) ? ", " + printable(graph.shape(result)) : "") +
                (graph.scope(op).empty() ? "" : ", of " + printable(graph.scope(op))));
  }
  if (others > 0) add_row(others, counted(std::ssize(floor.tensors) - std::ssize(rows), "smaller tensor"));
  if (rows.empty()) return;
  if (bound.op && graph.run_mem(*bound.op) > 0) add_row(graph.run_mem(*bound.op), "scratch memory");
  if (graph.resident() > 0) add_row(graph.resident(), "resident memory");
  write_table(out_, rows);
}

void TextReport::add_no_plan(const Solution& solution) {
  const MemoryBound& bound = solution.memory_bound;
  const Bytes budget = facts_.problem.budget;
  const bool proved = solution.status == Status::kInfeasible;
  const char* const infeasible = facts_.graph.traits().upper_bound
                                     ? "infeasible (proved: no plan fits the largest sizes)\n"
                                     : "infeasible (proved: no plan fits)\n";
  line("Status") << (proved             ? infeasible
                     : solution.stopped ? "unknown (stopped before a plan was found)\n"
                                        : "unknown (no plan was found, but one may exist)\n");
  line("Budget") << memory_.exact(budget) << '\n';
  add_rule();
  if (solution.run_cap) {
    line("Why") << "a plan fits, but it has more than " << counted(*solution.run_cap, "run")
                << ", the most that a plan may have\n";
  }
  // One byte more than the budget is all that a search for this budget proves, and no figure to try.
  const bool only_just = bound.bytes == budget + 1 && !bound.op && solution.working_budget != bound.bytes;
  if (bound.bytes > budget && !only_just) {
    line("Why") << "every plan needs at least " << memory_.exact(bound.bytes);
    add_floor(bound);
  } else if (proved) {
    line("Why") << "an exhaustive search found that every plan needs more\n";
  } else {
    line("Bound") << "no plan needs less than " << memory_.exact(bound.bytes);
    add_floor(bound);
  }
  if (solution.working_budget)
    line("Fits") << "in a budget of " << memory_.exact(*solution.working_budget) << '\n';
  add_knee(solution);
}

void TextReport::add_knee(const Solution& solution) {
  if (!solution.knee) return;
  line("Faster") << "in a budget of " << memory_.exact(solution.knee->budget) << ", a plan takes "
                 << duration(solution.knee->time, facts_.graph.time_scale()) << '\n';
}

void TextReport::add_solution(const Solution& solution) {
  if (!solution.has_plan()) {
    add_no_plan(solution);
    return;
  }
  add_plan();
  const Time time = facts_.replay.time;
  line("Bound") << "no plan takes less than " << duration(solution.lower_bound, facts_.graph.time_scale())
                << "; the gap is " << percent(gap(time, solution.lower_bound)) << '\n';
  line("Status") << (solution.status == Status::kOptimal ? "optimal (proved)\n"
                                                         : "feasible (a faster plan may exist)\n");
  add_knee(solution);
}

void TextReport::add_verdict() {
  const std::optional<Violation>& violation = facts_.replay.violation;
  if (facts_.size() > 0) add_plan();
  if (std::cmp_less(facts_.size(), facts_.plan.ops.size())) {
    line("Replayed") << grouped(facts_.size()) << " of "
                     << counted(static_cast<std::int64_t>(facts_.plan.ops.size()), "step") << '\n';
  }
  line("Verdict") << (violation ? "invalid: " + printable(violation->message) : "valid") << '\n';
}

void TextReport::add_notes(const Notes& notes) {
  for (const auto& [name, sentence] : notes.lines) line(name) << sentence << '\n';
  if (notes.stopped) line("Stopped") << "before the search was over; this is the best found by then\n";
}

}  // namespace remat::report
