// Moments and percentiles of a sample.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

namespace peps {

/// Sums of the powers of the values' differences from an origin. One that is near their mean keeps digits from
/// cancelling.
struct Moments {
  using Powers = std::array<double, 4>;

  double origin = 0;
  double count = 0;
  Powers sums{};  ///< Of the first power to the fourth.

  [[nodiscard]] static Powers powers(double x) { return {x, x * x, x * x * x, (x * x) * (x * x)}; }

  /// The first value becomes the origin.
  void add(double value) {
    if (count++ == 0 && std::isfinite(value)) origin = value;
    const Powers terms = powers(value - origin);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += terms[i];
  }

  [[nodiscard]] double mean() const { return origin + shift(); }
  /// The second to the fourth moments about the mean.
  [[nodiscard]] double second() const { return std::max(0.0, sums[1] / count - shift() * shift()); }
  [[nodiscard]] double third() const { return sums[2] / count - shift() * (3 * second() + shift() * shift()); }
  [[nodiscard]] double fourth() const {
    return sums[3] / count - shift() * (4 * third() + shift() * (6 * second() + shift() * shift()));
  }
  /// The root of the unbiased variance.
  [[nodiscard]] double deviation() const { return std::sqrt(second() * count / (count - 1)); }

 private:
  [[nodiscard]] double shift() const { return sums[0] / count; }
};

/// Among sorted values, the index of the least that has at least `below` of them at or before it.
inline std::size_t percentile_index(double below, double count) {
  return static_cast<std::size_t>(std::clamp(std::ceil(below), 1.0, count)) - 1;
}

}  // namespace peps
