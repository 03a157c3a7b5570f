// The standard normal law.
#pragma once

#include <cmath>
#include <numbers>

namespace peps {

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }
inline double normal_density(double z) { return std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2; }

}  // namespace peps
