#include "text/report/times.hpp"

#include <algorithm>
#include <array>

#include "remat/figures.hpp"

namespace remat::report {
namespace {

/// The symbols follow the order of TimeUnit.
constexpr std::array kSymbols = {"", " ns", " µs", " ms", " s"};

std::size_t index_of(TimeUnit unit) {
  return static_cast<std::size_t>(unit);
}

std::string without_last_zeros(std::string text) {
  if (text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// Returns the time, which is not negative, divided by 10^decimals.
std::string shifted(Time time, std::int32_t decimals) {
  std::string text = std::to_string(time);
  if (time == 0 || decimals == 0) return text;
  if (decimals < 0) return text.append(-decimals, '0');
  if (std::ssize(text) <= decimals) text.insert(0, decimals + 1 - text.size(), '0');
  return without_last_zeros(text.insert(text.size() - decimals, 1, '.'));
}

std::string all_digits(Time time, TimeScale scale) {
  const std::string text = exact_time(time, scale);
  const std::size_t point = std::min(text.find('.'), text.size());
  return grouped(std::stoll(text.substr(0, point))) + text.substr(point) + kSymbols[index_of(scale.unit)];
}

}  // namespace

std::string exact_time(Time time, TimeScale scale) {
  return shifted(time, scale.decimals);
}

std::string exact_microseconds(Time time, TimeScale scale) {
  constexpr std::array kDecimals = {0, 3, 0, -3, -6};
  return shifted(time, scale.decimals + kDecimals[index_of(scale.unit)]);
}

double in_units(double time, TimeScale scale) {
  double divisor = 1;
  for (std::int32_t i = 0; i < scale.decimals; ++i) divisor *= 10;
  return time / divisor;
}

std::string duration(Time time, TimeScale scale) {
  if (scale.unit == TimeUnit::kNone || time == 0) return all_digits(time, scale);
  std::size_t unit = index_of(scale.unit);
  double amount = in_units(static_cast<double>(time), scale);
  for (; amount < 1 && unit > index_of(TimeUnit::kNanosecond); --unit) amount *= 1000;
  if (amount < 1) return all_digits(time, scale);
  for (; amount >= 999.5 && unit < index_of(TimeUnit::kSecond); ++unit) amount /= 1000;
  return without_last_zeros(decimal(amount, amount < 10 ? 2 : (amount < 100 ? 1 : 0))) + kSymbols[unit];
}

std::string exact_duration(Time time, TimeScale scale) {
  const std::string exact = all_digits(time, scale);
  const std::string rounded = duration(time, scale);
  const bool same_unit = rounded.ends_with(kSymbols[index_of(scale.unit)]);
  return same_unit ? exact : exact + " (" + rounded + ")";
}

}  // namespace remat::report
