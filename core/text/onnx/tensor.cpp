#include "text/onnx/tensor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string_view>

namespace remat::onnx {
namespace {

struct TypeFacts {
  std::string_view name;
  int bits;
};

/// The rows follow the order of TensorProto.DataType.
constexpr std::array<TypeFacts, 27> kTypes{{
    {"unknown", 0},    {"f32", 32},   {"u8", 8},         {"i8", 8},     {"u16", 16},  {"i16", 16},
    {"i32", 32},       {"i64", 64},   {"string", 0},     {"bool", 8},   {"f16", 16},  {"f64", 64},
    {"u32", 32},       {"u64", 64},   {"c64", 64},       {"c128", 128}, {"bf16", 16}, {"f8e4m3fn", 8},
    {"f8e4m3fnuz", 8}, {"f8e5m2", 8}, {"f8e5m2fnuz", 8}, {"u4", 4},     {"i4", 4},    {"f4e2m1", 4},
    {"f8e8m0", 8},     {"u2", 2},     {"i2", 2},
}};

const TypeFacts& facts_of(Type type) {
  return kTypes[static_cast<std::size_t>(type)];
}

[[noreturn]] void too_large() {
  throw TooLarge("a size is above the limit of " + std::to_string(kMaxValue));
}

}  // namespace

Type to_type(std::int64_t number) {
  return number > 0 && number < std::ssize(kTypes) ? static_cast<Type>(number) : Type::kUndefined;
}

int bits_of(Type type) {
  return facts_of(type).bits;
}

bool is_real(Type type) {
  return facts_of(type).name.starts_with('f') || facts_of(type).name == "bf16";
}

bool is_foldable(Type type) {
  if (type == Type::kFloat || type == Type::kDouble) return true;
  return type <= Type::kUint64 && bits_of(type) > 0 && !is_real(type);
}

double stored_as(Type type, double value) {
  if (type == Type::kDouble) return value;
  if (type == Type::kBool) return value != 0 ? 1 : 0;
  if (type == Type::kFloat)
    return std::abs(value) <= std::numeric_limits<float>::max() ? static_cast<float>(value) : value;
  const std::int64_t whole = saturated(value);
  const int bits = bits_of(type);
  if (bits == 64) return static_cast<double>(whole);
  const std::int64_t span = std::int64_t{1} << bits;
  const std::int64_t least = facts_of(type).name.starts_with('i') ? -span / 2 : 0;
  return static_cast<double>(((whole - least) & (span - 1)) + least);
}

std::int64_t saturated(double value) {
  constexpr auto kMost = static_cast<double>(kMaxValue);
  return std::isnan(value) ? 0 : static_cast<std::int64_t>(std::clamp(value, -kMost, kMost));
}

std::int64_t times(std::int64_t a, std::int64_t b) {
  if (a != 0 && std::abs(b) > kMaxValue / std::abs(a)) too_large();
  return a * b;
}

std::int64_t plus(std::int64_t a, std::int64_t b) {
  if (std::abs(a + b) > kMaxValue) too_large();
  return a + b;
}

std::int64_t product(std::span<const std::int64_t> dims) {
  std::int64_t result = 1;
  for (const std::int64_t dim : dims) result = times(result, dim);
  return result;
}

Bytes Tensor::bytes() const {
  if (bits_of(type) == 0) throw Invalid("the elements of " + text() + " have no fixed size");
  return plus(((elements() * bits_of(type)) + 7) / 8, 0);
}

std::string Tensor::text() const {
  return std::string(facts_of(type).name) + dims_text(dims);
}

Tensor sequence_of(std::vector<Dims> items, Type type) {
  std::int64_t elements = 0;
  for (const Dims& item : items) {
    check_dims(item);
    elements = plus(elements, product(item));
  }
  return {.type = type, .dims = {elements}, .items = std::move(items)};
}

void check_dims(const Dims& dims) {
  if (dims.size() > kMaxRank)
    throw TooLarge("a tensor has more dimensions than the limit of " + std::to_string(kMaxRank));
  std::int64_t elements = 1;
  for (const std::int64_t dim : dims) {
    if (dim < 0) throw Invalid("the shape " + dims_text(dims) + " has a negative dimension");
    elements = times(elements, std::max<std::int64_t>(dim, 1));
  }
}

std::string dims_text(const Dims& dims) {
  std::string text;
  for (const std::int64_t dim : dims) text += (text.empty() ? "" : ",") + std::to_string(dim);
  return '[' + text + ']';
}

}  // namespace remat::onnx
