#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "text/plan/plan_forms.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

/// Enough of a line to tell what it is.
constexpr std::size_t kSampleLength = 400;

bool mentions(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string folded = lower(text);
  return std::ranges::any_of(words, [&](std::string_view word) { return folded.find(word) != kNowhere; });
}

bool names_a_figure(std::string_view label) {
  return mentions(label, {"time", "cost", "peak", "memory", "count", "total", "length", "size", "budget",
                          "first", "last", "recomput", "output", "number"});
}

bool names_a_plan(std::string_view label) {
  return mentions(label, {"order", "schedule", "sequence", "plan", "result", "solution"});
}

struct Words {
  std::size_t all = 0;
  std::size_t known = 0;
  bool first_is_known = false;
};

Words count_words(std::string_view text, PlanDraft& draft) {
  Words words;
  for (text = text.substr(0, kSampleLength); !text.empty();) {
    const std::string_view whole = text.substr(0, text.find_first_of(" \t,;"));
    std::string_view word = whole;
    if (!draft.knows(word)) word = word.substr(0, std::min(word.find_first_of("{}[]()`|>"), word.find("->")));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    if (word.empty() || word == "=") continue;
    const bool known = word.starts_with('"') || word.starts_with('\'') || draft.knows(word);
    if (words.all++ == 0) words.first_is_known = known;
    words.known += known ? 1 : 0;
  }
  return words;
}

struct Part {
  enum class Kind : std::uint8_t { kRuns, kHeading, kProse };

  std::string_view line;
  Kind kind = Kind::kRuns;
  /// This is what stands before the runs, with its sign.
  std::string_view label;
};

/// Returns the text up to the `:` of `Order: a b` or the `=` of `order = {a, b}`.
std::string_view label_of(std::string_view line, PlanDraft& draft) {
  const std::size_t sign = std::min(
      {line.find('='), line.find(": "), line.find(":\t"), line.ends_with(':') ? line.size() - 1 : kNowhere});
  if (sign == kNowhere || sign == 0 || line.substr(0, sign).find_first_of("\"#") != kNowhere) return {};
  const Words words = count_words(line.substr(0, sign), draft);
  const bool is_name = draft.knows(line.substr(0, line.find_first_of(" \t,")));
  return is_name && (words.all == words.known || !names_a_figure(line.substr(0, sign)))
             ? ""
             : line.substr(0, sign + 1);
}

Part classify(std::string_view line, PlanDraft& draft) {
  using Kind = Part::Kind;
  const std::string verb = lower(line.substr(0, line.find(' ') + 1));
  if (line.starts_with("start=") || verb == "run " || verb == "free " || line.find("(id ") != kNowhere) {
    const std::string_view label = label_of(line, draft);
    if (!names_a_plan(label) && !names_a_figure(label)) return {line};
  }
  if (const std::string_view label = label_of(line, draft); !label.empty()) {
    const Words value = count_words(line.substr(label.size()), draft);
    const bool lists =
        value.first_is_known &&
        (value.all > 1 ? 2 * value.known > value.all : !looks_numeric(trim(line.substr(label.size()))));
    const bool is_figure = names_a_figure(label) && !(names_a_plan(label) && value.all > 2);
    if (lists && !is_figure) return {line, Kind::kRuns, label};
    return {line, value.all == 0 || is_figure ? Kind::kHeading : Kind::kProse, label};
  }
  const Words words = count_words(line, draft);
  if (words.first_is_known || words.all == 0) return {line};
  if (line.size() > 2 && is_rule(line.substr(0, 3))) return {line, Kind::kHeading};
  const bool prose = words.all == 1 ? names_a_plan(line) : 2 * words.known <= words.all;
  return {line, prose ? Kind::kProse : Kind::kRuns};
}

}  // namespace

bool is_rule(std::string_view line) {
  line = trim(line);
  if (line.size() < 3) return false;
  while (!line.empty()) {
    const char32_t code = take_code_point(line);
    const bool draws_box = code >= U'─' && code <= U'╿';
    if (!draws_box && !(code < 0x80 && is_one_of(static_cast<char>(code), "-=_*~+|: "))) return false;
  }
  return true;
}

void refuse_if_shortened(std::string_view line, PlanDraft& draft) {
  if ((line.starts_with("…") || line.starts_with("...")) &&
      !draft.knows(line.substr(0, line.find_first_of(" ,"))))
    fail(place_of(line),
         "this order was shortened for the screen; write all of it to a file or a pipe instead");
}

void warn_of_surroundings(Source& source, std::string_view first_line) {
  source.warn(place_of(first_line), "text around the list of runs was ignored, such as " + cite(first_line));
}

void blank_surroundings(PlanDraft& draft) {
  using Kind = Part::Kind;
  Source& source = draft.source();
  // All but the plain lines of runs, of which there may be millions.
  std::vector<Part> parts;
  Place first_runs = nullptr;
  Place last_runs = nullptr;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (line.empty() || line.starts_with('#') || line.starts_with("//")) continue;
    if (is_rule(line) && !draft.knows(line)) {
      source.blank(line);
      continue;
    }
    refuse_if_shortened(line, draft);
    const Part part = classify(line, draft);
    if (part.kind != Kind::kRuns || !part.label.empty()) parts.push_back(part);
    if (part.kind == Kind::kRuns && first_runs == nullptr) first_runs = place_of(line);
    if (part.kind == Kind::kRuns) last_runs = place_of(line);
    source.check_limit(parts.size(), source.limits().fields, "lines that list no runs", place_of(line));
  }
  if (first_runs == nullptr) {
    // Let the reader say which word it does not know.
    if (!parts.empty()) source.blank(parts.front().line.substr(0, parts.front().label.size()));
    return;
  }
  bool has_plan = false;
  bool warned = false;
  for (const auto& [line, kind, label] : parts) {
    if (kind == Kind::kRuns) {
      if (names_a_plan(label) && std::exchange(has_plan, true))
        fail(place_of(line), "a second order starts here; give one plan at a time");
      source.blank(label);
    } else if (kind == Kind::kHeading || place_of(line) < first_runs || place_of(line) > last_runs) {
      if (line != label && !std::exchange(warned, true)) warn_of_surroundings(source, line);
      source.blank(line);
    }
  }
}

}  // namespace remat::text
