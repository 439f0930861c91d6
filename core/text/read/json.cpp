#include "text/read/json.hpp"

#define JSON_NO_IO
#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/tokens.hpp"

namespace remat::text {
namespace {

using Json = nlohmann::json;
using Kind = JsonValue::Kind;

/// Shows how far the parser has read, which its events do not say.
struct WatchedIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  reference operator*() const { return *place; }
  WatchedIterator& operator++() {
    *reached = ++place;
    return *this;
  }
  bool operator==(const WatchedIterator& other) const { return place == other.place; }

  Place place;
  Place* reached;
};

/// Receives nlohmann's SAX events.
class TreeBuilder {
 public:
  TreeBuilder(Source& source, std::string_view text, bool (*is_long_array)(std::string_view),
              const std::function<void(const JsonValue&)>& read_item)
      : source_(source), text_(text), is_long_array_(is_long_array), read_item_(read_item) {}

  JsonValue run() && {
    const WatchedIterator begin{place_of(text_), &reached_};
    const WatchedIterator end{place_after(text_), &reached_};
    Json::sax_parse(begin, end, this, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
    return std::move(root_);
  }

  bool null() { return add(start(Kind::kNull, "")); }
  bool boolean(bool value) { return add(start(Kind::kBoolean, value ? "true" : "false")); }
  bool number_integer(std::int64_t value) { return add(start(Kind::kNumber, std::to_string(value))); }
  bool number_unsigned(std::uint64_t value) { return add(start(Kind::kNumber, std::to_string(value))); }
  // With one more zero, 1.024 cannot be taken for thousands.
  bool number_float(double /*value*/, const std::string& text) {
    return add(start(Kind::kNumber,
                     text.size() > 4 && text[text.size() - 4] == '.' && text.find_first_of("eE") == kNowhere
                         ? text + "0"
                         : text));
  }
  bool string(const std::string& text) { return add(start(Kind::kString, text)); }
  static bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Kind::kObject); }
  bool start_array(std::size_t /*size*/) { return open(Kind::kArray); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& text) {
    key_ = text;
    key_place_ = token_start();
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    const Place place = token_start();
    const std::string_view rest = text_.substr(static_cast<std::size_t>(place - text_.data()));
    if (rest.empty()) fail(place, "the JSON is cut short");
    if (is_letter(rest.front())) {
      fail(place, "invalid JSON: " + cite(rest.substr(0, rest.find_first_of(" \t\r\n,:]}"))) +
                      " cannot stand here without double quotes");
    }
    if (rest.front() == '\'') fail(place, "JSON needs double quotes, not single ones");
    // The library's message reads "[code] parse error at ... - cause; last read: ...".
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash == kNowhere ? cause.find("] ") + 2 : dash + 3);
    const bool closing =
        is_one_of(rest.front(), "]}") && trim(spanning(text_.substr(0, 0), rest.substr(0, 0))).ends_with(',');
    fail(place, "invalid JSON: " + printable(closing ? "a comma before the closing bracket"
                                                     : cause.substr(0, cause.find("; last read")),
                                             200));
  }

 private:
  /// Returns where the token that has just been read begins.
  Place token_start() {
    const Place end = place_after(text_);
    Place place = std::exchange(token_end_, reached_);
    // The parser reads one character past a number.
    if (std::exchange(after_number_, false) && place != end) --place;
    while (place != end && (is_space(*place) || is_one_of(*place, ",:/"))) {
      if (*place++ != '/') continue;
      const Place next =
          Tokens({place - 1, static_cast<std::size_t>(end - place + 1)}, Tokens::Language::kDot)
              .peek()
              .place();
      if (next < place) return next;
      place = next;
    }
    return place;
  }

  JsonValue start(Kind kind, std::string text) {
    const Place place = token_start();
    after_number_ = kind == Kind::kNumber;
    source_.check_limit(++held_, source_.limits().fields, "JSON values here", place);
    const bool member = !open_.empty() && open_.back().kind == Kind::kObject;
    return {kind, member ? key_ : "", std::move(text), member ? key_place_ : place};
  }

  bool open(Kind kind) {
    open_.push_back(start(kind, ""));
    source_.check_limit(open_.size(), source_.limits().depth, "nested brackets", open_.back().place);
    const bool member_of_root = open_.size() == 2 && open_[0].kind == Kind::kObject;
    if (kind == Kind::kObject) open_.back().items.reserve(kUsualMembers);
    if (kind == Kind::kArray && (open_.size() == 1 || (member_of_root && is_long_array_(key_)))) {
      long_array_depth_ = open_.size();
      held_outside_ = held_;
    }
    return true;
  }

  bool close() {
    token_start();
    if (open_.size() == long_array_depth_) long_array_depth_ = 0;
    JsonValue value = std::move(open_.back());
    open_.pop_back();
    return add(std::move(value));
  }

  bool add(JsonValue value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.size() == long_array_depth_) {
      value.key = open_.back().key;
      source_.attempt([&] { read_item_(value); });
      held_ = held_outside_;
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return !source_.stopped();
  }

  static constexpr std::size_t kUsualMembers = 6;

  Source& source_;
  std::string_view text_;
  bool (*is_long_array_)(std::string_view);
  const std::function<void(const JsonValue&)>& read_item_;
  Place reached_ = place_of(text_);
  Place token_end_ = place_of(text_);
  bool after_number_ = false;
  std::string key_;
  Place key_place_ = nullptr;
  JsonValue root_;
  std::vector<JsonValue> open_;
  std::size_t long_array_depth_ = 0;
  /// Says how many values are in memory, in all and outside the long array.
  std::size_t held_ = 0;
  std::size_t held_outside_ = 0;
};

}  // namespace

const JsonValue* JsonValue::find(std::string_view wanted) const {
  for (const JsonValue& item : items) {
    if (same_ignoring_case(item.key, wanted)) return item.kind == Kind::kNull ? nullptr : &item;
  }
  return nullptr;
}

const std::string& JsonValue::scalar() const {
  if (kind == Kind::kNull || kind == Kind::kArray || kind == Kind::kObject) {
    fail(place, "expected a number or a string" + (key.empty() ? "" : " for " + cite(key)));
  }
  return text;
}

std::optional<std::int64_t> check_version(const JsonValue& root) {
  const JsonValue* version = root.find("version");
  if (version == nullptr) return std::nullopt;
  const std::int64_t number = parse_number(version->scalar(), Quantity::kCount).value;
  if (number == 1 || number == 2) return number;
  fail(version->place,
       "this is version " + cite(version->text) + " of the format; only versions 1 and 2 are known");
}

bool starts_json(std::string_view text) {
  Tokens tokens(text, Tokens::Language::kDot);
  tokens.accept("[");
  if (!tokens.accept("{")) return false;
  // Keys in single quotes or none are taken too, so that the error is about JSON.
  const bool quoted = tokens.accept("'");
  if (tokens.take().is("}")) return true;
  if (quoted) tokens.accept("'");
  return tokens.peek().is(":");
}

bool has_root_key(std::string_view text, std::initializer_list<std::string_view> keys) {
  std::size_t depth = 0;
  for (Tokens tokens(text, Tokens::Language::kDot); !tokens.at(Token::Kind::kEnd);) {
    const Token token = tokens.take();
    if (token.is("{") || token.is("[")) ++depth;
    if ((token.is("}") || token.is("]")) && --depth == 0) break;
    if (token.is("\"") || (depth == 1 && token.is("["))) break;
    if (depth != 1 || token.kind != Token::Kind::kString || !tokens.peek().is(":")) continue;
    const std::string key = lower(unquote(token.text));
    if (key == "operators") break;
    if (std::ranges::find(keys, key) != keys.end()) return true;
  }
  return false;
}

JsonValue read_json(Source& source, std::string_view text, bool (*is_long_array)(std::string_view key),
                    const std::function<void(const JsonValue&)>& read_item) {
  return TreeBuilder(source, text, is_long_array, read_item).run();
}

}  // namespace remat::text
