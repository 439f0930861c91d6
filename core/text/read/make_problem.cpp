#include <algorithm>
#include <tuple>
#include <utility>

#include "remat/read.hpp"
#include "text/read/budget_scale.hpp"
#include "text/read/characters.hpp"
#include "text/read/missing_figures.hpp"
#include "text/read/names.hpp"
#include "text/read/numbers.hpp"

namespace remat {
namespace {

using text::cite;
using text::kNowhere;
using Severity = Diagnostic::Severity;

/// `*` is any text and `?` any one character.
bool matches(std::string_view pattern, std::string_view name) {
  // On a mismatch, the latest star takes one more character.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      retry = {pattern, name};
    } else if (pattern.starts_with('?')) {
      pattern.remove_prefix(1);
      text::take_code_point(name);
    } else if (pattern.starts_with(name.front())) {
      pattern.remove_prefix(1);
      name.remove_prefix(1);
    } else if (retry) {
      text::take_code_point(retry->second);
      std::tie(pattern, name) = *retry;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == kNowhere;
}

class ProblemMaker {
 public:
  ProblemMaker(const GraphFile& file, const Overrides& overrides) : file_(file), overrides_(overrides) {}

  ProblemSetup run() && {
    Problem& problem = setup_.problem;
    problem = {.graph = file_.graph,
               .rule = overrides_.rule.value_or(file_.rule),
               .lanes = overrides_.lanes,
               .recompute = overrides_.recompute};
    if (file_.graph.size() == 0) {
      report(Severity::kError, "the graph has no operators");
      return std::move(setup_);
    }
    if (problem.lanes < 1) report(Severity::kError, "the number of lanes must be at least 1");
    choose_required();
    if (overrides_.unit_sizes || !overrides_.once.empty()) problem.graph = changed_graph();
    if (!overrides_.keep.empty()) keep_more();
    if (problem.graph.outputs().empty()) problem.require_all = false;
    problem.budget = choose_budget();
    warn_of_skipped_once();
    return std::move(setup_);
  }

 private:
  void report(Severity severity, std::string message) {
    setup_.diagnostics.push_back({.severity = severity, .message = std::move(message)});
  }

  std::optional<OpIndex> find_operator(const std::string& role, std::string_view name) {
    const Graph& graph = file_.graph;
    if (const std::optional<OpIndex> op = text::find_output(graph, name)) return op;
    std::optional<std::string_view> spelling;
    for (OpIndex op = 0; op < graph.size(); ++op) {
      if (!text::same_ignoring_case(graph.name(op), name)) continue;
      if (spelling && spelling != graph.name(op)) return std::nullopt;
      spelling = graph.name(op);
    }
    if (!spelling) return std::nullopt;
    report(Severity::kWarning, role + " " + cite(name) + " was taken to be " + cite(*spelling));
    return graph.find_name(*spelling);
  }

  void choose_required() {
    Problem& problem = setup_.problem;
    const bool everything =
        overrides_.require.value_or(overrides_.output ? Require::kOutput : file_.require) == Require::kAll;
    const std::optional<std::string>& name = overrides_.output ? overrides_.output : file_.output;
    // --keep adds to what must run, so it leaves a graph without outputs wholly required.
    problem.require_all = everything || (!name && file_.graph.outputs().empty());
    if (!name || (everything && !overrides_.output)) return;
    const std::optional<OpIndex> output = find_operator("the output", *name);
    if (!output && overrides_.output) {
      report(Severity::kError, "the output " + cite(*name) + " is no operator's name or id");
    } else if (!output) {
      report(Severity::kWarning, "no operator is called " + cite(*name) +
                                     " (is the file cut short?), so every operator is required");
    }
    if (!output) problem.require_all = true;
    if (!everything) problem.output = output;
  }

  void keep_more() {
    Graph& graph = setup_.problem.graph;
    GraphTraits traits = graph.traits();
    const std::string role = "the kept output";
    for (const std::string& written : overrides_.keep) {
      const auto parts = file_.graph.find_name(written) ? std::nullopt : text::split_result(written);
      const auto [name, result] = parts.value_or(std::pair(std::string_view(written), 0));
      const std::optional<OpIndex> op = find_operator(role, name);
      if (!op) {
        report(Severity::kError, role + " " + cite(name) + " is no operator's name or id");
      } else if (result >= std::ssize(graph.results(*op))) {
        report(Severity::kError, role + " " + cite(written) + " does not exist: the last result of " +
                                     cite(name) + " is number " +
                                     std::to_string(graph.results(*op).size() - 1));
      } else {
        traits.outputs.push_back({graph.id(*op), result});
      }
    }
    graph = graph.with(traits);
  }

  void warn_of_skipped_once() {
    constexpr std::size_t kMostNamed = 3;
    // The pattern `*` only switches recomputation off, and says nothing of side effects.
    const Graph& graph = std::ranges::count(overrides_.once, "*") > 0 ? file_.graph : setup_.problem.graph;
    if (setup_.problem.requires_everything()) return;
    const std::vector<OpIndex> required = required_ops(setup_.problem);
    std::string names;
    std::size_t count = 0;
    for (OpIndex op = 0; op < graph.size(); ++op) {
      if (!graph.once(op) || std::ranges::binary_search(required, op)) continue;
      if (++count <= kMostNamed) names += (count > 1 ? ", " : "") + cite(graph.name(op));
    }
    if (count == 0) return;
    if (count > kMostNamed) names += " and " + std::to_string(count - kMostNamed) + " more";
    report(Severity::kWarning, names + (count == 1 ? " is" : " are") +
                                   " marked once but skipped, since no output depends on " +
                                   (count == 1 ? "it" : "them") +
                                   "; to run a side effect, keep it as an output or require all operators");
  }

  /// Operators are added in file order, so each keeps its index.
  Graph changed_graph() {
    const std::vector<std::string>& patterns = overrides_.once;
    std::vector<bool> used(patterns.size());
    GraphBuilder builder;
    for (OpIndex index = 0; index < file_.graph.size(); ++index) {
      Operator op = file_.graph.describe(index);
      for (std::size_t i = 0; i < patterns.size(); ++i) {
        if (!matches(patterns[i], op.name) && (op.alias.empty() || !matches(patterns[i], op.alias))) continue;
        op.once = true;
        used[i] = true;
      }
      if (overrides_.unit_sizes) text::count_slots(op);
      builder.add(op);
    }
    for (std::size_t i = 0; i < patterns.size(); ++i) {
      if (!used[i])
        report(Severity::kWarning, "the once pattern " + cite(patterns[i]) + " matches no operator's name");
    }
    GraphTraits traits = file_.graph.traits();
    if (overrides_.unit_sizes) text::count_slots(traits);
    return builder.build(traits);
  }

  Bytes choose_budget() {
    if (!overrides_.budget) {
      if (!file_.budget) report(Severity::kWarning, "no budget is given, so memory is unlimited");
      return file_.budget.value_or(kMaxValue);
    }
    const Problem& problem = setup_.problem;
    const bool in_slots = problem.graph.counts_slots();
    // A figure that was shown as `4 slots` can be typed back.
    const std::string& given = *overrides_.budget;
    const std::string written = in_slots ? given.substr(0, text::lower(given).find("slot")) : given;
    const auto [fixed, whole] = text::budget_scale(written, problem.graph, problem.rule);
    const text::Number budget = text::parse_number(written, text::Quantity::kBudget, whole);
    const std::string subject = "the budget " + cite(given) + " ";
    if (in_slots && text::names_bytes(written)) {
      report(Severity::kError, subject + std::string(text::kNoBytesInSlots));
    } else if (!budget.error.empty())
      report(Severity::kError,
             subject + budget.error +
                 (in_slots ? " (examples: 4, 50%)" : " (examples: 42467328, 40.5MiB, 2GB, 50%)"));
    if (!budget.warning.empty()) report(Severity::kWarning, subject + budget.warning);
    return std::min(fixed + budget.value, kMaxValue);
  }

  const GraphFile& file_;
  const Overrides& overrides_;
  ProblemSetup setup_;
};

}  // namespace

ProblemSetup make_problem(const GraphFile& file, const Overrides& overrides) {
  return ProblemMaker(file, overrides).run();
}

}  // namespace remat
