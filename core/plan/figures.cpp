#include "remat/figures.hpp"

#include <array>
#include <cmath>

namespace remat::report {

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string decimal(double number, int digits) {
  std::int64_t scale = 1;
  for (int i = 0; i < digits; ++i) scale *= 10;
  const std::int64_t scaled = std::llround(number * static_cast<double>(scale));
  const std::string whole = grouped(scaled / scale);
  return digits == 0 ? whole : whole + "." + std::to_string(scale + scaled % scale).substr(1);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return grouped(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string rounded_bytes(Bytes bytes) {
  if (bytes < 1024) return grouped(bytes) + " B";
  constexpr std::array kUnits = {" KiB", " MiB", " GiB", " TiB", " PiB"};
  // In hundredths, as integers: a double would lose the last byte of a large size.
  const auto hundredths_of = [&](std::size_t unit) {
    const Bytes size = Bytes{1024} << (10 * unit);
    return bytes / size * 100 + (bytes % size * 100 + size - 1) / size;
  };
  std::size_t unit = 0;
  while (hundredths_of(unit) >= 1024 * 100 && unit + 1 < kUnits.size()) ++unit;
  const std::int64_t hundredths = hundredths_of(unit);
  return decimal(static_cast<double>(hundredths) / 100, hundredths >= 1000 && hundredths % 10 == 0 ? 1 : 2) +
         kUnits[unit];
}

std::string exact_bytes(Bytes bytes) {
  return counted(bytes, "byte") + (bytes < 1024 ? "" : " (" + rounded_bytes(bytes) + ")");
}

std::string overrun(Bytes memory, Bytes budget, bool in_slots) {
  // Teaching examples stay bare.
  constexpr Bytes kLeastWithUnit = 10'000;
  if (in_slots || memory < kLeastWithUnit) {
    return "needs " + std::to_string(memory) + (in_slots ? " slots, " : " bytes, ") +
           std::to_string(memory - budget) + " over the budget of " + std::to_string(budget);
  }
  return "needs " + exact_bytes(memory) + ", " + rounded_bytes(memory - budget) + " over the budget of " +
         rounded_bytes(budget);
}

std::string percent(std::int64_t part, std::int64_t whole) {
  if (part == 0) return "0%";
  return whole == 0 ? "over 100%" : percent(static_cast<double>(part) / static_cast<double>(whole));
}

std::string percent(double share) {
  if (share == 0) return "0%";
  if (share == 1) return "100%";
  const double amount = 100 * share;
  if (amount < 0.005) return "<0.01%";
  if (amount >= 99.95 && amount < 100.05) return share < 1 ? ">99.9%" : ">100%";
  return decimal(amount, amount < 10 ? 2 : (amount < 1000 ? 1 : 0)) + "%";
}

}  // namespace remat::report
