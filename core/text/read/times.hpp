#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "remat/graph.hpp"

namespace remat::text {

class Source;

/// Times are whole numbers of 10^-decimals units, so that 0.25 is kept exactly. A graph's decimals are known
/// only once all its times have been seen: a text with fractions is read twice.
class TimeReader {
 public:
  struct Scale {
    std::int32_t decimals = 0;
    /// '.' or ',' if the text is known to mark decimals so; it decides what `1.024` means.
    char mark = '\0';
  };

  explicit TimeReader(Source& source) : source_(source) {}

  void set_scale(Scale scale) { scale_ = scale; }
  [[nodiscard]] std::int32_t decimals() const { return scale_.decimals; }

  /// Returns the value of `text`, rounded to the scale, or fails with a message that calls it `what`.
  Time read(std::string_view text, std::string_view what, const char* place);
  /// Does the same, but fails rather than round.
  Time read_exactly(std::string_view text, std::string_view what, const char* place);

  /// After a reading whose times came to `total` at this scale: the scale for another, if this one would not
  /// do.
  [[nodiscard]] std::optional<Scale> better_scale(double total) const;
  /// Warns of what was rounded or assumed.
  void report();

 private:
  Source& source_;
  Scale scale_;
  Scale needed_;
  bool two_ways_ = false;
  /// These are the first time that was rounded, and the first that may have meant thousands.
  const char* rounded_ = nullptr;
  const char* doubtful_ = nullptr;
};

}  // namespace remat::text
