// Reads one edge to a line: `a b`, `a,b,100`, `a -> b -> c`, or a table with the headings source and target.
#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "text/read/cells.hpp"
#include "text/read/characters.hpp"
#include "text/read/foreign/node_table.hpp"
#include "text/read/formats.hpp"

namespace remat::text {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::array<std::array<std::string_view, 2>, 10> kHeadings{{{"source", "target"},
                                                                     {"source", "destination"},
                                                                     {"src", "dst"},
                                                                     {"src", "dest"},
                                                                     {"from", "to"},
                                                                     {"parent", "child"},
                                                                     {"tail", "head"},
                                                                     {"producer", "consumer"},
                                                                     {"predecessor", "successor"},
                                                                     {"node1", "node2"}}};

/// Stands for the delimiter of a line with arrows.
constexpr char kArrow = '>';

constexpr int kMaxTitleLines = 3;

std::size_t find_unquoted(std::string_view row, std::string_view sign) {
  bool in_quotes = false;
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (row[at] == '"') in_quotes = !in_quotes;
    if (!in_quotes && row[at] == sign.front() && row.substr(at).starts_with(sign)) return at;
  }
  return kNowhere;
}

bool is_setting_line(std::string_view line) {
  return line.find_first_of("=:") != kNowhere && find_unquoted(line, "->") == kNowhere &&
         is_setting(leading_key(line));
}

/// Returns the next line that holds something, without its comment; empty at the end.
std::string_view take_row(std::string_view& text) {
  Line line;
  while (!text.empty()) {
    const std::string_view whole = take_line(text);
    split_line(whole, line);
    if (line.fields.empty() || line.text.starts_with('%')) continue;
    // An empty first cell keeps its delimiter.
    const bool starts_empty = whole.starts_with(',') || whole.starts_with(';') || whole.starts_with("\"\"");
    return starts_empty ? spanning(whole, line.text) : line.text;
  }
  return {};
}

char delimiter_in(std::string_view row) {
  return find_unquoted(row, "->") != kNowhere ? kArrow : delimiter_of(row.substr(0, find_unquoted(row, "{")));
}

/// NetworkX ends a row with a dictionary of attributes, which is one cell.
Cells cells_of(std::string_view row, char delimiter) {
  Cells cells;
  if (delimiter == kArrow) {
    for (std::size_t arrow = 0; (arrow = find_unquoted(row, "->")) != kNowhere; row.remove_prefix(arrow + 2))
      cells.push_back(trim(row.substr(0, arrow - (arrow > 0 && row[arrow - 1] == '-' ? 1 : 0))));
    cells.push_back(trim(row));
    return cells;
  }
  const std::size_t brace = row.ends_with('}') ? find_unquoted(row, "{") : kNowhere;
  std::string_view plain = row.substr(0, brace);
  take_cells(plain, delimiter, cells);
  if (brace != kNowhere) cells.push_back(row.substr(brace));
  return cells;
}

struct Columns {
  std::size_t tail = 0;
  std::size_t head = 1;
  /// This is empty if the list has no header.
  std::vector<std::string> headings;
};

std::optional<Columns> as_header(const Cells& cells) {
  Columns columns;
  for (const std::string_view cell : cells) columns.headings.push_back(lower(trim(cell_text(cell))));
  const auto position = [&](std::string_view name) -> std::size_t {
    return std::ranges::find(columns.headings, name) - columns.headings.begin();
  };
  for (const auto& [tail, head] : kHeadings) {
    columns.tail = position(tail);
    columns.head = position(head);
    if (std::max(columns.tail, columns.head) < cells.size()) return columns;
  }
  return std::nullopt;
}

/// The headings in the first row of `body`. One such as `src dst` is an edge if other rows have those nodes.
std::optional<Columns> find_header(std::string_view body, std::string_view text) {
  const std::string_view row = take_row(body);
  const char delimiter = delimiter_in(row);
  const Cells first = cells_of(row, delimiter);
  std::optional<Columns> header = delimiter == kArrow ? std::nullopt : as_header(first);
  // A title such as "From input to output" has the words of a header, but not its columns.
  if (header && delimiter == ' ' && first.size() > 3 && cells_of(take_row(body), ' ').size() != first.size())
    header.reset();
  // The row itself may have lost an empty first cell.
  for (std::string_view other; header && first.size() == 2 && !(other = take_row(text)).empty();) {
    const Cells cells = cells_of(other, delimiter);
    if (place_after(other) != place_after(row) && cells != first && cells.size() <= 3 &&
        std::ranges::find_first_of(cells, first) != cells.end())
      header.reset();
  }
  return header;
}

/// Tells whether the first row counts the nodes and the edges below it: `5 7`, or Matrix Market's `5 5 7`.
bool starts_with_counts(std::string_view text, char delimiter) {
  const Cells first = cells_of(take_row(text), delimiter);
  if (delimiter == kArrow || (first.size() != 2 && (first.size() != 3 || first[0] != first[1]))) return false;
  std::size_t edges = 0;
  for (std::string_view rest = text; looks_numeric(first[0]) && !take_row(rest).empty();) ++edges;
  if (edges == 0 || first.back() != std::to_string(edges)) return false;
  std::set<std::string_view> nodes;
  for (std::string_view row; !(row = take_row(text)).empty();) {
    const Cells cells = cells_of(row, delimiter);
    if (cells.size() >= 2) nodes.insert({cells[0], cells[1]});
  }
  return first[0] == std::to_string(nodes.size());
}

bool is_edge(std::string_view row) {
  const char delimiter = delimiter_in(row);
  const Cells cells = cells_of(row, delimiter);
  if (cells.size() < 2 || cells[0].empty() || cells[1].empty() || is_setting_line(row)) return false;
  return delimiter == kArrow || cells.size() == 2 ||
         (cells.size() == 3 && (looks_numeric(cells[2]) || cells[2].starts_with('{')));
}

/// A title of two words looks like an edge, but not like those below it if they have another delimiter.
bool starts_edges(const Opening& opening) {
  std::string_view rest = opening.body;
  const std::string_view first = take_row(rest);
  if (!is_edge(first)) return false;
  std::string_view row = take_row(rest);
  // Prose has lines of two words too, but seldom two together.
  if (std::string_view ahead = rest;
      !row.empty() && !is_edge(row) && !is_setting_line(row) && !is_edge(take_row(ahead)))
    return false;
  for (int above = 1; above < kMaxTitleLines && !row.empty() && delimiter_in(row) == ' '; ++above)
    row = take_row(rest);
  return delimiter_in(first) != ' ' || !is_edge(row) || delimiter_in(row) == ' ';
}

class EdgeListReader {
 public:
  explicit EdgeListReader(Draft& draft) : draft_(draft), source_(draft.source()), nodes_(draft) {}

  void read(std::string_view text) {
    read_preamble(text);
    std::string_view rest = text;
    const std::string_view first = take_row(rest);
    delimiter_ = delimiter_in(first);
    const std::optional<Columns> header = find_header(text, source_.text());
    columns_ = header.value_or(Columns{});
    const bool counts = !header && starts_with_counts(text, delimiter_);
    if (counts) source_.warn(place_of(first), cite(first) + " was taken for the numbers of nodes and edges");
    if (!header && !counts) rest = text;
    for (std::string_view row; !source_.stopped() && !(row = take_row(rest)).empty();) {
      if (!header || row != first) source_.attempt([&] { read_row(row); });
    }
    if (!header && !counts && delimiter_ == ' ') warn_if_title(first);
    warn_of_letter_case();
    nodes_.finish();
  }

 private:
  /// Moves `text` back to the start of its line, where the first cell may be empty.
  void read_preamble(std::string_view& text) {
    std::string_view above = source_.text().substr(0, place_of(text) - place_of(source_.text()));
    const std::size_t line_start = above.find_last_of("\r\n") + 1;
    text = source_.text().substr(line_start);
    above = above.substr(0, line_start);
    int titles = 0;
    for (std::string_view row; !(row = take_row(above)).empty();) {
      if (is_setting_line(row)) {
        draft_.read_settings(row, ' ');
      } else if (++titles > kMaxTitleLines) {
        fail(place_of(trim(source_.text())), std::string(kNoGraph));
      } else {
        source_.warn(place_of(row), cite(row) + " was taken for a title and ignored");
      }
    }
  }

  void warn_if_title(std::string_view first) {
    constexpr std::size_t kEnough = 4;
    if (nodes_.size() > kEnough && edges_at_first_ends_ == 1) {
      source_.warn(place_of(first),
                   cite(first) + " was read as an edge, though it meets no other; a title starts with #");
    }
  }

  /// No line declares the nodes, so a slip in typing makes a new one.
  void warn_of_letter_case() {
    std::unordered_map<std::string, std::size_t> first_spelt;
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const std::string& name = nodes_[node].identifier;
      if (std::ranges::none_of(name, is_letter)) continue;
      const std::size_t other = first_spelt.try_emplace(lower(name), node).first->second;
      if (other == node) continue;
      return source_.warn(nodes_[node].place, cite(name) + " and " + cite(nodes_[other].identifier) +
                                                  " were taken for two nodes");
    }
  }

  std::size_t node_at(const Cells& cells, std::size_t column, std::string_view row) {
    const std::string name = column < cells.size() ? cell_text(cells[column]) : "";
    if (name.empty())
      fail(place_of(row), "expected an edge, from a result to its reader, found " + cite(row));
    if (name.starts_with('"') && quoted_length(cells[column]) == 0)
      fail(place_of(cells[column]), "this quote is not closed on its line");
    return nodes_.mention(name, place_of(cells[column]));
  }

  NodeTable::Edges add_edge(const Cells& cells, std::size_t from, std::size_t to, std::string_view row) {
    const std::size_t tail = node_at(cells, from, row);
    const std::size_t head = node_at(cells, to, row);
    edges_at_first_ends_ += std::min(tail, head) <= 1 ? 1 : 0;
    return nodes_.connect({&tail, 1}, {&head, 1}, place_of(row));
  }

  void read_row(std::string_view row) {
    if (is_setting_line(row)) return draft_.read_settings(row, ' ');
    source_.check_limit(row.size() / 2, source_.limits().fields, "fields on this line", place_of(row));
    const Cells cells = cells_of(row, delimiter_);
    const NodeTable::Edges edge = add_edge(cells, columns_.tail, columns_.head, row);
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (column == columns_.tail || column == columns_.head) continue;
      if (delimiter_ == kArrow) {
        add_edge(cells, column - 1, column, row);
      } else if (column < columns_.headings.size()) {
        set(edge, columns_.headings[column], cells[column]);
      } else if (cells[column].starts_with('{')) {
        read_dictionary(edge, cells[column]);
      } else if (column == 2 && looks_numeric(cells[column])) {
        set(edge, "weight", cells[column]);
      } else if (!cells[column].empty()) {
        fail(place_of(cells[column]), "an edge has two ends and perhaps a number, so " + cite(cells[column]) +
                                          " is one field too many");
      }
    }
  }

  /// Such as `{'size': 100, 'color': 'red'}`.
  void read_dictionary(NodeTable::Edges edge, std::string_view text) {
    for (text = text.substr(1, text.size() - 2); !text.empty();) {
      const std::string_view entry = text.substr(0, text.find(','));
      text.remove_prefix(std::min(entry.size() + 1, text.size()));
      const std::size_t colon = entry.find(':');
      const std::string_view key = trim(entry.substr(0, colon));
      if (colon != kNowhere && key.size() > 2)
        set(edge, key.substr(1, key.size() - 2), trim(entry.substr(colon + 1)));
    }
  }

  void set(NodeTable::Edges edge, std::string_view key, std::string_view cell) {
    if (!key.empty()) nodes_.set(edge, key, cell_text(cell), place_of(cell));
  }

  Draft& draft_;
  Source& source_;
  NodeTable nodes_;
  char delimiter_ = ' ';
  Columns columns_;
  /// This many edges touch the first two nodes.
  std::size_t edges_at_first_ends_ = 0;
};

}  // namespace

TextFormat edge_list_format() {
  return {.id = InputFormat::kEdgeList,
          .name = "edge list",
          .has_sign =
              [](const Opening& opening) {
                return opening.lines_above <= kMaxTitleLines &&
                       find_header(opening.body, opening.text).has_value();
              },
          .may_start = starts_edges,
          .read = [](Draft& draft, std::string_view text) { EdgeListReader(draft).read(text); },
          .reads_preamble = true};
}

}  // namespace remat::text
