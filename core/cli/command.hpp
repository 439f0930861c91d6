#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace remat::cli {

enum class Exit : std::uint8_t { kDone = 0, kInvalidPlan = 1, kBadInput = 2, kNoPlan = 3 };

/// Ends the command with its message and Exit::kBadInput, as any other exception does.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Ends the command with Exit::kBadInput once the diagnostics have been printed.
class AlreadyReported : public std::exception {};

/// Likewise with Exit::kInvalidPlan.
class InvalidPlan : public std::exception {};

/// These are the numbers that a flag takes.
struct Numbers {
  double least = 0;
  double most = 0;
  bool whole = true;
  /// May follow the number, as in `2%`.
  std::string unit;
  /// May stand in its place, as `unlimited` does.
  std::string word;
};

struct Flag {
  /// `--name`, or capitals for an argument given by position, which is then required.
  std::string name;
  /// The help calls the value this. A switch has none, and `a|b|c` allows those words only.
  std::string value;
  std::string help;
  bool repeatable = false;
  /// The flag may also be spelt this way, such as `-o`.
  std::string alias;
  std::optional<Numbers> numbers;
  bool required = false;
  /// This earlier flag may not be given with it.
  std::string excludes;
};

inline Flag number_flag(std::string name, std::string value, std::string help, Numbers numbers) {
  return {.name = std::move(name),
          .value = std::move(value),
          .help = std::move(help),
          .numbers = std::move(numbers)};
}

using Flags = std::vector<Flag>;

inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Holds what was typed, by Flag::name. A flag that the command does not have counts as not given.
class Arguments {
 public:
  /// Holds what was typed for one flag, once it has been checked.
  struct Given {
    std::vector<std::string> values;
    /// This is the last value, if the flag takes numbers and that is one.
    std::optional<double> number;
    /// These are the flag's `a|b|c`, even if it was not given.
    std::vector<std::string> choices;
  };

  void set(const std::string& flag, Given given) { given_[flag] = std::move(given); }

  /// Tells whether `word` is one of the flag's `a|b|c`.
  [[nodiscard]] bool offers(const std::string& flag, const std::string& word) const;
  [[nodiscard]] bool has(const std::string& flag) const { return !find(flag).values.empty(); }
  /// Returns the last value that the flag was given.
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  [[nodiscard]] std::string text(const std::string& flag, const std::string& fallback) const;
  [[nodiscard]] std::vector<std::string> all(const std::string& flag) const { return find(flag).values; }
  [[nodiscard]] std::optional<double> number(const std::string& flag) const { return find(flag).number; }
  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& flag) const;

 private:
  [[nodiscard]] const Given& find(const std::string& flag) const;

  std::map<std::string, Given> given_;
};

struct Command {
  std::string name;
  std::string summary;
  Flags flags;
  Exit (*run)(const Arguments&) = nullptr;
  /// Printed below the flags in the command's help.
  std::string notes;
};

/// Returns the commands that commands.inc lists.
std::vector<Command> all_commands();

/// Reads the command line and runs the command that it names, or prints the help asked for.
Exit dispatch(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace remat::cli
