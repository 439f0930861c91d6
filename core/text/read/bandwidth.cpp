#include "remat/partition.hpp"
#include "remat/read.hpp"
#include "text/read/characters.hpp"
#include "text/read/numbers.hpp"
#include "text/report/partition.hpp"

namespace remat {
namespace text {
namespace {

/// Bytes a second. No link or memory comes near it, so a bare number that does was meant for a second.
constexpr double kUnheardOf = 1e15;

/// Removes the "/s", " per ms" or "ps" at the end, and gives that unit of time.
std::optional<TimeUnit> take_period(std::string_view& text) {
  const std::string folded = lower(text);
  for (const std::string_view mark : {"/", " per "}) {
    const std::size_t at = folded.rfind(mark);
    if (at == kNowhere) continue;
    const std::string_view word = trim(std::string_view(folded).substr(at + mark.size()));
    text = trim(text.substr(0, at));
    if (word == "sec" || word == "second") return TimeUnit::kSecond;
    return word == "µs" || word == "μs" ? TimeUnit::kMicrosecond
                                        : parse_time_unit(word).value_or(TimeUnit::kNone);
  }
  if (!folded.ends_with("bps")) return std::nullopt;
  text.remove_suffix(2);
  return TimeUnit::kSecond;
}

class BandwidthReader {
 public:
  BandwidthReader(std::string_view text, const Graph& graph) : text_(text), graph_(graph) {}

  Bandwidth read() && {
    std::string_view amount = trim(text_);
    const std::optional<TimeUnit> period = take_period(amount);
    const std::size_t unit_at = amount.find_last_of("0123456789.") + 1;
    const std::string_view unit = trim(amount.substr(unit_at));
    const double number = parse_real(amount.substr(0, unit_at)).value_or(0);
    const std::optional<double> size = size_of(unit);
    const TimeUnit own = graph_.time_scale().unit;
    if (number <= 0 || !size || period == TimeUnit::kNone)
      return refuse("must be a number above 0" + examples());
    if (graph_.counts_slots() && !unit.empty() && !lower(unit).starts_with("slot"))
      return refuse("is in bytes, but the graph has no sizes and counts slots");
    if (unit.size() > 1 && unit.ends_with('b') && unit == lower(unit) && !unit.ends_with("ib"))
      return refuse("may mean bytes or bits; write a unit such as GB or Gbit");
    if (period && own == TimeUnit::kNone)
      return refuse("needs a graph with a time unit; give what is sent in one unit of its time");
    if (!period && own != TimeUnit::kNone && !unit.empty()) return refuse("needs a time" + examples());

    const double per_period = number * *size;
    const double value = period ? per_period * in_a_second(*period) / in_a_second(own) : per_period;
    if (value < kLeastBandwidth || value > kMostBandwidth)
      return refuse("must come to between 1e-18 and 1e18 in a unit of the graph's time");
    Bandwidth result{.value = value, .meaning = report::bandwidth_text(value, graph_)};
    if (!period && own != TimeUnit::kNone && !graph_.counts_slots() &&
        value * in_a_second(own) >= kUnheardOf) {
      result.diagnostics.push_back({.severity = Diagnostic::Severity::kWarning,
                                    .message = subject() + "is " + result.meaning +
                                               "; for that many a second, write " +
                                               printable(amount, kLongestNumber) + " B/s"});
    }
    return result;
  }

 private:
  static constexpr std::size_t kLongestNumber = 40;

  static double in_a_second(TimeUnit unit) { return report::units_in_a_second(unit); }

  /// In bytes or slots. A small b is a bit, as in Gb/s.
  [[nodiscard]] std::optional<double> size_of(std::string_view unit) const {
    std::string word = lower(unit);
    if (word.empty() || (graph_.counts_slots() && (word == "slot" || word == "slots"))) return 1;
    if (word.ends_with("bits")) word.pop_back();
    const bool spells_bits = word.ends_with("bit");
    if (spells_bits) word.resize(word.size() - 2);
    if (!is_size_unit(word)) return std::nullopt;
    const bool in_bits = spells_bits || (unit.ends_with('b') && !word.ends_with("ib"));
    return static_cast<double>(parse_number("1" + word, Quantity::kSize).value) / (in_bits ? 8 : 1);
  }

  [[nodiscard]] std::string examples() const {
    if (graph_.time_scale().unit == TimeUnit::kNone) return ", such as 0.5 or 2e9";
    return graph_.counts_slots() ? ", as in 2 slots/ms" : ", as in 25 GB/s or 100 Gbit/s";
  }
  [[nodiscard]] std::string subject() const { return "the bandwidth " + cite(text_) + " "; }
  [[nodiscard]] Bandwidth refuse(const std::string& why) const {
    return {.diagnostics = {{.message = subject() + why}}};
  }

  std::string_view text_;
  const Graph& graph_;
};

}  // namespace
}  // namespace text

Bandwidth read_bandwidth(std::string_view text, const Graph& graph) {
  return text::BandwidthReader(text, graph).read();
}

}  // namespace remat
