#include "text/read/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <optional>

#include "text/read/characters.hpp"

namespace remat::text {
namespace {

constexpr std::string_view kNotANumber = "is not a number";

Number failure(std::string_view error) {
  return {.error = std::string(error)};
}

Number too_large() {
  return failure("is above the limit of " + std::to_string(kMaxValue));
}

/// Lower-case ASCII, without the quotes of a spreadsheet cell.
std::string normalise(std::string_view text) {
  constexpr char32_t kFullWidthShift = 0xFEE0;
  const std::string bare = unquote(trim(text));
  std::string result;
  for (std::string_view rest = trim(bare); !rest.empty();) {
    char32_t code = take_code_point(rest);
    if (code >= '!' + kFullWidthShift && code <= '~' + kFullWidthShift) code -= kFullWidthShift;
    if (code == 0xA0 || code == 0x2009 || code == 0x202F) code = ' ';
    result += code < 0x80 ? lower(static_cast<char>(code)) : '?';
  }
  return result;
}

struct Unit {
  std::int64_t bytes = 1;
  /// This is true of a bare K, M or G, which people also use for powers of 1024.
  bool assumed = false;
};

std::optional<Unit> find_unit(std::string_view word) {
  if (word == "b" || word == "byte" || word == "bytes") return Unit{};
  const std::size_t power = word.empty() ? kNowhere : std::string_view("kmgtp").find(word.front());
  if (power == kNowhere) return std::nullopt;
  word.remove_prefix(1);
  const bool binary = word == "i" || word == "ib";
  if (!binary && !word.empty() && word != "b") return std::nullopt;
  Unit unit{.assumed = word.empty()};
  for (std::size_t i = 0; i <= power; ++i) unit.bytes *= binary ? 1024 : 1000;
  return unit;
}

/// Stands for `digits` times ten to the `exponent`.
struct Decimal {
  std::string digits;
  std::int64_t exponent = 0;
};

/// Tells whether `text` is digits in the groups of thousands, or of lakhs, with one kind of separator.
bool is_grouped(std::string_view text) {
  const std::size_t first = text.find_first_not_of("0123456789");
  if (first == kNowhere) return true;
  const char separator = text[first];
  if (first == 0 || !is_digit(text.back())) return false;
  const bool free_grouping = separator == '_' || separator == '\'';
  if (!free_grouping && (first > 3 || text.front() == '0')) return false;
  for (text.remove_prefix(first + 1);;) {
    const std::size_t size = text.find_first_not_of("0123456789");
    if (size == kNowhere) return free_grouping || text.size() == 3;
    if (text[size] != separator || !(free_grouping || size == 3 || (size == 2 && separator == ',')))
      return false;
    text.remove_prefix(size + 1);
  }
}

/// Finds the decimal mark, if there is one. Fails where the same text is two numbers in two countries.
std::string_view read_mantissa(std::string_view text, bool scaled, Decimal& decimal) {
  std::size_t mark = text.find_last_of(".,");
  if (mark != kNowhere && is_grouped(text)) {
    const bool only_one = text.find(text[mark]) == mark;
    const bool point = text[mark] == '.';
    if (only_one && point != scaled) {
      return point ? "is ambiguous: its point may mark thousands or decimals; write a whole number without it"
                   : "is ambiguous: its comma may mark thousands or decimals; leave it out or use a point";
    }
    if (!only_one || !point) mark = kNowhere;
  }
  const std::string_view whole = text.substr(0, mark);
  const std::string_view fraction = mark == kNowhere ? "" : text.substr(mark + 1);
  if (!is_grouped(whole) || !std::all_of(fraction.begin(), fraction.end(), is_digit)) return kNotANumber;
  if (mark != kNowhere && whole.find(text[mark]) != kNowhere) return kNotANumber;
  for (const char c : text) {
    if (is_digit(c)) decimal.digits += c;
  }
  decimal.exponent -= static_cast<std::int64_t>(fraction.size());
  return decimal.digits.empty() ? kNotANumber : "";
}

/// Removes an exponent such as "e+06" from the front of `text`.
std::optional<std::int64_t> take_exponent(std::string_view& text) {
  const std::size_t first = text.size() > 1 && is_one_of(text[1], "+-") ? 2 : 1;
  if (!text.starts_with('e') || first >= text.size() || !is_digit(text[first])) return std::nullopt;
  const bool negative = text[1] == '-';
  std::int64_t exponent = 0;
  for (text.remove_prefix(first); !text.empty() && is_digit(text.front()); text.remove_prefix(1)) {
    exponent = std::min((exponent * 10) + (text.front() - '0'), kMaxValue);
  }
  return negative ? -exponent : exponent;
}

/// Long multiplication, rounded down, since a double would be off by one for large sizes.
Number multiply(Decimal decimal, std::int64_t factor, bool& exact) {
  std::int64_t carry = 0;
  for (auto digit = decimal.digits.rbegin(); digit != decimal.digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + (carry % 10));
    carry /= 10;
  }
  const std::string product = std::to_string(carry) + decimal.digits;
  std::int64_t whole_digits = static_cast<std::int64_t>(product.size()) + decimal.exponent;
  std::int64_t value = 0;
  exact = true;
  for (const char digit : product) {
    if (whole_digits-- <= 0) {
      exact = exact && digit == '0';
    } else if (value = (value * 10) + (digit - '0'); value > kMaxValue) {
      return too_large();
    }
  }
  for (; whole_digits > 0 && value != 0; --whole_digits) {
    if (value *= 10; value > kMaxValue) return too_large();
  }
  return {value};
}

Number parse_hexadecimal(std::string_view digits) {
  std::uint64_t value = 0;
  const char* begin = digits.data();
  const char* end = begin + digits.size();
  const auto result = std::from_chars(begin, end, value, 16);
  if (digits.empty() || result.ptr != end) return failure(kNotANumber);
  if (result.ec != std::errc() || value > static_cast<std::uint64_t>(kMaxValue)) return too_large();
  return {static_cast<std::int64_t>(value)};
}

Number scale(Decimal decimal, std::string_view suffix, Quantity quantity, Bytes whole) {
  bool exact = true;
  if (suffix == "%" && quantity == Quantity::kBudget) {
    decimal.exponent -= 2;
    return multiply(decimal, std::min(whole, kMaxValue), exact);
  }
  if (!suffix.empty() && quantity == Quantity::kCount) return failure("must be a whole number with no unit");
  const std::optional<Unit> unit = suffix.empty() ? Unit{} : find_unit(suffix);
  if (!unit) return failure("has an unknown unit; use B, kB, MB, GB, TB, KiB, MiB, GiB or TiB");
  Number number = multiply(decimal, unit->bytes, exact);
  if (!number.error.empty()) return number;
  if (!exact && unit->bytes == 1) {
    return failure(quantity == Quantity::kCount ? "is not a whole number" : "is not a whole number of bytes");
  }
  if (!exact && quantity == Quantity::kSize && ++number.value > kMaxValue) return too_large();
  if (unit->assumed) number.warning = "was read in powers of 1000; write a unit such as MB or MiB to be sure";
  return number;
}

Number parse_spelled(std::string_view text, Quantity quantity, Bytes whole) {
  if (quantity == Quantity::kBudget && text == "unlimited") return {kMaxValue};
  if (text.starts_with('-') && looks_numeric(text)) return failure("is negative");
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x")) return parse_hexadecimal(text.substr(2));
  const std::string_view mantissa = text.substr(0, text.find_first_not_of("0123456789.,_' "));
  text.remove_prefix(mantissa.size());
  const std::optional<std::int64_t> exponent = take_exponent(text);
  const std::string_view suffix = trim(text);
  if (suffix != "%" && !std::all_of(suffix.begin(), suffix.end(), is_letter)) return failure(kNotANumber);
  const bool scaled = exponent || !(suffix.empty() || suffix.starts_with('b'));
  Decimal decimal{.exponent = exponent.value_or(0)};
  const std::string_view error = read_mantissa(trim(mantissa), scaled, decimal);
  return error.empty() ? scale(decimal, suffix, quantity, whole) : failure(error);
}

/// Says all of a Fraction but its value, which is in `decimal`.
Fraction read_decimal(std::string_view rest, char mark, Decimal& decimal) {
  constexpr std::int64_t kMostCounted = 1000;
  std::string mantissa(trim(rest.substr(0, rest.find_first_not_of("0123456789.,_' "))));
  rest.remove_prefix(std::min(rest.find_first_not_of("0123456789.,_' "), rest.size()));
  const std::optional<std::int64_t> exponent = take_exponent(rest);
  if (!rest.empty())
    return {.error = mantissa.empty() || !is_letter(rest.back()) ? std::string(kNotANumber)
                                                                 : "must be a number with no unit"};
  Fraction result;
  const std::size_t last = mantissa.find_last_of(".,");
  const bool two_ways = last != kNowhere && is_grouped(mantissa) && mantissa.find(mantissa[last]) == last;
  // With one more zero, it cannot be taken for thousands.
  if (two_ways && (exponent || mantissa[last] == (mark == '\0' ? '.' : mark))) {
    mantissa += '0';
  } else if (two_ways) {
    mantissa.erase(last, 1);
  }
  result.two_ways = two_ways && !exponent;
  decimal.exponent = exponent.value_or(0);
  if (const std::string_view error = read_mantissa(mantissa, false, decimal); !error.empty())
    return {.error = std::string(error)};
  if (const std::size_t digit = decimal.digits.find_last_not_of('0'); digit != kNowhere) {
    const std::int64_t zeros = std::ssize(decimal.digits) - 1 - static_cast<std::int64_t>(digit);
    result.decimals =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(-decimal.exponent - zeros, 0, kMostCounted));
  }
  if (!two_ways && last != kNowhere && !is_grouped(mantissa)) result.mark = mantissa[last];
  return result;
}

}  // namespace

Number parse_number(std::string_view text, Quantity quantity, Bytes whole) {
  return parse_spelled(normalise(text), quantity, whole);
}

Fraction parse_fraction(std::string_view text, std::int32_t decimals, char mark) {
  std::string plain = normalise(text);
  if (plain.starts_with('+')) plain.erase(0, 1);
  if (plain.starts_with("0x") || plain.starts_with('-')) {
    const Number number = parse_number(plain, Quantity::kCount);
    if (!number.error.empty()) return {.error = number.error};
    plain = std::to_string(number.value);
  }
  Decimal decimal;
  Fraction result = read_decimal(plain, mark, decimal);
  if (!result.error.empty()) return result;
  decimal.exponent += decimals;
  bool exact = true;
  const Number whole = multiply(decimal, 1, exact);
  const Number doubled = multiply(decimal, 2, exact);
  result.value = doubled.error.empty() ? (doubled.value + 1) / 2 : whole.value;
  result.error = whole.error;
  return result;
}

std::optional<double> parse_real(std::string_view text) {
  const std::string plain = normalise(text);
  Decimal decimal;
  if (!read_decimal(std::string_view(plain).substr(plain.starts_with('+') ? 1 : 0), '.', decimal)
           .error.empty())
    return std::nullopt;
  // Without a point, the locale has no say.
  char* end = nullptr;
  return std::strtod((decimal.digits + 'e' + std::to_string(decimal.exponent)).c_str(), &end);
}

bool is_percentage(std::string_view text) {
  return normalise(text).ends_with('%');
}

bool names_bytes(std::string_view text) {
  const std::string plain = normalise(text);
  return !plain.starts_with("0x") && is_size_unit(trim(plain.substr(plain.find_last_of("0123456789.") + 1)));
}

bool is_size_unit(std::string_view word) {
  return find_unit(lower(word)).has_value();
}

bool looks_numeric(std::string_view text) {
  if (!text.empty() && is_digit(text.front())) return true;
  const std::string plain = normalise(text);
  const std::size_t first = plain.find_first_not_of("+-.");
  return first <= 2 && is_digit(plain[first]);
}

}  // namespace remat::text
