#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "text/plan/plan_forms.hpp"
#include "text/read/cells.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"
#include "text/report/escape.hpp"

namespace remat::text {
namespace {

using Cells = std::vector<std::string_view>;

/// Says where the columns are, or kNowhere.
struct TableHeader {
  std::string_view text;
  char delimiter = ' ';
  std::size_t width = 0;
  std::size_t id = kNowhere;
  std::size_t name = kNowhere;
  std::size_t start = kNowhere;
  std::size_t lane = kNowhere;
  std::size_t step = kNowhere;
};

std::optional<TableHeader> as_header(std::string_view line, PlanDraft& draft) {
  TableHeader header{.text = trim(line), .delimiter = delimiter_of(line)};
  Cells cells;
  take_cells(line, header.delimiter, cells);
  header.width = cells.size();
  std::size_t operators = 0;
  for (std::size_t column = cells.size(); column-- > 0;) {
    std::string word = lower(cell_text(cells[column]));
    if (looks_numeric(word) || word.find_first_of("=:") != kNowhere) return std::nullopt;
    operators += !word.empty() && draft.knows(word) ? 1 : 0;
    std::erase_if(word, [](char c) { return is_one_of(c, " _-"); });
    if (word == "id" || word == "opid" || word == "nodeid" || word == "operatorid") header.id = column;
    if (word == "name" || word == "op" || word == "node" || word == "operator" || word == "operation" ||
        word == "opname" || word == "nodename") {
      header.name = column;
    }
    if (word == "start") header.start = column;
    if (word == "lane") header.lane = column;
    if (word == "step" || word == "#" || word == "index") header.step = column;
  }
  const bool names_a_column = header.id != kNowhere || header.name != kNowhere;
  // Between spaces, one such word may be part of a sentence.
  const bool sure = header.delimiter != ' ' || header.width == 1 || header.step != kNowhere ||
                    (header.id != kNowhere && header.name != kNowhere);
  const bool is_our_own = header.text.starts_with("step,id,name,repeat,");
  return is_our_own || (names_a_column && sure && 2 * operators < header.width) ? std::optional(header)
                                                                                : std::nullopt;
}

class TableReader {
 public:
  TableReader(PlanDraft& draft, const TableHeader& header)
      : draft_(draft), source_(draft.source()), header_(header) {}

  void read(std::string_view rest) {
    while (!rest.empty() && !source_.stopped()) {
      std::string_view ahead = rest;
      const std::string_view line = trim(take_line(ahead));
      take_cells(rest, header_.delimiter, cells_);
      if (cells_.empty() || is_rule(line) || line.starts_with("# ") || line == header_.text) continue;
      source_.attempt([&] { read_row(line); });
    }
    // On one lane, the order says it all, and another solver's clock may differ from the replay's.
    const bool timed = lanes_.size() > 1 && header_.start != kNowhere;
    if (timed) draft_.use_lanes(std::ssize(lanes_));
    for (const auto& [op, start, place] : rows_) {
      if (source_.stopped()) break;
      draft_.add_run(op,
                     timed ? std::optional(source_.times().read_exactly(cell_text(start), "start", place))
                           : std::nullopt,
                     place);
    }
  }

 private:
  struct Row {
    OpIndex op;
    std::string_view start;
    Place place;
  };

  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  [[nodiscard]] bool is_total(std::string_view line) const {
    const auto first = std::ranges::find_if(cells_, [](std::string_view cell) { return !cell.empty(); });
    const std::string word = lower(cell_text(*first));
    if (looks_numeric(word) || draft_.knows(word)) return false;
    return word.starts_with("total") || word == "sum" || line.find(": ") != kNowhere;
  }

  void read_row(std::string_view line) {
    refuse_if_shortened(line, draft_);
    if (is_total(line)) return warn_of_surroundings(source_, line);
    source_.check_limit(rows_.size() + 1, source_.limits().runs, "runs", place_of(line));
    const OpIndex op = find_by_id_or_name(draft_, cell_text(cell(header_.id)), cell_text(cell(header_.name)),
                                          place_of(line));
    if (!cell(header_.lane).empty()) lanes_.insert(cell_text(cell(header_.lane)));
    rows_.push_back({op, cell(header_.start), place_of(line)});
  }

  PlanDraft& draft_;
  Source& source_;
  const TableHeader& header_;
  Cells cells_;
  std::vector<Row> rows_;
  std::set<std::string> lanes_;
};

}  // namespace

OpIndex find_by_id_or_name(PlanDraft& draft, std::string_view id, std::string_view name, Place place) {
  if (id.empty() && name.empty()) fail(place, "this step names no operator");
  if (id.empty())
    return draft.resolve(draft.find_name(name) == NameIndex::kMissing ? std::string(name) : enquote(name),
                         place);
  const Graph& graph = draft.problem().graph;
  const Number number = parse_number(without_primes(id), Quantity::kCount);
  if (!number.error.empty()) return draft.resolve(id, place);
  const std::optional<OpIndex> op = graph.find_id(number.value);
  if (!op) fail(place, "no operator has the id " + std::to_string(number.value));
  // A name that the graph does not know may only be spelt otherwise, as a spreadsheet's are.
  const std::string_view stem = without_primes(name);
  const OpIndex named = stem.empty() ? NameIndex::kMissing : draft.find_name(stem);
  if (named != NameIndex::kMissing && named != *op &&
      !same_ignoring_case(without_primes(graph.name(*op)), stem) &&
      cell_text(report::csv_field(graph.name(*op))) != name) {
    fail(place, "the operator with the id " + std::to_string(number.value) + " is called " +
                    cite(graph.name(*op)) + ", not " + cite(name) + "; is this plan for another graph?");
  }
  return *op;
}

bool read_plan_table(PlanDraft& draft) {
  constexpr int kMaxLinesAbove = 20;
  std::string_view rest = draft.source().text();
  std::string_view title;
  for (int count = 0; !rest.empty() && count < kMaxLinesAbove;) {
    const std::string_view line = take_line(rest);
    if (trim(line).empty() || is_rule(line) || lower(line.substr(0, 4)) == "sep=") continue;
    if (const std::optional<TableHeader> header = as_header(line, draft);
        header && !trim(line).starts_with("# ")) {
      if (!title.empty()) warn_of_surroundings(draft.source(), title);
      TableReader(draft, *header).read(rest);
      return true;
    }
    if (draft.knows(trim(line).substr(0, trim(line).find_first_of(" \t,;")))) break;
    if (count++ == 0) title = trim(line);
  }
  return false;
}

}  // namespace remat::text
