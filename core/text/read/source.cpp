#include "text/read/source.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/decode.hpp"
#include "text/read/typography.hpp"

namespace remat::text {
namespace {

constexpr std::size_t kMaxMessageLength = 2000;

struct Failure : std::runtime_error {
  Failure(Place where, const std::string& message) : std::runtime_error(message), place(where) {}
  Place place;
};

}  // namespace

void fail(Place place, const std::string& message) {
  throw Failure(place, message);
}

Source::Source(std::string_view bytes, const Limits& limits) : limits_(limits) {
  Decoded decoded = decode(bytes, limits.bytes);
  if (!decoded.error.empty()) error(nullptr, decoded.error);
  if (!decoded.warning.empty()) warn(nullptr, decoded.warning);
  text_ = std::move(decoded.text);
  simplify_typography(text_);
}

void Source::blank(std::string_view part) {
  std::fill_n(text_.begin() + (part.data() - text_.data()), part.size(), ' ');
}

void Source::add_note(Note note) {
  const auto later = std::ranges::upper_bound(notes_, note.place, std::less<>(), &Note::place);
  notes_.insert(later, std::move(note));
}

void Source::error(Place place, std::string_view message) {
  if (errors_ == kMaxErrors) stopped_ = true;
  if (errors_++ < kMaxErrors) add_note({Diagnostic::Severity::kError, place, std::string(message)});
}

void Source::warn(Place place, std::string_view message) {
  if (warnings_++ < kMaxWarnings) add_note({Diagnostic::Severity::kWarning, place, std::string(message)});
}

void Source::pass_limit(std::size_t limit, std::string_view what, Place place) {
  stopped_ = true;
  fail(place, "there are more " + std::string(what) + " than the limit of " + std::to_string(limit));
}

bool Source::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Failure& failure) {
    error(failure.place, failure.what());
    return false;
  }
}

std::int64_t Source::number(std::string_view text, Quantity quantity, std::string_view what, Place place,
                            Bytes whole) {
  constexpr std::size_t kSafeDigits = 15;
  if (!text.empty() && text.size() <= kSafeDigits) {
    std::int64_t value = 0;
    std::size_t i = 0;
    for (; i < text.size() && is_digit(text[i]); ++i) value = (value * 10) + (text[i] - '0');
    if (i == text.size()) return value;
  }
  const Number number = parse_number(text, quantity, whole);
  if (!number.error.empty()) fail(place, std::string(what) + " " + cite(text) + " " + number.error);
  if (!number.warning.empty()) warn(place, std::string(what) + " " + cite(text) + " " + number.warning);
  return number.value;
}

std::int32_t Source::index(std::string_view text, std::string_view what, Place place) {
  const std::int64_t value = number(text, Quantity::kCount, what, place);
  if (!std::in_range<std::int32_t>(value)) fail(place, "no graph has so many " + std::string(what) + "s");
  return static_cast<std::int32_t>(value);
}

Diagnostic Source::locate(Place place, std::string_view message) {
  Diagnostic diagnostic{.message = printable(message, kMaxMessageLength)};
  if (place == nullptr) return diagnostic;
  const auto target = static_cast<std::size_t>(place - text_.data());
  if (target < cursor_.offset) cursor_ = {};
  for (; cursor_.offset < target; ++cursor_.offset) {
    const char c = text_[cursor_.offset];
    if (c == '\n' || (c == '\r' && text_[cursor_.offset + 1] != '\n')) {
      ++cursor_.line;
      cursor_.column = 1;
    } else if ((static_cast<unsigned char>(c) & 0xC0U) != 0x80) {
      ++cursor_.column;
    }
  }
  diagnostic.line = cursor_.line;
  diagnostic.column = cursor_.column;
  return diagnostic;
}

std::vector<Diagnostic> Source::diagnostics() {
  std::vector<Diagnostic> result;
  for (const Note& note : notes_) {
    result.push_back(locate(note.place, note.message));
    result.back().severity = note.severity;
  }
  if (errors_ > kMaxErrors) {
    result.push_back({.message = "there are more errors; only " + std::to_string(kMaxErrors) + " are shown"});
  } else if (warnings_ > kMaxWarnings) {
    result.push_back({.severity = Diagnostic::Severity::kWarning,
                      .message = "warnings not shown: " + std::to_string(warnings_ - kMaxWarnings)});
  }
  return result;
}

}  // namespace remat::text
