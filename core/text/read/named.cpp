#include <algorithm>
#include <string>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/labels.hpp"
#include "text/read/preamble.hpp"

namespace remat::text {
namespace {

/// The word "node", the name and three costs.
constexpr std::size_t kFixedFields = 5;
constexpr std::string_view kShape = "'node NAME run_mem output_mem time_cost inputs=a,b'";

bool starts_with_node(const Line& line) {
  return same_ignoring_case(unquote(line.fields[0]), "node");
}

bool is_named_part(Key key) {
  return key == Key::kInputs || key == Key::kId || key == Key::kName;
}

void read_operator(Line& line, LabelledOperators& operators, Source& source) {
  if (line.delimiter == '\t' && line.fields.size() < kFixedFields) split_fields(line.text, ' ', line);
  join_units(line, 2);
  const auto& fields = line.fields;
  if (!starts_with_node(line) || fields.size() < 2) {
    fail(place_of(line.text), "expected " + std::string(kShape) + ", found " + cite(line.text));
  }
  Operator& op = operators.add(unquote(fields[1]), place_of(fields[1]));
  const auto numbers_end = std::find_if_not(fields.begin() + 2, fields.end(), looks_numeric);
  if (const auto count = numbers_end - fields.begin() - 2; count != 3) {
    fail(numbers_end == fields.end() ? place_after(line.text) : place_of(*numbers_end),
         "expected 3 numbers after the name, as in " + std::string(kShape) + ", found " +
             std::to_string(count));
  }
  op.run_mem = source.number(fields[2], Quantity::kSize, "run_mem");
  op.output_mem = source.number(fields[3], Quantity::kSize, "output_mem");
  op.time_cost = source.times().read(fields[4], "time_cost", place_of(fields[4]));
  if (fields.size() == kFixedFields) return;
  read_marks(spanning(fields[kFixedFields], fields.back()), line.delimiter, op, source, operators.refer(),
             is_named_part);
}

bool resembles_named_operator(const Line& line) {
  Line words;
  split_fields(line.text, line.delimiter == '\t' ? ' ' : line.delimiter, words);
  const auto& fields = words.fields;
  if (fields.empty() || (fields.size() < kFixedFields && resembles_header(line))) return false;
  // Either sign is enough beside numbers, so that a slip in the first line does not make it a title.
  const auto numbers = std::count_if(fields.begin() + 1, fields.end(), looks_numeric);
  const bool lists_inputs = lower(line.text).find("inputs=") != kNowhere && !looks_numeric(fields[0]);
  return numbers >= 2 && (starts_with_node(words) || lists_inputs);
}

void read_named(Draft& draft, std::string_view /*body*/) {
  LabelledOperators operators(draft.source(), LabelledOperators::Kind::kUnique);
  read_lines(draft, {[](const Line& line) {
                       return resembles_named_operator(line) || resembles_challenge_operator(line);
                     },
                     [&](Line& line) { read_operator(line, operators, draft.source()); },
                     [&] { operators.move_to(draft); }});
}

/// `node`, a name and three numbers.
bool has_node(const Opening& opening) {
  Line words;
  split_fields(opening.line.text, opening.line.delimiter == '\t' ? ' ' : opening.line.delimiter, words);
  join_units(words, 2);
  return words.fields.size() >= kFixedFields && starts_with_node(words) &&
         std::all_of(words.fields.begin() + 2, words.fields.begin() + kFixedFields, looks_numeric);
}

}  // namespace

TextFormat named_format() {
  return {.id = InputFormat::kNamed,
          .has_sign = has_node,
          .may_start =
              [](const Opening& opening) {
                return opening.line.fields.size() > 3 && resembles_named_operator(opening.line);
              },
          .read = read_named,
          .reads_preamble = true};
}

}  // namespace remat::text
