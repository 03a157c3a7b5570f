// A computed number with proved bounds on the true one.
#pragma once

#include <algorithm>
#include <cfloat>

#include "peps/model/operators.hpp"

namespace peps {

/// The largest relative error of one rounding.
constexpr double unit_roundoff = DBL_EPSILON / 2;

/// Covers the roundings made in computing a bound itself.
constexpr double safety = 1 + 1e-6;

struct Estimate {
  double value = 0;
  Enclosure bounds = {{0, 0}};
  Interval range = {0, 0};  ///< What it could be for any distribution at all.

  static Estimate exactly(double value) { return {value, {{value, value}}, {value, value}}; }

  /// Within `error` of `value`, and within `range`.
  static Estimate near(double value, double error, Interval range) {
    const Enclosure point{{value, value}};
    const Enclosure bounds = error == 0 ? point : apply(Op::add, point, Enclosure{{-error, error}});
    return Estimate{value, bounds, range}.within(range);
  }

  /// With the knowledge that it lies in `limits`.
  [[nodiscard]] Estimate within(Interval limits) const {
    return {std::fmin(std::fmax(value, limits.low), limits.high),
            {{std::fmax(bounds.low, limits.low), std::fmin(bounds.high, limits.high)}},
            limits};
  }

  /// Infinite if nothing is known.
  [[nodiscard]] double error() const {
    if (bounds.is_point() && bounds.low == value) return 0;
    if (!bounds.is_finite()) return infinity;
    return std::nextafter(std::max(value - bounds.low, bounds.high - value), infinity);
  }

  /// Whether the error is small relative to the value, or else to the largest that the value could be.
  [[nodiscard]] bool meets(double tolerance, double floor) const {
    if (!std::isfinite(value)) return error() == 0;
    return error() <= tolerance * std::abs(value) || (range.is_finite() && error() <= floor * range.magnitude());
  }
};

inline Estimate apply(Op op, const Estimate& a, const Estimate& b) {
  return {apply(op, a.value, b.value), apply(op, a.bounds, b.bounds), apply(op, a.range, b.range)};
}

}  // namespace peps
