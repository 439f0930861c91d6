#include <algorithm>
#include <array>
#include <optional>

#include "remat/buffer_table.hpp"
#include "text/read/cells.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"
#include "text/read/names.hpp"

namespace remat {
namespace text {
namespace {

/// Room for a title and notes above the header.
constexpr int kMaxLinesAboveHeader = 50;
constexpr std::size_t kMaxColumns = 256;

enum Column : std::uint8_t { kId, kLower, kUpper, kSize, kAlignment, kDevice, kColumnCount };
constexpr std::array<std::string_view, kColumnCount> kColumnNames{"id",   "lower",     "upper",
                                                                  "size", "alignment", "device"};

std::string heading(std::string_view cell) {
  return lower(trim(cell_text(cell)));
}

std::optional<Column> column_of(std::string_view cell) {
  const std::string name = heading(cell);
  if (name == "buffer" || name == "buffer_id") return kId;
  if (name == "start" || name == "begin") return kLower;
  if (name == "end") return kUpper;
  const auto found = std::ranges::find(kColumnNames, name);
  if (found == kColumnNames.end()) return std::nullopt;
  return static_cast<Column>(found - kColumnNames.begin());
}

/// No numbers, and enough known names that it cannot be a line of a graph, even if one is misspelt.
bool is_header(const Line& line) {
  int known = 0;
  int moments = 0;
  for (const std::string_view field : line.fields) {
    if (looks_numeric(field)) return false;
    const std::optional<Column> column = column_of(field);
    known += column ? 1 : 0;
    moments += column == kLower || column == kUpper ? 1 : 0;
  }
  return known >= 3 && moments > 0;
}

struct Header {
  /// Whole, with any empty cells at its start.
  std::string_view text;
  Line line;
  /// These are the first line with fields above it, and the text below.
  std::string_view title;
  std::string_view body;
};

std::optional<Header> find_header(std::string_view text) {
  Header header{.body = text};
  for (int count = 0; !header.body.empty() && count < kMaxLinesAboveHeader;) {
    header.text = take_line(header.body);
    split_line(header.text, header.line, kMaxColumns);
    if (header.line.fields.empty()) continue;
    if (is_header(header.line)) return header;
    if (count++ == 0) header.title = header.line.text;
  }
  return std::nullopt;
}

class TableReader {
 public:
  TableReader(Source& source, const Header& header) : source_(source), header_(header) {}

  std::vector<Buffer> read() && {
    if (!header_.title.empty())
      source_.warn(place_of(header_.title), "the text above the header was ignored");
    read_header();
    if (source_.failed()) return {};
    const std::function<void()> read_line = [&] { read_row(); };
    for (rest_ = header_.body; !rest_.empty() && !source_.stopped();) source_.attempt(read_line);
    check_ids();
    return std::move(buffers_);
  }

 private:
  /// A misspelt `alignment` must not pass unseen.
  void ignore_column(std::size_t place) {
    const std::string_view cell = cells_[place];
    ignored_.resize(cells_.size());
    ignored_[place] = true;
    if (cell.empty()) return;
    const std::string why =
        heading(cell) == "offset"
            ? "offsets are found afresh"
            : "those read are id, lower, upper (or end), size, alignment, device and name";
    source_.warn(place_of(cell), "the column " + cite(cell_text(cell)) + " was ignored: " + why);
  }

  [[nodiscard]] bool is_ignored(std::size_t place) const {
    return place < ignored_.size() && ignored_[place];
  }

  void read_header() {
    rest_ = header_.text;
    take_row();
    for (std::size_t place = 0; place < cells_.size(); ++place) {
      const std::string_view cell = cells_[place];
      const std::optional<Column> column = column_of(cell);
      if (heading(cell) == "name" && !name_place_) {
        name_place_ = place;
      } else if (!column) {
        ignore_column(place);
      } else if (places_.at(*column)) {
        source_.error(place_of(cell), "this is a second column for " + std::string(kColumnNames.at(*column)));
      } else {
        places_.at(*column) = place;
        end_is_inclusive_ = end_is_inclusive_ || heading(cell) == "end";
      }
    }
    for (const Column column : {kId, kLower, kUpper, kSize}) {
      if (places_.at(column)) continue;
      source_.error(place_of(header_.line.text),
                    "the header has no column " + std::string(kColumnNames.at(column)));
    }
  }

  [[nodiscard]] std::string_view cell(Column column) const {
    const std::size_t place = places_.at(column).value_or(cells_.size());
    return place < cells_.size() ? cells_[place] : std::string_view();
  }

  [[nodiscard]] std::string name(Column column) const {
    return std::string(column == kUpper && end_is_inclusive_ ? "end" : kColumnNames.at(column));
  }

  std::int64_t number(Column column, Quantity quantity) {
    const std::string text = cell_text(cell(column));
    const bool negative = (column == kLower || column == kUpper) && text.starts_with('-');
    const std::string_view digits = trim(std::string_view(text).substr(negative ? 1 : 0));
    const std::int64_t value = source_.number(digits, quantity, name(column), place_of(cell(column)));
    return negative ? -value : value;
  }

  /// Returns where in a cell a comment starts. An id may look like one.
  [[nodiscard]] std::size_t comment_in(std::size_t place) const {
    const std::string_view text = cells_[place];
    if (place == places_.at(kId) || text.starts_with('"')) return kNowhere;
    if (is_ignored(place) && header_.line.delimiter != ' ') return kNowhere;
    if (text.starts_with("//") || text.starts_with("# ") || text == "#") return 0;
    if (header_.line.delimiter == ' ' && text.starts_with('#')) return 0;
    return std::min({text.find(" #"), text.find("\t#"), text.find(" //")});
  }

  void take_row() {
    // In a quoted reply, every line starts with what the header does.
    if (trim(header_.text).starts_with('>'))
      rest_.remove_prefix(std::min(rest_.find_first_not_of("> "), rest_.size()));
    take_cells(rest_, header_.line.delimiter, cells_);
    for (std::size_t place = 0; place < cells_.size(); ++place) {
      if (cells_[place] == R"("")" && place != places_.at(kId)) cells_[place] = {};
      const std::size_t comment = comment_in(place);
      if (comment == kNowhere) continue;
      cells_[place] = trim(cells_[place].substr(0, comment));
      cells_.resize(place + 1);
    }
    if (header_.line.delimiter != ' ') return;
    Line words;
    for (std::string_view word : cells_) {
      if (word.ends_with(',') || word.ends_with(';')) word.remove_suffix(1);
      if (!word.empty()) words.fields.push_back(word);
    }
    join_units(words, 0);
    cells_ = words.fields;
  }

  /// Returns false for a line that holds no buffer.
  bool split_row() {
    std::string_view ahead = rest_;
    row_ = trim(take_line(ahead));
    Line line;
    split_line(row_, line, kMaxColumns);
    // `#7,0,2,20` is a row whose id starts like a comment, and `# 7,0,2,20` is a comment.
    const std::size_t word = row_.find_first_not_of("#/");
    const bool hidden = word != 0 && word != kNowhere && !is_space(row_[word]);
    if ((line.fields.empty() && !hidden) || line.text == header_.line.text) {
      rest_ = ahead;
      return false;
    }
    take_row();
    if (!hidden) return std::ranges::any_of(cells_, [](std::string_view cell) { return !cell.empty(); });
    const bool is_row =
        looks_numeric(cell(kLower)) && looks_numeric(cell(kUpper)) && looks_numeric(cell(kSize));
    if (!is_row) rest_ = ahead;
    return is_row;
  }

  /// Recognises a spreadsheet's last row by its name, and by the sum of the sizes above.
  [[nodiscard]] bool is_total() const {
    const std::string id = heading(cell(kId));
    if (buffers_.size() < 2 || (id != "total" && id != "totals" && id != "sum")) return false;
    Bytes total = 0;
    for (const Buffer& buffer : buffers_) total = std::min(total + buffer.size, kMaxValue);
    return parse_number(cell_text(cell(kSize)), Quantity::kSize).value == total;
  }

  void check_cells() const {
    for (const std::string_view field : cells_) {
      if (field.starts_with('"') && (field.size() == 1 || !field.ends_with('"')))
        fail(place_of(field), "this quote is not closed at the end of its cell");
    }
    for (const Column column : {kId, kLower, kUpper, kSize}) {
      if (cell(column).empty()) fail(place_of(row_), "this row has no " + name(column));
    }
    for (std::size_t place = 0; place < cells_.size(); ++place) {
      if (cells_[place].empty() || is_ignored(place) || place == name_place_ ||
          std::ranges::find(places_, place) != places_.end())
        continue;
      fail(place_of(cells_[place]), "the header has no column for " + cite(cells_[place]));
    }
  }

  void read_row() {
    if (!split_row()) return;
    if (is_total()) {
      source_.warn(place_of(row_), "this row was taken for a total and ignored");
      return;
    }
    check_cells();
    source_.check_limit(buffers_.size() + 1, source_.limits().operators, "buffers", place_of(row_));
    Buffer buffer{.id = cell_text(cell(kId)),
                  .lower = number(kLower, Quantity::kCount),
                  .upper = number(kUpper, Quantity::kCount),
                  .size = number(kSize, Quantity::kSize)};
    if (buffer.upper < buffer.lower) {
      fail(place_of(cell(kUpper)), name(kUpper) + " is " + std::to_string(buffer.upper) +
                                       ", before the buffer begins at " + std::to_string(buffer.lower));
    }
    if (end_is_inclusive_ && ++buffer.upper > kMaxValue) fail(place_of(cell(kUpper)), "end is too large");
    read_options(buffer);
    buffers_.push_back(std::move(buffer));
    id_places_.push_back(place_of(cell(kId)));
  }

  void read_options(Buffer& buffer) {
    if (name_place_ && *name_place_ < cells_.size()) buffer.name = cell_text(cells_[*name_place_]);
    if (!cell(kAlignment).empty()) buffer.alignment = number(kAlignment, Quantity::kSize);
    if (buffer.alignment == 0) fail(place_of(cell(kAlignment)), "alignment must be at least 1");
    if (!cell(kDevice).empty())
      buffer.device = source_.devices().read(cell_text(cell(kDevice)), place_of(cell(kDevice)));
  }

  void check_ids() {
    std::vector<std::string_view> ids;
    ids.reserve(buffers_.size());
    for (const Buffer& buffer : buffers_) ids.emplace_back(buffer.id);
    const NameIndex index(ids);
    for (std::size_t row = 0; row < ids.size() && !source_.stopped(); ++row) {
      if (index.find_exact(ids[row]) != NameIndex::kRepeated) continue;
      source_.error(id_places_[row], "more than one buffer has the id " + cite(ids[row]));
    }
  }

  Source& source_;
  const Header& header_;
  /// Says where in a row each column's cell is.
  std::array<std::optional<std::size_t>, kColumnCount> places_;
  /// Apart from the others, since tables of operators have such a column too.
  std::optional<std::size_t> name_place_;
  std::vector<bool> ignored_;
  bool end_is_inclusive_ = false;
  std::string_view rest_;
  /// The first line of the row being read.
  std::string_view row_;
  std::vector<std::string_view> cells_;
  std::vector<Buffer> buffers_;
  std::vector<Place> id_places_;
};

}  // namespace
}  // namespace text

bool is_buffer_table(std::string_view bytes) {
  const text::Source source(bytes);
  return text::find_header(source.text()).has_value();
}

BufferFile read_buffers(std::string_view bytes) {
  text::Source source(bytes);
  text::strip_fences(source, [](std::string_view) { return false; });
  BufferFile file;
  if (const auto header = text::find_header(source.text())) {
    file.buffers = text::TableReader(source, *header).read();
  } else if (!source.failed()) {
    source.error(text::place_of(source.text()),
                 "a table of buffers begins with a header such as id,lower,upper,size");
  }
  if (source.failed()) file.buffers.clear();
  file.diagnostics = source.diagnostics();
  return file;
}

}  // namespace remat
