#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "text/plan/plan_forms.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Holds a line that is cut after its number or bullet.
struct Item {
  std::string_view line;
  std::optional<std::int64_t> number;
  std::string_view text;
};

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view known) { return same_ignoring_case(word, known); });
}

bool is_verb(std::string_view word) {
  return is_among(word, {"running", "execute", "executing", "executed", "exec", "compute", "computing",
                         "recompute", "recomputing"});
}

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view kSeparators = " \t\n\v\f\r,;|";
  const std::string_view word = text.substr(0, text.find_first_of(kSeparators, quoted_length(text)));
  text.remove_prefix(std::min(text.find_first_not_of(kSeparators, word.size()), text.size()));
  return word;
}

/// The value in `id=37`, `id: 37`, `(id 37)` and the like; empty if the key is not there.
std::string_view value_of(std::string_view text, std::string_view key) {
  for (std::size_t at = 0; at + key.size() < text.size(); ++at) {
    if (!same_ignoring_case(text.substr(at, key.size()), key)) continue;
    if (at > 0 && !is_one_of(text[at - 1], " \t,;|([{")) continue;
    std::string_view value = text.substr(at + key.size());
    const bool bracketed = at > 0 && is_one_of(text[at - 1], "([") && value.starts_with(' ');
    value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
    const bool has_sign = value.starts_with('=') || value.starts_with(':');
    if (!has_sign && !bracketed) continue;
    value = trim(value.substr(has_sign ? 1 : 0));
    value = take_word(value);
    return value.find_first_of("([{\"") == kNowhere ? value.substr(0, value.find_first_of(")]}")) : value;
  }
  return {};
}

/// `1.`, `1)`, `1:`, `[1]`, `(1)`, `#1:` or `Step 1:`.
std::optional<Item> as_numbered(std::string_view line) {
  constexpr std::size_t kMaxDigits = 15;
  std::string_view rest = line;
  const bool bracketed = is_one_of(rest.front(), "[(");
  if (bracketed) rest = trim(rest.substr(1));
  const bool worded = same_ignoring_case(rest.substr(0, 4), "step");
  if (worded) rest = trim(rest.substr(4));
  if (worded && rest.starts_with('#')) rest.remove_prefix(1);
  const std::string_view digits = rest.substr(0, rest.find_first_not_of(kDigits));
  if (digits.empty() || digits.size() > kMaxDigits) return std::nullopt;
  rest.remove_prefix(digits.size());
  // The number may be followed by a total, as in `[3/87]`.
  if (rest.starts_with('/')) rest.remove_prefix(std::min(rest.find_first_not_of(kDigits, 1), rest.size()));
  const std::string_view after = trim(rest);
  const std::size_t mark = std::min(after.find_first_not_of(".:)]"), after.size());
  if (mark == 0 && !(worded && !rest.empty() && is_space(rest.front()))) return std::nullopt;
  const std::string_view text = trim(after.substr(mark));
  // `[0], [1]` and `1.5` are something else.
  if (text.empty() || is_one_of(text.front(), ",;[") || text.starts_with("->")) return std::nullopt;
  if (mark > 0 && after[0] == '.' && is_digit(after[1])) return std::nullopt;
  return Item{line, parse_number(digits, Quantity::kCount).value, text};
}

class ItemReader {
 public:
  ItemReader(PlanDraft& draft, std::string_view text) : draft_(draft), source_(draft.source()), text_(text) {}

  bool read() {
    find_items([&](std::string_view line) { return as_marked(line); });
    if (!is_list()) find_items([&](std::string_view line) { return as_pair(line); });
    if (!is_list()) find_items([&](std::string_view line) { return as_logged(line); });
    if (!is_list()) return false;
    const bool counts_steps = !std::ranges::all_of(items_, [&](const Item& item) { return is_own_id(item); });
    for (const Item& item : items_) {
      if (source_.stopped()) break;
      source_.attempt([&] {
        if (counts_steps) check_number(item, std::exchange(last_number_, item.number));
        read_item(item, !counts_steps);
      });
    }
    for (const std::string_view line : others_) {
      if (!source_.stopped()) source_.attempt([&] { check_other(line); });
    }
    if (!others_.empty() && !source_.failed()) warn_of_surroundings(source_, others_.front());
    return true;
  }

 private:
  std::optional<Item> as_marked(std::string_view line) {
    std::string_view rest = line;
    if (draft_.knows(take_word(rest))) return std::nullopt;
    if (const std::optional<Item> item = as_numbered(line)) return item;
    if (!value_of(line, "id").empty() && lower(line).find("(id ") == kNowhere &&
        line.find("name") != kNowhere)
      return Item{line, {}, line};
    for (const std::string_view bullet : {"- ", "* ", "+ ", "• "}) {
      if (line.starts_with(bullet) && names_operator(trim(line.substr(bullet.size()))))
        return Item{line, {}, trim(line.substr(bullet.size()))};
    }
    return std::nullopt;
  }

  /// `3 Add`, where the number is the operator's id or counts the steps.
  std::optional<Item> as_pair(std::string_view line) {
    std::string_view rest = line;
    const std::string_view digits = take_word(rest);
    const Number number = parse_number(digits, Quantity::kCount);
    if (digits.find_first_not_of(kDigits) != kNowhere || !number.error.empty()) return std::nullopt;
    if (looks_numeric(rest) || draft_.find_name(without_primes(rest)) == NameIndex::kMissing)
      return std::nullopt;
    return Item{line, number.value, rest};
  }

  /// `Executing Add`, with no number.
  std::optional<Item> as_logged(std::string_view line) {
    std::string_view rest = line;
    std::string_view verb = take_word(rest);
    if (draft_.knows(verb)) return std::nullopt;
    if (verb.ends_with(':')) verb.remove_suffix(1);
    return is_verb(verb) && !rest.empty() ? std::optional(Item{line, {}, line}) : std::nullopt;
  }

  void find_items(const std::function<std::optional<Item>(std::string_view)>& as_item) {
    constexpr std::size_t kMaxOthers = 10'000;
    items_.clear();
    others_.clear();
    plain_lines_ = 0;
    for (std::string_view rest = text_; !rest.empty() && others_.size() < kMaxOthers + items_.size();) {
      const std::string_view line = trim(take_line(rest));
      if (line.empty() || is_rule(line) || line.starts_with('#') || line.starts_with("//")) continue;
      if (const std::optional<Item> item = as_item(line)) {
        source_.check_limit(items_.size() + 1, source_.limits().runs, "runs", place_of(line));
        items_.push_back(*item);
      } else {
        others_.push_back(line);
        plain_lines_ += is_plain_run(line) ? 1 : 0;
      }
    }
    complete_ = others_.size() < kMaxOthers + items_.size();
  }

  /// Tells whether the line belongs to a plain list of ids or names.
  bool is_plain_run(std::string_view line) {
    const std::string_view first = take_word(line);
    return first.starts_with("start=") ||
           (draft_.knows(first) && (line.empty() || line.find_first_of(":=") == kNowhere));
  }

  bool is_list() {
    const auto named =
        std::ranges::count_if(items_, [&](const Item& item) { return names_operator(item.text); });
    return complete_ && std::cmp_greater(named, plain_lines_) &&
           (items_.size() > 1 || as_marked(items_[0].line));
  }

  /// Drops words such as `Execute node`.
  std::string_view without_verbs(std::string_view text) {
    for (std::string_view rest = text;; text = rest) {
      std::string_view word = take_word(rest);
      if (rest.empty() || draft_.knows(word)) return text;
      if (word.ends_with(':')) word.remove_suffix(1);
      if (!is_verb(word) && !is_among(word, {"run", "node", "op", "operator", "-", "[recompute]"}))
        return text;
    }
  }

  bool names_operator(std::string_view text) {
    text = without_verbs(text);
    if (draft_.knows(text) || !value_of(text, "id").empty() || !value_of(text, "name").empty()) return true;
    return draft_.knows(leading_name(text));
  }

  /// Takes the first word, and leaves a note such as `(recomputed)`.
  std::string_view leading_name(std::string_view& text) {
    const std::string_view word = take_word(text);
    return draft_.knows(word) ? word : word.substr(0, std::max<std::size_t>(word.find_first_of("([:"), 1));
  }

  bool is_own_id(const Item& item) {
    const Graph& graph = draft_.problem().graph;
    const std::optional<OpIndex> op = item.number ? graph.find_id(*item.number) : std::nullopt;
    return op && same_ignoring_case(graph.name(*op), without_primes(item.text));
  }

  static void check_number(const Item& item, std::optional<std::int64_t> previous) {
    if (!item.number || !previous || *item.number == *previous + 1) return;
    fail(place_of(item.line),
         "step " + std::to_string(*item.number) + " follows step " + std::to_string(*previous) +
             (*item.number > *previous ? "; the steps between are missing" : "; give one plan at a time"));
  }

  void read_item(const Item& item, bool numbered_by_id) {
    const Place place = place_of(item.text);
    if (numbered_by_id) return draft_.add_run(*draft_.problem().graph.find_id(*item.number), {}, place);
    std::string_view text = without_verbs(item.text);
    if (draft_.knows(text)) return draft_.add_run(draft_.resolve(text, place), {}, place);
    std::string_view rest = text;
    const std::string_view first = leading_name(rest);
    // The replay frees each result as early as it can.
    if (!draft_.knows(first) && is_among(first, {"free", "evict", "release", "drop", "discard"})) return;
    const std::string_view id = value_of(text, "id");
    std::string_view name = value_of(text, "name");
    if (!id.empty() || !name.empty()) {
      if (name.empty() && draft_.knows(first)) name = first;
      return draft_.add_run(find_by_id_or_name(draft_, id, unquote(name), place), {}, place);
    }
    draft_.add_run(draft_.resolve(first, place), {}, place);
    read_further_runs(rest, place);
  }

  /// A line may list several operators or numbered steps, and nothing else; any other text is a note.
  void read_further_runs(std::string_view text, Place place) {
    std::vector<std::string_view> words;
    std::optional<std::int64_t> number = last_number_;
    while (!text.empty()) {
      const std::string_view word = take_word(text);
      if (word == "->") continue;
      if (number && word.size() > 1 && is_one_of(word.back(), ".):") &&
          word.substr(0, word.size() - 1) == std::to_string(*number + 1)) {
        ++*number;
        continue;
      }
      if (looks_numeric(word) || !draft_.knows(word)) return;
      words.push_back(word);
    }
    for (const std::string_view word : words) draft_.add_run(draft_.resolve(word, place), {}, place);
    last_number_ = number;
  }

  void check_other(std::string_view line) {
    refuse_if_shortened(line, draft_);
    const bool inside =
        place_of(line) > place_of(items_.front().line) && place_of(line) < place_of(items_.back().line);
    if (inside && is_plain_run(line))
      fail(place_of(line), "this line lacks the number or bullet that the others have");
  }

  PlanDraft& draft_;
  Source& source_;
  std::string_view text_;
  std::vector<Item> items_;
  std::vector<std::string_view> others_;
  std::optional<std::int64_t> last_number_;
  std::size_t plain_lines_ = 0;
  bool complete_ = false;
};

}  // namespace

bool read_plan_items(PlanDraft& draft, std::string_view text) {
  return ItemReader(draft, text).read();
}

}  // namespace remat::text
