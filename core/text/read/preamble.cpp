#include "text/read/preamble.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"

namespace remat::text {
namespace {

/// Text with more lines than this above its first operator is something other than a graph.
constexpr std::size_t kMaxPreambleLines = 100;

/// Says how surely a line is the header. A title such as "Example 1" has a header's shape too, so the lines
/// are weighed once the operators' names are known.
enum class Evidence : std::uint8_t { kNone, kUnknownOutput, kBudgetAlone, kKnownOutput };

struct Header {
  Evidence evidence = Evidence::kNone;
  std::string_view output;
  std::string_view budget;
  std::string_view settings;
  char delimiter = ' ';
};

bool is_setting_line(const Line& line) {
  const std::string_view text = line.text.substr(line.text.starts_with('"') && line.delimiter != ' ' ? 1 : 0);
  return text.find_first_of("=:") != kNowhere && is_setting(leading_key(text));
}

bool is_budget(std::string_view text) {
  return parse_number(text, Quantity::kBudget).error.empty();
}

/// Cuts a line into its parts, taking the budget to start at field `first`.
Header cut_header(const Line& line, std::size_t first) {
  const auto& fields = line.fields;
  Header header{.output = first == 0 ? std::string_view() : fields[0], .delimiter = line.delimiter};
  std::size_t end = 1;
  while (end < fields.size() && fields[end].find('=') == kNowhere && !is_setting(leading_key(fields[end])))
    ++end;
  if (first < end) header.budget = spanning(fields[first], fields[end - 1]);
  if (end < fields.size()) header.settings = spanning(fields[end], fields.back());
  if (header.output.ends_with(':')) header.output.remove_suffix(1);
  return header;
}

bool names_operator(const Graph& graph, std::string_view field) {
  const std::string name = unquote(field);
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (same_ignoring_case(graph.name(op), name)) return true;
  }
  return false;
}

Header weigh(const Line& line, const Graph& graph) {
  // The delimiters after the first are for a name with spaces in a spreadsheet's cell.
  for (const char delimiter : {line.delimiter, '\t', ',', ';'}) {
    Line cells;
    split_fields(line.text, delimiter, cells);
    if (cells.fields.empty()) continue;
    Header header = cut_header(cells, 1);
    header.evidence = Evidence::kKnownOutput;
    if (is_budget(header.budget) && names_operator(graph, header.output)) return header;
  }
  Header header = cut_header(line, 0);
  if (!is_budget(header.budget)) header = cut_header(line, 1);
  if (!is_budget(header.budget)) return {};
  if (key_of(header.output) == Key::kBudget) header.output = {};
  header.evidence = header.output.empty() ? Evidence::kBudgetAlone : Evidence::kUnknownOutput;
  return header;
}

void apply(const Header& header, Draft& draft) {
  if (!header.output.empty()) draft.set(Key::kOutput, unquote(header.output), place_of(header.output));
  if (!header.budget.empty()) draft.set(Key::kBudget, header.budget, place_of(header.budget));
  if (!header.settings.empty()) draft.read_settings(header.settings, header.delimiter);
}

Key heading_key(std::string_view field) {
  const std::string heading = lower(unquote(field));
  if (heading.find("time") != kNowhere) return Key::kTimeCost;
  if (heading.starts_with("run")) return Key::kRunMem;
  if (heading.starts_with("out")) return Key::kOutputMem;
  const Key key = key_of(heading);
  return key == Key::kId || key == Key::kName ? key : Key::kUnknown;
}

/// Returns whether the line is a row of column headings, and fails if they are in an order that would be
/// misread.
bool check_headings(const Line& line) {
  constexpr std::size_t kLeastKnown = 4;
  std::vector<Key> keys;
  for (const std::string_view field : line.fields) {
    if (const Key key = heading_key(field); key != Key::kUnknown) keys.push_back(key);
  }
  if (keys.size() < kLeastKnown) return false;
  if (!std::is_sorted(keys.begin(), keys.end())) {
    fail(place_of(line.text),
         "the columns must come in the order id, name, input count, inputs, run_mem, output_mem, time_cost");
  }
  return true;
}

/// A line that is not the header may still be a setting with no sign, or a header gone wrong.
void read_other(const Line& line, const Graph& graph, bool has_header, Draft& draft) {
  const auto& fields = line.fields;
  const Key key = key_of(unquote(fields[0]));
  if (fields.size() == 2 && is_setting(key) && key <= Key::kRequire &&
      (key != Key::kOutput || names_operator(graph, fields[1]))) {
    draft.set(key, unquote(fields[1]), place_of(fields[1]));
    return;
  }
  const Header header = cut_header(line, 1);
  const bool meant_as_header = header.budget.empty()
                                   ? !draft.has(Key::kOutput)
                                   : !has_header && (fields.size() == 2 || looks_numeric(header.budget));
  if (meant_as_header && names_operator(graph, header.output)) {
    apply(header, draft);
  } else if (!has_header && fields.size() <= 2 && looks_numeric(fields[0]) && !draft.has(Key::kBudget)) {
    draft.set(Key::kBudget, line.text, place_of(line.text));
  } else {
    draft.source().warn(place_of(line.text), cite(line.text) + " was taken for a title and ignored");
  }
}

void read_preamble(const std::vector<Line>& lines, const Graph& graph, Draft& draft) {
  std::vector<Header> headers;
  // Beside a budget given as a setting, only a known output makes a header.
  Evidence best = draft.has(Key::kBudget) ? Evidence::kKnownOutput : Evidence::kUnknownOutput;
  for (const Line& line : lines) best = std::max(best, headers.emplace_back(weigh(line, graph)).evidence);
  bool has_header = false;
  for (const Header& header : headers) {
    if (header.evidence != best) continue;
    has_header = true;
    draft.source().attempt([&] { apply(header, draft); });
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (headers[i].evidence != best)
      draft.source().attempt([&] { read_other(lines[i], graph, has_header, draft); });
  }
}

}  // namespace

bool resembles_header(const Line& line) {
  return is_setting_line(line) || is_budget(cut_header(line, 0).budget) ||
         is_budget(cut_header(line, 1).budget);
}

void read_lines(Draft& draft, const LineFormat& format) {
  Source& source = draft.source();
  std::vector<Line> preamble;
  bool in_body = false;
  for_each_line(source, [&](Line& line) {
    if (!is_digit(line.text.front()) && is_setting_line(line)) {
      draft.read_settings(line.text, line.delimiter);
    } else if (in_body || format.resembles_operator(line)) {
      in_body = true;
      format.read_operator(line);
    } else if (preamble.size() <= kMaxPreambleLines && !check_headings(line)) {
      preamble.push_back(line);
    }
  });
  if (!in_body || preamble.size() > kMaxPreambleLines) {
    const auto stray = std::find_if_not(preamble.begin(), preamble.end(), resembles_header);
    fail(stray == preamble.end() ? place_of(trim(source.text())) : place_of(stray->text),
         std::string(kNoGraph));
  }
  if (format.finish) format.finish();
  if (const Graph* graph = draft.build()) read_preamble(preamble, *graph, draft);
}

}  // namespace remat::text
