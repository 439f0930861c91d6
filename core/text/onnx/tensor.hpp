#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "remat/graph.hpp"

namespace remat::onnx {

/// The model is damaged, contradicts itself, or passes a limit.
struct Invalid : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A limit is passed. Unlike other faults, this one cannot be got round by another branch or way of
/// inferring.
struct TooLarge : Invalid {
  using Invalid::Invalid;
};

/// A node cannot run on inputs of these shapes.
struct Contradiction : Invalid {
  using Invalid::Invalid;
};

/// A shape cannot be inferred, though the file may state it.
struct Unknown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// TensorProto.DataType. Only those that the rules name are listed.
enum class Type : std::uint8_t {
  kUndefined = 0,
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kDouble = 11,
  kUint32 = 12,
  kUint64 = 13,
};

/// kUndefined for a number that names no type.
[[nodiscard]] Type to_type(std::int64_t number);
/// 0 for strings and unknown types.
[[nodiscard]] int bits_of(Type type);
[[nodiscard]] bool is_real(Type type);
/// Tells whether constant folding can compute with it.
[[nodiscard]] bool is_foldable(Type type);
/// Returns the value as the type would store it.
[[nodiscard]] double stored_as(Type type, double value);

using Dims = std::vector<std::int64_t>;

inline constexpr std::size_t kMaxRank = 32;

/// Within plus or minus kMaxValue, so that sums of a few cannot overflow. Slices end at 2^63 - 1.
[[nodiscard]] std::int64_t saturated(double value);
/// These throw Invalid beyond kMaxValue.
[[nodiscard]] std::int64_t times(std::int64_t a, std::int64_t b);
[[nodiscard]] std::int64_t plus(std::int64_t a, std::int64_t b);
[[nodiscard]] std::int64_t product(std::span<const std::int64_t> dims);

struct Tensor {
  Type type = Type::kUndefined;
  Dims dims;
  /// In row-major order, for a small constant. Doubles hold every size exactly.
  std::optional<std::vector<double>> values;
  /// Set for a sequence of tensors, whose `dims` are its number of elements in all.
  std::optional<std::vector<Dims>> items;
  /// Its dimensions, or the values taken from them, are the largest that data could make them.
  bool at_most = false;
  /// It comes from an input with a free dimension.
  bool follows_dims = false;
  /// It is a constant, but its values are in another file.
  bool is_external = false;

  [[nodiscard]] std::int64_t elements() const { return product(dims); }
  /// Throws Invalid for a type with no fixed size.
  [[nodiscard]] Bytes bytes() const;
  /// Such as `f32[8,1024,768]`.
  [[nodiscard]] std::string text() const;
};

/// A sequence is one result, as large as its tensors together.
[[nodiscard]] Tensor sequence_of(std::vector<Dims> items, Type type);

/// Throws Invalid unless a tensor can have these dimensions.
void check_dims(const Dims& dims);
[[nodiscard]] std::string dims_text(const Dims& dims);

}  // namespace remat::onnx
