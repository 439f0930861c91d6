#include "text/onnx/formula.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "text/read/characters.hpp"

namespace remat::onnx {
namespace {

/// Callers bound the text's length, and so how deep this recurses.
class Formula {
 public:
  Formula(std::string_view text, const std::function<double(std::string_view)>& value_of)
      : rest_(text::trim(text)), value_of_(value_of) {}

  std::optional<double> run() && {
    const double value = sum();
    return is_valid_ && rest_.empty() ? std::optional(value) : std::nullopt;
  }

 private:
  bool accept(std::string_view symbol) {
    if (!is_valid_ || !rest_.starts_with(symbol)) return false;
    rest_ = text::trim(rest_.substr(symbol.size()));
    return true;
  }

  double sum() {
    for (double value = term();;) {
      if (accept("+")) {
        value += term();
      } else if (accept("-")) {
        value -= term();
      } else {
        return value;
      }
    }
  }

  static double remainder_of(double a, double b) { return a - (b * std::floor(a / b)); }

  double term() {
    for (double value = factor();;) {
      if (accept("*")) {
        value *= factor();
      } else if (accept("//")) {
        value = std::floor(value / factor());
      } else if (accept("/")) {
        value /= factor();
      } else if (accept("%")) {
        value = remainder_of(value, factor());
      } else {
        return value;
      }
    }
  }

  double factor() {
    constexpr double kMaxExponent = 64;
    if (accept("-")) return -factor();
    const double base = operand();
    if (!accept("**")) return base;
    const double exponent = factor();
    is_valid_ = is_valid_ && exponent >= 0 && exponent <= kMaxExponent && exponent == std::floor(exponent);
    double power = 1;
    for (int i = 0; is_valid_ && i < exponent; ++i) power *= base;
    return power;
  }

  double operand() {
    const auto is_word_part = [](char c) { return text::is_letter(c) || text::is_digit(c) || c == '_'; };
    const std::string_view word =
        rest_.substr(0, std::ranges::find_if_not(rest_, is_word_part) - rest_.begin());
    accept(word);
    if (accept("(")) return call(text::lower(word));
    is_valid_ = is_valid_ && !word.empty();
    if (!std::ranges::all_of(word, text::is_digit)) return value_of_(word);
    double number = 0;
    for (const char digit : word) number = (10 * number) + (digit - '0');
    return number;
  }

  /// Plain brackets are a function with no name.
  double call(const std::string& name) {
    std::vector<double> values{sum()};
    while (accept(",")) values.push_back(sum());
    is_valid_ = accept(")");
    if (name == "max") return std::ranges::max(values);
    if (name == "min") return std::ranges::min(values);
    if (values.size() == 2 && (name == "mod" || name == "pythonmod"))
      return remainder_of(values[0], values[1]);
    if (values.size() == 2 && name == "floordiv") return std::floor(values[0] / values[1]);
    if (values.size() == 2 && name == "inttruediv") return values[0] / values[1];
    is_valid_ = is_valid_ && values.size() == 1;
    if (name == "floor" || name == "floortoint") return std::floor(values[0]);
    if (name == "ceiling" || name == "ceil" || name == "ceiltoint") return std::ceil(values[0]);
    if (name == "trunctoint") return std::trunc(values[0]);
    is_valid_ = is_valid_ && (name.empty() || name == "tofloat");
    return values[0];
  }

  std::string_view rest_;
  const std::function<double(std::string_view)>& value_of_;
  bool is_valid_ = true;
};

}  // namespace

std::optional<double> evaluate_formula(std::string_view formula,
                                       const std::function<double(std::string_view)>& value_of) {
  return Formula(formula, value_of).run();
}

}  // namespace remat::onnx
