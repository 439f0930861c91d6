#include "cli/terminal.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include "remat/figures.hpp"
#include "remat/graph.hpp"
#include "text/report/escape.hpp"
#include "text/report/table.hpp"

namespace remat::cli {
namespace {

constexpr double kMaxThreads = 1024;
constexpr double kMaxSeconds = 1e9;
constexpr std::chrono::milliseconds kRedrawPeriod{100};
/// Launchers such as npx and timeout deliver one Ctrl-C twice within this time.
constexpr std::chrono::milliseconds kEchoPeriod{300};
constexpr const char* kClearLine = "\r\x1b[K";
/// A line that wraps cannot be redrawn.
constexpr std::size_t kLineWidth = 79;

std::atomic<bool> stop_requested{false};
std::atomic<std::chrono::steady_clock::rep> first_signal{0};

/// One time limit covers all the searches of a command, from the start of the first.
std::optional<std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>> deadline;
bool time_is_up = false;

/// A second Ctrl-C ends the program at once.
void request_stop(int signal) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  std::chrono::steady_clock::rep none = 0;
  first_signal.compare_exchange_strong(none, now.count());
  stop_requested = true;
  if (now - std::chrono::steady_clock::duration(first_signal) <= kEchoPeriod) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

std::string search_title(const PhaseReport& report) {
  const std::string goal = !report.budget                ? "least peak"
                           : *report.budget >= kMaxValue ? "no budget"
                                                         : "budget " + std::to_string(*report.budget);
  return goal + (report.recompute ? "" : ", no recomputation");
}

/// Prints a row for each phase of each search, with its work, its best plan and the bounds that it proved.
void print_phases(const std::vector<PhaseReport>& reports) {
  const auto cell = [](const std::optional<std::int64_t>& figure) {
    return figure ? std::to_string(*figure) : "-";
  };
  std::vector<report::TableRow> rows{
      {"phase", "tasks", "CPU s", "best time", "its peak", "time bound", "peak bound", "search"}};
  for (const PhaseReport& phase : reports) {
    rows.push_back({phase.phase, cell(phase.tasks), report::decimal(phase.seconds, 3), cell(phase.time),
                    cell(phase.peak), cell(phase.time_bound), cell(phase.memory_bound), search_title(phase)});
  }
  report::Writer out([](std::string_view piece) { std::fwrite(piece.data(), 1, piece.size(), stderr); });
  report::write_table(out, rows);
  out.flush();
}

}  // namespace

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}

void print_message(std::string_view line) {
  std::fputs((report::printable(line) + "\n").c_str(), stderr);
}

Flags search_flags() {
  return {
      {"--effort", "quick|normal|thorough", "How much to search; each is about ten times the last (normal)"},
      number_flag("--seed", "N", "Seed of the search; the same seed gives the same result (1)",
                  {.most = kMaxValue}),
      number_flag("--threads", "N", "Threads to use; the result does not depend on it (one for each core)",
                  {.most = kMaxThreads}),
      number_flag("--time-limit", "SECONDS",
                  "Stop then with the best result so far, which differs from run to run",
                  {.most = kMaxSeconds, .whole = false, .unit = "s"}),
      {"--progress", "auto|log|none",
       "On standard error: a live line if it is a terminal, a line for each improvement, or nothing (auto)"},
  };
}

SearchOptions search_options(const Arguments& arguments) {
  SearchOptions options;
  if (arguments.text("--effort") == "quick") options.effort = Effort::kQuick;
  if (arguments.text("--effort") == "thorough") options.effort = Effort::kThorough;
  if (const auto seed = arguments.integer("--seed")) options.seed = *seed;
  return options;
}

SearchWatch::SearchWatch(const Arguments& arguments)
    : redraws_(arguments.text("--progress", "auto") == "auto" && is_terminal(stderr)),
      logs_(arguments.text("--progress") == "log") {
  control_.threads = static_cast<int>(arguments.integer("--threads").value_or(0));
  const std::optional<double> seconds = arguments.number("--time-limit");
  if (seconds && !deadline) deadline = began_ + std::chrono::duration<double>(*seconds);
  control_.stop = &stop_requested;
  control_.on_progress = [this](double share) {
    share_ = share;
    time_is_up = deadline && Clock::now() >= *deadline;
    show(false);
  };
  if (!stop_requested) std::signal(SIGINT, request_stop);
  if (logs_) control_.reports = &reports_;
  if (logs_) print_message("0.000 s: searching");
}

SearchWatch::~SearchWatch() {
  if (logs_) describe_best("done");
  if (!reports_.empty()) print_phases(reports_);
  if (!stop_requested) std::signal(SIGINT, SIG_DFL);
  if (redraws_ && (drawn_ != began_ || stop_requested)) std::fputs(kClearLine, stderr);
}

void SearchWatch::describe_best(std::string best) {
  const bool improved = best != best_;
  best_ = std::move(best);
  show(improved);
}

RunControl SearchWatch::control() const {
  RunControl control = control_;
  if (deadline)
    control.time_limit = std::max(0.0, std::chrono::duration<double>(*deadline - Clock::now()).count());
  return control;
}

void SearchWatch::show(bool improved) {
  const Clock::time_point now = Clock::now();
  const double seconds = std::chrono::duration<double>(now - began_).count();
  if (logs_ && improved) print_message(report::decimal(seconds, 3) + " s: " + best_);
  if (!redraws_ || now - drawn_ < kRedrawPeriod) return;
  drawn_ = now;
  const std::string line = "Searching " + report::decimal(100 * share_, 0) + "%, " +
                           report::decimal(seconds, 1) + " s" + (best_.empty() ? "" : ": " + best_) +
                           " (Ctrl-C stops)";
  std::fputs((kClearLine + line.substr(0, kLineWidth)).c_str(), stderr);
}

bool interrupted() {
  return stop_requested || time_is_up;
}

}  // namespace remat::cli
