// Times taken as normal.
#pragma once

#include <algorithm>

#include "peps/base/normal.hpp"

namespace peps {

struct Normal {
  double mean = 0;
  double variance = 0;

  Normal operator+(const Normal& other) const { return {mean + other.mean, variance + other.variance}; }
};

struct Maximum : Normal {
  double first_share;  ///< The probability that the first is the greater.
};

/// Clark's moments of the greater of two jointly normal times. They are taken about the greater mean, so nothing
/// cancels.
inline Maximum maximum(const Normal& a, const Normal& b, double covariance = 0) {
  const double spread = std::sqrt(std::max(0.0, a.variance + b.variance - 2 * covariance));
  if (!(std::abs(a.mean - b.mean) < 8 * spread)) return a.mean >= b.mean ? Maximum{a, 1} : Maximum{b, 0};
  const double origin = std::max(a.mean, b.mean);
  const double x = a.mean - origin;
  const double y = b.mean - origin;
  const double p = normal_cdf((x - y) / spread);
  const double peak = spread * normal_density((x - y) / spread);
  const double mean = x * p + y * (1 - p) + peak;
  const double square = (x * x + a.variance) * p + (y * y + b.variance) * (1 - p) + (x + y) * peak;
  return {{origin + mean, std::max(0.0, square - mean * mean)}, p};
}

}  // namespace peps
