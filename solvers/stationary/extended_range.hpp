// Non-negative numbers with the precision of a double and a far wider range.
#pragma once

#include <cmath>
#include <cstdint>
#include <utility>

namespace peps {

/// Each operation makes one rounding, and never overflows or underflows.
class ExtendedRangeDouble {
 public:
  ExtendedRangeDouble() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  ExtendedRangeDouble(double value) : ExtendedRangeDouble(value, 0) {}

  friend ExtendedRangeDouble operator*(ExtendedRangeDouble a, ExtendedRangeDouble b) {
    return {a.fraction_ * b.fraction_, a.scale_ + b.scale_};
  }
  friend ExtendedRangeDouble operator/(ExtendedRangeDouble a, ExtendedRangeDouble b) {
    return {a.fraction_ / b.fraction_, a.scale_ - b.scale_};
  }
  friend bool operator<(ExtendedRangeDouble a, ExtendedRangeDouble b) {
    return std::pair(a.scale_, a.fraction_) < std::pair(b.scale_, b.fraction_);
  }
  ExtendedRangeDouble& operator+=(ExtendedRangeDouble other) {
    if (scale_ < other.scale_) std::swap(*this, other);
    if (scale_ - other.scale_ > 1) return *this;
    return *this = {fraction_ + (scale_ == other.scale_ ? other.fraction_ : other.fraction_ / unit), scale_};
  }

  explicit operator double() const {
    return std::ldexp(fraction_,
                      static_cast<int>(std::fmax(-8, std::fmin(8, static_cast<double>(scale_)))) * unit_bits);
  }

 private:
  static constexpr int unit_bits = 256;
  static constexpr double unit = 0x1p256;
  static constexpr std::int64_t scale_of_zero = INT64_MIN / 4;

  ExtendedRangeDouble(double fraction, std::int64_t scale)
      : fraction_(fraction), scale_(fraction == 0 ? scale_of_zero : scale) {
    for (; fraction_ >= 0x1p128; ++scale_) fraction_ /= unit;
    for (; fraction_ < 0x1p-128 && fraction_ != 0; --scale_) fraction_ *= unit;
  }

  double fraction_ = 0;
  std::int64_t scale_ = scale_of_zero;  // The value is fraction * unit^scale.
};

}  // namespace peps
