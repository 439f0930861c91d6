#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "text/plan/plan_forms.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"
#include "text/read/typography.hpp"
#include "text/report/escape.hpp"

namespace remat::text {
namespace {

constexpr std::string_view kIdOpening = "(id";
/// Every report of our own has this line, after its order.
constexpr std::string_view kReportSign = "\nRule:     ";

/// The lines between `Order:` and the next blank line, if the text has them.
std::optional<std::string_view> find_report_order(std::string_view text) {
  const auto next_line = [&] {
    const std::string_view line = take_line(text);
    if (text.starts_with('\n') && *place_after(line) == '\r') text.remove_prefix(1);
    return trim(line);
  };
  while (!text.empty() && next_line() != "Order:") {
  }
  std::optional<std::string_view> order;
  for (std::string_view line; !text.empty() && (!(line = next_line()).empty() || !order);) {
    if (!line.empty()) order = spanning(order.value_or(line), line);
  }
  return order;
}

class OrderReader {
 public:
  explicit OrderReader(PlanDraft& draft) : draft_(draft), source_(draft.source()) {}

  void read(std::optional<std::string_view> report_order) {
    in_report_ = report_order.has_value();
    for (std::string_view rest = report_order.value_or(source_.text());
         !rest.empty() && !source_.stopped();) {
      const std::string_view line = trim(take_line(rest));
      source_.attempt([&] { read_line(line); });
    }
  }

 private:
  void read_line(std::string_view line) {
    refuse_if_shortened(line, draft_);
    start_ = take_number("start=", line);
    if (const auto lane = take_number("lane=", line)) draft_.use_lanes(*lane + 1);
    if (start_) take_lane_number(line);
    // The name before `(id 7)` may hold any character, so it is matched whole against the graph's.
    std::size_t done = 0;
    for (std::size_t at = line.find(kIdOpening); at != kNowhere; at = line.find(kIdOpening, at + 1)) {
      std::string_view onward = line.substr(at + kIdOpening.size());
      onward.remove_prefix(std::min(onward.find_first_not_of(" =:"), onward.size()));
      const std::string_view digits = onward.substr(0, onward.find_first_not_of("0123456789"));
      const std::optional<OpIndex> op = find_written_id(draft_.problem().graph, digits);
      if (!op || !onward.substr(digits.size()).starts_with(')')) continue;
      const std::optional<std::string_view> before = before_name(line.substr(done, at - done), *op);
      if (!before) continue;
      if (!read_words(*before)) return;
      draft_.add_run(*op, start_, place_of(digits));
      done = spanning(line, digits).size() + 1;
    }
    read_words(line.substr(done));
  }

  std::optional<std::int64_t> take_number(std::string_view key, std::string_view& line) {
    if (!line.starts_with(key) || line.find(' ') == kNowhere) return std::nullopt;
    const std::string_view value = line.substr(key.size(), line.find(' ') - key.size());
    line = trim(line.substr(key.size() + value.size()));
    if (key == "start=") return source_.times().read_exactly(value, "start", place_of(value));
    return source_.number(value, Quantity::kCount, "lane");
  }

  /// Takes a report's `(lane 1)`, which counts from 1 where `lane=` counts from 0.
  void take_lane_number(std::string_view& line) {
    constexpr std::string_view kOpening = "(lane ";
    const std::size_t end = line.find(") ");
    if (!line.starts_with(kOpening) || end == kNowhere) return;
    const std::string_view number = line.substr(kOpening.size(), end - kOpening.size());
    draft_.use_lanes(source_.number(number, Quantity::kCount, "lane"));
    line = trim(line.substr(end + 1));
  }

  /// Returns what is left of `text` if it ends with the operator's name as a report prints it.
  [[nodiscard]] std::optional<std::string_view> before_name(std::string_view text, OpIndex op) const {
    const std::string printed = report::printable(draft_.problem().graph.name(op));
    std::string plain = printed;
    simplify_typography(plain);
    // The name's own primes cannot be told from the marks after it, so both go.
    text = trim(without_primes(trim(text)));
    const std::string quoted = report::quoted_name(draft_.problem().graph.name(op));
    for (const std::string_view spelling : std::array<std::string_view, 3>{quoted, plain, printed}) {
      const std::string_view name = trim(without_primes(trim(spelling)));
      if (!text.ends_with(name)) continue;
      const std::string_view rest = text.substr(0, text.size() - name.size());
      if (rest.empty() || is_one_of(rest.back(), " ,{[")) return rest;
    }
    return std::nullopt;
  }

  /// Returns false if a comment ends the line.
  bool read_words(std::string_view text) {
    while (!text.empty() && !source_.stopped()) {
      if (text.front() == '#' || (text.starts_with("//") && !in_report_)) return false;
      if (text.starts_with("(id ") || text.starts_with("(id="))
        fail(place_of(text), "the graph has no operator with this id and the name before it");
      std::size_t length = quoted_length(text);
      while (length < text.size() && !is_space(text[length]) && !is_one_of(text[length], ",;")) ++length;
      if (length > 0) source_.attempt([&] { read_word(text.substr(0, length)); });
      text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return true;
  }

  /// Brackets and arrows divide a word only if it is not a name as it stands.
  void read_word(std::string_view word) {
    if (draft_.knows(word)) return add(in_report_ ? without_primes(word) : word);
    // A note on the run before it.
    if (const std::size_t note = lower(word).find("(recomput"); note != kNowhere) word = word.substr(0, note);
    const auto divider_length = [](std::string_view text) -> std::size_t {
      if (text.starts_with("->") || text.starts_with("=>")) return 2;
      return is_one_of(text.front(), "{}[]()`|") ? 1 : 0;
    };
    while (!word.empty()) {
      std::size_t length = quoted_length(word);
      while (length < word.size() && divider_length(word.substr(length)) == 0) ++length;
      if (length > 0) add(word.substr(0, length));
      word.remove_prefix(length > 0 ? length : divider_length(word));
    }
  }

  void add(std::string_view word) {
    draft_.add_run(draft_.resolve(word, place_of(word)), start_, place_of(word));
  }

  PlanDraft& draft_;
  Source& source_;
  bool in_report_ = false;
  /// This belongs to the run on the line being read.
  std::optional<Time> start_;
};

}  // namespace

void read_order(PlanDraft& draft) {
  std::optional<std::string_view> order = find_report_order(draft.source().text());
  if (order && draft.source().text().find(kReportSign) != kNowhere) return OrderReader(draft).read(order);
  // Another solver may print the same heading, over a list of its own kind.
  if (!order && read_plan_table(draft)) return;
  if (read_plan_items(draft, order.value_or(draft.source().text()))) return;
  if (order && !order->starts_with("start=") && is_rule(order->substr(0, 3))) order.reset();
  if (!order) blank_surroundings(draft);
  if (!order && starts_operations(draft)) return read_operations(draft);
  OrderReader(draft).read(order);
}

}  // namespace remat::text
