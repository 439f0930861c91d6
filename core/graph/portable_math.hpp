#pragma once

#include <bit>
#include <cstdint>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

// The platforms' maths libraries round differently, and a search must decide alike on all of them.
// These use only IEEE arithmetic, and are good to about five digits.
namespace remat {

/// Replaces std::max, which browsers compile to a branch. This becomes one instruction.
inline double larger(double a, double b) {
#ifdef __wasm_simd128__
  return wasm_f64x2_extract_lane(wasm_f64x2_pmax(wasm_f64x2_splat(a), wasm_f64x2_splat(b)), 0);
#else
  return a < b ? b : a;
#endif
}

/// Returns the natural logarithm. The caller must pass a positive, normal number.
inline double portable_log(double x) {
  const auto bits = std::bit_cast<std::uint64_t>(x);
  const int exponent = static_cast<int>(bits >> 52U) - 1023;
  const auto mantissa = std::bit_cast<double>((bits & ((1ULL << 52U) - 1)) | (1023ULL << 52U));
  const double z = (mantissa - 1) / (mantissa + 1);
  const double z2 = z * z;
  return exponent * 0.6931471805599453 + 2 * z * (1 + z2 * (1.0 / 3 + z2 * (0.2 + z2 * (1.0 / 7 + z2 / 9))));
}

/// e to the power x, for x from -50 to 50.
inline double portable_exp(double x) {
  const double small = x / 1024;
  double result = 1 + small * (1 + small * (0.5 + small * (1.0 / 6 + small / 24)));
  for (int i = 0; i < 10; ++i) result *= result;
  return result;
}

/// The value a `share` of the way from `from` to `to` on a logarithmic scale. Both must be positive.
inline double geometric_blend(double from, double to, double share) {
  return from * portable_exp(share * portable_log(to / from));
}

}  // namespace remat
