#include "text/read/keys.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

constexpr std::array<std::pair<std::string_view, Key>, 23> kKeys{{
    {"id", Key::kId},
    {"name", Key::kName},
    {"inputs", Key::kInputs},
    {"runmem", Key::kRunMem},
    {"outputmem", Key::kOutputMem},
    {"timecost", Key::kTimeCost},
    {"budget", Key::kBudget},
    {"totalmemory", Key::kBudget},
    {"output", Key::kOutput},
    {"outputname", Key::kOutput},
    {"rule", Key::kRule},
    {"require", Key::kRequire},
    {"memoryunit", Key::kMemoryUnit},
    {"timeunit", Key::kTimeUnit},
    {"resident", Key::kResident},
    {"outputs", Key::kOutputs},
    {"input", Key::kInputs},
    {"once", Key::kOnce},
    {"inplace", Key::kInplace},
    {"identity", Key::kIdentity},
    {"ignores", Key::kIgnores},
    {"external", Key::kExternal},
    {"device", Key::kDevice},
}};

bool read_flag(std::string_view value, Place place) {
  const std::string word = lower(value);
  if (word.empty() || word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  fail(place, "expected true or false, found " + cite(value));
}

class AttributeSplitter {
 public:
  AttributeSplitter(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  std::vector<Attribute> run() && {
    // Only the first key may have spaces in it, as in "total memory: 600".
    const std::size_t sign = rest_.find_first_of("=:");
    if (sign != kNowhere && key_of(rest_.substr(0, sign)) != Key::kUnknown) start(sign);
    while (skip_separators()) read_word();
    return std::move(attributes_);
  }

 private:
  static bool separates(char c) { return is_space(c) || is_one_of(c, ",;|"); }

  bool skip_separators() {
    for (; !rest_.empty() && separates(rest_.front()); rest_.remove_prefix(1)) {
      if (rest_.front() == ',' && delimiter_ != ',' && !attributes_.empty() &&
          (is_list(attributes_.back().key) || attributes_.back().key == Key::kOutputs)) {
        value_expected_ = true;
      }
    }
    return !rest_.empty();
  }

  [[nodiscard]] std::size_t word_length() const {
    const std::size_t bracket = is_one_of(rest_.front(), "[{(") ? 1 : 0;
    std::size_t length = std::max<std::size_t>(bracket + quoted_length(rest_.substr(bracket)), 1);
    while (length < rest_.size() && !separates(rest_[length]) && rest_[length] != '=') ++length;
    return length;
  }

  /// Starts an attribute whose `=` or `:` is at `sign`.
  void start(std::size_t sign) {
    const std::string_view word = trim(rest_.substr(0, sign));
    rest_.remove_prefix(sign + 1);
    attributes_.push_back({key_of(word), word, rest_.substr(0, 0)});
    value_expected_ = true;
  }

  void read_word() {
    const std::string_view word = rest_.substr(0, word_length());
    const std::size_t next = std::min(rest_.find_first_not_of(" \t", word.size()), rest_.size());
    if (rest_.substr(next).starts_with('=')) return start(next);
    const std::size_t colon = rest_.substr(0, next + 1).find(':');
    if (!value_expected_ && colon != kNowhere && key_of(rest_.substr(0, colon)) != Key::kUnknown)
      return start(colon);
    rest_.remove_prefix(word.size());
    if (!value_expected_ && delimiter_ != ' ' && add_quoted_cell(word)) return;
    if (attributes_.empty() ||
        (!value_expected_ && (is_flag(key_of(word)) || is_flag(attributes_.back().key)))) {
      attributes_.push_back({key_of(word), word, rest_.substr(0, 0)});
    } else {
      std::string_view& value = attributes_.back().value;
      value = value.empty() ? word : spanning(value, word);
    }
    value_expected_ = false;
  }

  /// A spreadsheet puts a cell such as `inputs=a,b` in quotes.
  bool add_quoted_cell(std::string_view word) {
    if (quoted_length(word) != word.size()) return false;
    const std::string_view cell = word.substr(1, word.size() - 2);
    if (leading_key(cell) == Key::kUnknown) return false;
    for (const Attribute& attribute : split_attributes(cell, ' ')) attributes_.push_back(attribute);
    return true;
  }

  std::string_view rest_;
  char delimiter_;
  /// After a sign or a list's comma, even a word such as "once" is a value.
  bool value_expected_ = false;
  std::vector<Attribute> attributes_;
};

}  // namespace

Key key_of(std::string_view word) {
  std::array<char, 12> folded{};
  std::size_t size = 0;
  for (const char c : word) {
    if (is_one_of(c, " \t-_")) continue;
    if (size == folded.size() || !is_letter(c)) return Key::kUnknown;
    folded[size++] = lower(c);
  }
  for (const auto& [spelling, key] : kKeys) {
    if (spelling == std::string_view(folded.data(), size)) return key;
  }
  return Key::kUnknown;
}

std::string folded_key(std::string_view text) {
  std::string folded = lower(text);
  std::erase_if(folded, [](char c) { return c == ' ' || c == '\t' || c == '-' || c == '_'; });
  return folded;
}

Key leading_key(std::string_view text) {
  return key_of(text.substr(0, text.find_first_of("=:")));
}

std::vector<Attribute> split_attributes(std::string_view text, char delimiter) {
  return AttributeSplitter(text, delimiter).run();
}

void set_part(Operator& op, Key key, std::string_view value, Place place, Source& source,
              const Refer& refer) {
  const auto number = [&](Quantity quantity, std::string_view what) {
    return source.number(value, quantity, what, place);
  };
  switch (key) {
    case Key::kId:
      op.id = number(Quantity::kCount, "id");
      break;
    case Key::kName:
      op.name = value;
      break;
    case Key::kInputs:
      op.inputs.push_back(refer(value, place));
      break;
    case Key::kRunMem:
      op.run_mem = number(Quantity::kSize, "run_mem");
      break;
    case Key::kOutputMem:
      op.output_mem = number(Quantity::kSize, "output_mem");
      break;
    case Key::kTimeCost:
      op.time_cost = source.times().read(value, "time_cost", place);
      break;
    case Key::kOnce:
      op.once = read_flag(value, place);
      break;
    case Key::kInplace:
      op.marks.inplace = refer(value, place);
      break;
    case Key::kIdentity:
      op.marks.identity = refer(value, place);
      break;
    case Key::kIgnores:
      op.marks.ignores.push_back(refer(value, place));
      break;
    case Key::kExternal:
      op.marks.external = read_flag(value, place);
      break;
    case Key::kDevice:
      op.marks.device = source.devices().read(value, place);
      break;
    default:
      fail(place, "this is not a part of an operator");
  }
}

void read_marks(std::string_view text, char delimiter, Operator& op, Source& source, const Refer& refer,
                bool (*also)(Key)) {
  std::uint32_t seen = 0;
  for (const auto& [key, word, value] : split_attributes(text, delimiter)) {
    if (!is_mark(key) && (also == nullptr || !also(key))) {
      fail(place_of(word), "unknown mark " + cite(word) +
                               "; the marks are once, inplace=, identity=, ignores=, external and device=");
    }
    const std::uint32_t bit = 1U << static_cast<unsigned>(key);
    if ((seen & bit) != 0 && !is_list(key)) fail(place_of(word), cite(word) + " is given twice");
    seen |= bit;
    if (value.empty() && !is_flag(key) && key != Key::kInputs) {
      fail(place_of(word), cite(word) + " needs a value after '='");
    }
    if (is_list(key)) {
      for (const std::string_view item : split_list(value)) {
        set_part(op, key, unquote(item), place_of(item), source, refer);
      }
    } else {
      set_part(op, key, unquote(value), place_of(value), source, refer);
    }
  }
}

}  // namespace remat::text
