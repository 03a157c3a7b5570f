// Numbers in twice the precision of a double. Kernels have the same arithmetic in vector lanes, as `PrecisePack`.
#pragma once

#include <cmath>

namespace peps {

/// The number high + low. Each of `+`, `*` and `/` errs by less than `error` of its operands' magnitudes.
struct DoubleDouble {
  static constexpr double error = 0x1p-102;  ///< 16 times the square of the unit roundoff.

  double high = 0;
  double low = 0;

  /// Carries its rounding error in `low` (Knuth's TwoSum). The value of such a sum is within 2 roundings of the sum of
  /// the terms' magnitudes from the exact one.
  DoubleDouble& operator+=(double term) {
    const double total = high + term;
    const double taken = total - high;
    low += (high - (total - taken)) + (term - taken);
    high = total;
    return *this;
  }
  DoubleDouble& operator+=(const DoubleDouble& other) {
    low += other.low;
    return *this += other.high;
  }
  [[nodiscard]] double value() const { return high + low; }

  /// Unlike `+=`, this keeps `low` within a rounding of `high`, as products need.
  friend DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
    a += b;
    const double rounded = a.value();
    return {rounded, a.low - (rounded - a.high)};
  }
  friend DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
    const double rounded = a.high * b.high;
    return {rounded, std::fma(a.high, b.high, -rounded) + (a.high * b.low + a.low * b.high)};
  }
  friend DoubleDouble operator/(DoubleDouble a, double b) {
    const double rounded = a.high / b;
    return {rounded, (std::fma(-rounded, b, a.high) + a.low) / b};
  }
};

}  // namespace peps
