#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/preamble.hpp"

namespace remat::text {
namespace {

/// Id, name and input count come before the inputs; run_mem, output_mem and time_cost after them.
constexpr std::size_t kLeadingFields = 3;
constexpr std::size_t kCostFields = 3;

bool starts_marks(std::string_view field) {
  if (is_digit(field.front())) return false;
  return field.find('=') != kNowhere || is_mark(leading_key(unquote(field)));
}

/// Says where the parts of an operator's line are.
class Layout {
 public:
  /// The line must have its leading fields.
  void find(Line& line, std::int64_t input_count) {
    join_units(line, kLeadingFields);
    const auto rest = std::span(line.fields).subspan(kLeadingFields);
    values = {rest.begin(), std::find_if(rest.begin(), rest.end(), starts_marks)};
    marks = values.size() == rest.size() ? "" : spanning(rest[values.size()], rest.back());
    inputs = values.first(values.size() - std::min(values.size(), kCostFields));
    if (!std::cmp_equal(inputs.size(), input_count) ||
        std::any_of(inputs.begin(), inputs.end(), is_bracketed))
      open_lists();
    fits = values.size() >= kCostFields && std::cmp_equal(inputs.size(), input_count);
  }

  /// The fields between the input count and the marks.
  std::span<const std::string_view> values;
  std::span<const std::string_view> inputs;
  std::string_view marks;
  bool fits = false;

 private:
  static bool is_bracketed(std::string_view field) {
    return field.front() == '[' || field.front() == '{' || field.front() == '(';
  }

  /// The inputs may share a cell, as in `1,2` or `[1, 2]`.
  void open_lists() {
    items_.clear();
    for (std::string_view field : inputs) {
      if (quoted_length(field) == field.size()) field = field.substr(1, field.size() - 2);
      for (const std::string_view item : split_list(field)) items_.push_back(item);
    }
    inputs = items_;
  }

  std::vector<std::string_view> items_;
};

bool fits(Line& line, Layout& layout) {
  if (line.fields.size() < kLeadingFields) return false;
  const Number count = parse_number(line.fields[2], Quantity::kCount);
  layout.find(line, count.value);
  return count.error.empty() && layout.fits;
}

bool fits(Line line) {
  Layout layout;
  return fits(line, layout);
}

/// Tabs divide a spreadsheet's cells, in which a name may have spaces, but also pad among spaces.
void settle_tabs(Line& line) {
  if (line.delimiter != '\t' || line.text.find(' ') == kNowhere) return;
  Line words;
  split_fields(line.text, ' ', words);
  if (!fits(words)) return;
  if (!fits(line)) {
    line = words;
  } else if (line.fields[1] != words.fields[1]) {
    fail(
        place_of(line.fields[1]),
        cite(line.fields[1]) + " may be a name, or a name and an input count; put the name in double quotes");
  }
}

class ChallengeReader {
 public:
  explicit ChallengeReader(Draft& draft) : draft_(draft), source_(draft.source()) {}

  void read(Line& line) {
    if (!source_.attempt([&] { read_id(line); })) return draft_.add_unreadable();
    op_.name = line.fields.size() < 2 ? "" : line.fields[1];
    if (op_.name.starts_with('"')) op_.name = unquote(op_.name);
    op_.inputs.clear();
    op_.once = false;
    op_.marks = {};
    // A broken line still defines its id, so that its readers are not reported too.
    if (!source_.attempt([&] { read_after_name(line); })) op_ = {.id = op_.id, .name = op_.name};
    draft_.add(op_, place_of(line.text));
  }

 private:
  void read_id(Line& line) {
    settle_tabs(line);
    if (!looks_numeric(line.fields[0]) && !resembles_challenge_operator(line)) {
      fail(place_of(line.text), "expected an operator, which starts with its id, found " + cite(line.text) +
                                    "; a comment starts with #");
    }
    op_.id = source_.number(line.fields[0], Quantity::kCount, "id");
  }

  void read_after_name(Line& line) {
    if (line.fields.size() > 1 && line.fields[1].starts_with('"') && quoted_length(line.fields[1]) == 0) {
      fail(place_of(line.fields[1]), "this quote is not closed on its line");
    }
    const std::int64_t input_count = read_input_count(line);
    layout_.find(line, input_count);
    if (!layout_.fits) fail_on_field_count(line, input_count);
    for (const std::string_view input : layout_.inputs)
      op_.inputs.push_back(source_.number(input, Quantity::kCount, "input id"));
    const auto costs = layout_.values.last(kCostFields);
    op_.run_mem = source_.number(costs[0], Quantity::kSize, "run_mem");
    op_.output_mem = source_.number(costs[1], Quantity::kSize, "output_mem");
    op_.time_cost = source_.times().read(costs[2], "time_cost", place_of(costs[2]));
    if (layout_.marks.empty()) return;
    read_marks(layout_.marks, line.delimiter, op_, source_, [&](std::string_view word, Place place) {
      return source_.number(word, Quantity::kCount, "input id", place);
    });
  }

  std::int64_t read_input_count(const Line& line) {
    const auto& fields = line.fields;
    if (fields.size() < kLeadingFields) {
      fail(place_after(line.text),
           "the line ends early; expected id, name, input count, the inputs, run_mem, output_mem and "
           "time_cost");
    }
    // With the name or the count left out, the fields that follow could still add up.
    if (has_gap(fields[0], fields[1], line.delimiter) || has_gap(fields[1], fields[2], line.delimiter)) {
      const Place place = place_of(fields[1]);
      if (line.delimiter != '\t' || looks_numeric(fields[1])) {
        fail(place, "the name or the input count is an empty cell");
      }
      if (!std::exchange(warned_of_tabs_, true))
        source_.warn(place, "repeated tabs were taken for padding, not for empty cells");
    }
    if (is_letter(fields[2].front())) {
      fail(place_of(fields[2]),
           "expected the input count, found " + cite(fields[2]) + "; a name with spaces needs double quotes");
    }
    return source_.number(fields[2], Quantity::kCount, "the input count");
  }

  [[noreturn]] void fail_on_field_count(const Line& line, std::int64_t input_count) {
    const auto values = layout_.values;
    const std::int64_t wanted = input_count + std::int64_t{kCostFields};
    Place place = place_after(line.text);
    std::string advice;
    if (std::cmp_greater(values.size(), wanted)) {
      const std::string_view extra = values[static_cast<std::size_t>(wanted)];
      place = place_of(extra);
      if (!looks_numeric(extra))
        advice = "; " + cite(extra) + " is not a mark such as once, and a comment starts with #";
    }
    const std::string inputs = std::to_string(input_count) + (input_count == 1 ? " input" : " inputs");
    fail(place, "an operator with " + inputs + " has " +
                    std::to_string(wanted + std::int64_t{kLeadingFields}) +
                    " fields (id, name, input count, " + (input_count == 0 ? "" : inputs + ", ") +
                    "run_mem, output_mem, time_cost), but this line has " +
                    std::to_string(kLeadingFields + values.size()) + advice);
  }

  Draft& draft_;
  Source& source_;
  /// Reused from line to line, to save allocations.
  Operator op_;
  Layout layout_;
  bool warned_of_tabs_ = false;
};

/// Refuses too many operators before any is stored.
void check_line_count(Source& source) {
  const std::size_t limit = source.limits().operators;
  constexpr std::size_t kShortestLine = 2 * (kLeadingFields + kCostFields);
  if (source.text().size() / kShortestLine < limit) return;
  std::size_t count = 0;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view line = take_line(rest);
    // One such line may be the header.
    if (line.size() + 1 >= kShortestLine && is_digit(line.front()) && count++ > limit) {
      source.check_limit(count, limit, "operators", place_of(line));
    }
  }
}

void read_challenge(Draft& draft, std::string_view /*body*/) {
  check_line_count(draft.source());
  ChallengeReader reader(draft);
  read_lines(draft, {resembles_challenge_operator, [&](Line& line) { reader.read(line); }});
}

/// A whole operator: an id, a name, as many inputs as it says, and three numbers.
bool has_operator(const Opening& opening) {
  Line words;
  split_fields(opening.line.text, ' ', words);
  const auto is_operator = [](Line line) {
    Layout layout;
    return fits(line, layout) && std::ranges::all_of(layout.values.last(kCostFields), looks_numeric);
  };
  return looks_numeric(opening.line.fields[0]) && (is_operator(opening.line) || is_operator(words));
}

/// Recognises a text that is still being typed: an operator with fields missing, or `out 350` above at most
/// `0 a`.
bool is_half_typed(const Opening& opening) {
  const auto& [first, body, text, lines_above] = opening;
  if (first.text.find("->") != kNowhere || first.text.ends_with('}')) return false;
  if (first.fields.size() != 2)
    return first.fields.size() > kLeadingFields && resembles_challenge_operator(first);
  if (looks_numeric(first.fields[0]) || !parse_number(first.fields[1], Quantity::kBudget).error.empty())
    return false;
  std::string_view rest = body;
  Line second;
  for (take_line(rest); !rest.empty() && second.fields.empty();) split_line(take_line(rest), second);
  return second.fields.empty() ||
         (looks_numeric(second.fields[0]) && std::ranges::count(second.fields, first.fields[1]) == 0);
}

}  // namespace

bool resembles_challenge_operator(const Line& line) {
  Line words;
  split_fields(line.text, ' ', words);
  const auto& fields = words.fields.size() > line.fields.size() ? words.fields : line.fields;
  const auto numbers = std::count_if(fields.begin(), fields.end(), looks_numeric);
  const bool likely = looks_numeric(fields[0]) ? numbers >= 2 && fields.size() >= 3 : numbers >= 4;
  return likely && (fits(line) || fits(words) || !resembles_header(line));
}

TextFormat challenge_format() {
  return {.id = InputFormat::kChallenge,
          .has_sign = has_operator,
          .may_start = is_half_typed,
          .read = read_challenge,
          .reads_preamble = true};
}

}  // namespace remat::text
