#include "remat/allocate.hpp"

#include <limits>
#include <utility>

#include "cli/given_plan.hpp"
#include "cli/input.hpp"
#include "cli/plan_output.hpp"
#include "cli/terminal.hpp"
#include "remat/buffer_table.hpp"
#include "remat/figures.hpp"
#include "text/buffers/layout_report.hpp"
#include "text/read/budget_scale.hpp"

namespace remat::cli {
namespace {

Flags plan_flags() {
  const Flags plan = {{"--plan", "FILE", "Use this plan for the graph instead of solving it"}};
  return plan + reading_flags() + budget_flags() + lane_flags() + model_flags();
}

std::optional<Bytes> bytes_from(const Arguments& arguments, const std::string& flag,
                                text::Quantity quantity) {
  const std::optional<std::string> given = arguments.text(flag);
  if (!given) return std::nullopt;
  const text::Number number = text::parse_number(*given, quantity);
  if (!number.error.empty() || text::is_percentage(*given)) {
    throw UsageError(flag + " takes a size such as 64 or 1MiB, not \"" + *given + "\"");
  }
  if (!number.warning.empty()) print_message("warning: " + flag + " " + *given + " " + number.warning);
  return number.value;
}

std::optional<std::int32_t> range_from(const Arguments& arguments) {
  if (arguments.text("--range") == "auto") return std::nullopt;
  const std::optional<std::int64_t> range = arguments.integer("--range");
  return range ? static_cast<std::int32_t>(*range) : AllocateOptions{}.range;
}

AllocateOptions options_from(const Arguments& arguments) {
  const std::string word = arguments.text("--strategy", "offsets");
  const AllocateOptions options{
      .strategy = word == "pool"    ? Strategy::kPool
                  : word == "slots" ? Strategy::kSlots
                                    : Strategy::kOffsets,
      .alignment = bytes_from(arguments, "--alignment", text::Quantity::kSize).value_or(1),
      .capacity = bytes_from(arguments, "--capacity", text::Quantity::kBudget),
      .range = range_from(arguments)};
  if (options.alignment == 0) throw UsageError("--alignment must be at least 1");
  if (arguments.has("--range") && options.strategy != Strategy::kPool) {
    throw UsageError("--range belongs to --strategy pool");
  }
  return options;
}

class Allocation {
 public:
  explicit Allocation(const Arguments& arguments)
      : arguments_(arguments), options_(options_from(arguments)), output_(arguments) {}

  [[nodiscard]] Exit from_table(const InputFile& input) const {
    for (const Flag& flag : plan_flags()) {
      if (!arguments_.has(flag.name)) continue;
      throw UsageError(flag.name + " is for graphs, and " + input.name + " is a table of buffers" +
                       (flag.name == "--budget" ? "; --capacity limits its arena" : ""));
    }
    const BufferFile file = read_buffers(input.bytes);
    report_diagnostics(input.name, file.diagnostics);
    return lay_out(file.buffers, nullptr);
  }

  [[nodiscard]] Exit from_graph(const InputFile& input) const {
    const GraphFile file = read_graph(input.bytes, read_options_from(arguments_));
    if (has_errors(file.diagnostics) && input.name.ends_with(".csv") && !file.origin.lacks_sizes) {
      print_diagnostic(input.name,
                       {.message = "read as a graph, for want of a header such as id,lower,upper,size"});
    }
    report_diagnostics(input.name, file.diagnostics);
    Overrides overrides = overrides_from(arguments_);
    // A slot is taken before its step, so only this rule makes the budget a number of slots.
    if (options_.strategy == Strategy::kSlots && file.graph.counts_slots() && !overrides.rule) {
      overrides.rule = MemoryRule::kAdditive;
    }
    for (const char* flag : {"--capacity", "--alignment"}) {
      if (file.graph.counts_slots() && text::names_bytes(arguments_.text(flag, "")))
        throw UsageError(flag + (' ' + std::string(text::kNoBytesInSlots)));
    }
    if (arguments_.has("--plan") && !file.budget && !overrides.budget) overrides.budget = "unlimited";
    const Problem problem = load_problem(file, input.name, overrides);
    if (!arguments_.has("--plan")) return from_solution(problem);
    const CheckedPlan checked = load_plan(arguments_, "--plan", problem, input, overrides);
    if (checked.fault) return Exit::kInvalidPlan;
    return from_plan(checked.problem, checked.plan, checked.allocation_graph);
  }

 private:
  [[nodiscard]] Exit from_solution(const Problem& problem) const {
    const Solution solution = [&] {
      SearchWatch watch(arguments_);
      return solve(problem, search_options(arguments_), watch.control(), progress_listener(watch));
    }();
    if (solution.has_plan()) return from_plan(problem, solution.plan);
    const std::string budget = report::MemoryText(problem.graph).exact(problem.budget);
    print_message(
        (solution.status == Status::kInfeasible ? "no plan fits in " : "no plan was found within ") + budget +
        "; remat solve explains, and suggests a budget");
    return Exit::kNoPlan;
  }

  [[nodiscard]] Exit from_plan(const Problem& problem, const Plan& plan,
                               const std::optional<Graph>& allocation_graph = {}) const {
    Problem stored = problem;
    if (allocation_graph) stored.graph = *allocation_graph;
    const report::PlanFacts facts(problem, plan);
    const PlanBuffers found = plan_buffers(stored, plan, options_.strategy);
    const report::PlanStorage storage{facts, found};
    return lay_out(found.buffers, &storage);
  }

  [[nodiscard]] Exit lay_out(std::span<const Buffer> buffers, const report::PlanStorage* plan) const {
    const Layout layout = [&] {
      SearchWatch watch(arguments_);
      watch.describe_best("laying out " + report::counted(std::ssize(buffers), "buffer"));
      return allocate(buffers, options_, search_options(arguments_), watch.control());
    }();
    const report::LayoutFacts facts{buffers, options_, layout, plan, interrupted()};
    const bool fits = layout.fits(options_.capacity.value_or(kMaxValue));
    // A file that holds an earlier layout is not given up for one that does not fit, and a CSV could not
    // say that it does not.
    const bool writes = fits || (!output_.is_file() && output_.format() != "csv");
    if (writes) output_.write([&](report::Writer& out) { write(out, facts); });
    if (!writes || output_.is_file() || output_.format() != "text") warn(facts, fits);
    return fits ? Exit::kDone : Exit::kNoPlan;
  }

  void write(report::Writer& out, const report::LayoutFacts& facts) const {
    if (output_.format() == "json") {
      report::write_layout_json(out, facts);
    } else if (output_.format() == "csv") {
      write_buffers(facts.buffers, facts.layout.offsets, [&](std::string_view piece) { out << piece; });
    } else {
      report::write_layout_text(out, facts, write_options(arguments_, output_));
    }
  }

  /// Prints what the text would have said, for a user who is not looking at it.
  void warn(const report::LayoutFacts& facts, bool fits) const {
    const auto memory = [&](Bytes amount) { return facts.memory().exact(amount); };
    if (!fits) {
      print_message(
          (facts.status() == Status::kInfeasible ? "no layout fits in " : "no layout was found within ") +
          memory(options_.capacity.value_or(0)) + "; the best takes " + memory(facts.layout.arena()));
    }
    if (facts.over_budget() == 0) return;
    const std::optional<Bytes> tighter = facts.tighter_budget();
    print_message("warning: the plan fits the budget, but the arena is " + memory(facts.over_budget()) +
                  " over it" +
                  (tighter ? "; try planning again with --budget " + std::to_string(*tighter) : ""));
  }

  const Arguments& arguments_;
  AllocateOptions options_;
  Output output_;
};

Exit run_allocate(const Arguments& arguments) {
  if (arguments.text("INPUT") == "-" && arguments.text("--plan") == "-") {
    throw UsageError("only one of INPUT and --plan can come from standard input");
  }
  const Allocation allocation(arguments);
  const InputFile input = read_file(arguments.text("INPUT", "-"));
  return !arguments.has("--input-format") && is_buffer_table(input.bytes) ? allocation.from_table(input)
                                                                          : allocation.from_graph(input);
}

}  // namespace

Command allocate_command() {
  const Flags own = {
      {"INPUT", "", "A graph, or a CSV with id,lower,upper,size; - for standard input"},
      {"--strategy", "offsets|pool|slots", "Any addresses, reused blocks, or one slot a result (offsets)"},
      {"--alignment", "N", "Make every offset a multiple of this (1)"},
      {"--capacity", "N", "Stop once each arena is within this; exit with 3 if it is not"},
      number_flag("--range", "R",
                  "How far a pool block's size may be off: a factor, 0 for no reuse, or auto (16)",
                  {.most = std::numeric_limits<std::int32_t>::max(), .word = "auto"})};
  return {"allocate", "Give every buffer of a plan or a table an address",
          own + plan_flags() + search_flags() + output_flags("text|json|csv"), run_allocate,
          "A graph is solved first, unless --plan is given."};
}

}  // namespace remat::cli
