#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

#include "cli/command.hpp"
#include "remat/control.hpp"

namespace remat::cli {

[[nodiscard]] bool is_terminal(std::FILE* stream);

/// Prints one line to standard error, with anything that could steer a terminal spelled out.
void print_message(std::string_view line);

/// --effort, --seed, --threads, --time-limit and --progress.
[[nodiscard]] Flags search_flags();
[[nodiscard]] SearchOptions search_options(const Arguments& arguments);

/// While it lives, Ctrl-C stops the search instead of the program, and a terminal shows a progress line.
/// Let it go before printing the result.
class SearchWatch {
 public:
  explicit SearchWatch(const Arguments& arguments);
  SearchWatch(const SearchWatch&) = delete;
  SearchWatch& operator=(const SearchWatch&) = delete;
  ~SearchWatch();

  /// Its time limit is what the searches before have left.
  [[nodiscard]] RunControl control() const;
  /// Puts a few words on the best result so far into the progress line.
  void describe_best(std::string best);

 private:
  using Clock = std::chrono::steady_clock;

  void show(bool improved);

  RunControl control_;
  std::vector<PhaseReport> reports_;
  /// Tells whether one line is redrawn, and whether each improvement gets a line of its own.
  bool redraws_ = false;
  bool logs_ = false;
  double share_ = 0;
  std::string best_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point drawn_ = began_;
};

/// Tells whether a search was cut short by Ctrl-C or the time limit.
[[nodiscard]] bool interrupted();

}  // namespace remat::cli
