#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/read/source.hpp"

namespace remat::text {

/// In place of a size or a time that a file does not give.
inline constexpr std::int64_t kUnset = -1;

inline bool lacks_sizes(const Operator& op) {
  return (op.results.empty() ? op.output_mem : op.results[0]) == kUnset;
}

/// Makes every result one slot, and leaves no other memory.
void count_slots(Operator& op);
void count_slots(GraphTraits& traits);

/// Decides what the figures that a file leaves out mean; see "Missing figures" in docs/formats.md.
class MissingFigures {
 public:
  MissingFigures(Source& source, const ReadOptions& options, Origin& origin)
      : source_(source), options_(options), origin_(origin) {}

  /// Notes an attribute that gives a cost, for the user to choose from.
  void note_key(std::string_view key);
  /// Notes an attribute that was not used, in case it holds a number that was meant as a cost.
  void offer(std::string_view key, std::string_view value, Place place);

  /// If the operator lacks a figure or counts slots, returns a changed copy that lasts until the next call.
  [[nodiscard]] const Operator* complete(const Operator& op, Place place);
  /// After the last operator: reports what is missing, and sets the unit of memory.
  void settle(GraphTraits& traits);
  /// Warns if a graph that was read counts slots or runs unasked.
  void warn_of_counting();

 private:
  struct Mention {
    std::string word;
    Place place = nullptr;
  };
  /// Records the operators that lack one kind of figure.
  struct Gap {
    std::size_t count = 0;
    Mention first;
    std::int64_t stand_in = 1;
  };

  void settle_sizes(GraphTraits& traits);
  void settle_times();
  void check_spelling();
  void check_named(const std::optional<std::string>& key, std::string_view flag, const Gap& gap) const;
  /// Such as `'c' and 2 more operators have no size`.
  [[nodiscard]] static std::string lacking(const Gap& gap, std::string_view what);
  [[nodiscard]] std::string unused_keys() const;
  /// Tells whether the user has said what stands for missing sizes.
  [[nodiscard]] bool allows_gaps() const {
    return options_.default_size || options_.unit_sizes || options_.lenient;
  }

  Source& source_;
  const ReadOptions& options_;
  Origin& origin_;
  Operator completed_;
  std::size_t operators_ = 0;
  bool has_scratch_ = false;
  bool falls_back_on_slots_ = false;
  Gap sizes_;
  Gap times_;
  /// These are the numeric attributes that were not used, each where it is first.
  std::vector<Mention> unused_;
};

}  // namespace remat::text
