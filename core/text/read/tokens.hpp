#pragma once

#include <cstdint>
#include <string_view>

#include "text/read/source.hpp"

namespace remat::text {

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,
    kWord,
    kNumber,
    /// The token's text includes its quotes.
    kString,
    /// One character, `->`, `--` or `<<`; or the start of a string or comment that is never closed.
    kSymbol,
    /// The token is what follows `// remat:` on its line.
    kNote,
  };
  Kind kind = Kind::kEnd;
  std::string_view text;

  [[nodiscard]] Place place() const { return place_of(text); }
  /// Tells whether this is the given symbol, or the given word in any letter case.
  [[nodiscard]] bool is(std::string_view spelling) const;
};

/// Splits C++ or DOT into tokens, and skips comments and `#` lines. Copy it to look further ahead.
class Tokens {
 public:
  /// Only C++ has notes, and only DOT has strings of several lines.
  enum class Language : std::uint8_t { kCpp, kDot };

  Tokens(std::string_view text, Language language);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool at(Token::Kind kind) const { return next_.kind == kind; }
  Token take();
  /// Takes the next token if it is this symbol or word.
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Takes DOT's `<...>` string, which must be next, and returns what is inside.
  std::string_view take_html();

 private:
  /// Returns false if it stopped at a note or an unclosed comment, which is then the next token.
  bool skip_comments();
  void scan();
  void cut(Token::Kind kind, std::size_t length);

  std::string_view rest_;
  Language language_;
  Token next_;
};

}  // namespace remat::text
