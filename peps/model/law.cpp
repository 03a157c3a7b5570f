#include "peps/model/law.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "peps/base/normal.hpp"

namespace peps {
namespace {

using Base = Shape::Base;

// The mean and the variance of the base variate.
std::pair<double, double> moments(const Shape& shape) {
  const double a = shape.a;
  const double b = shape.b;
  switch (shape.base) {
    case Base::none: return {1, 0};
    case Base::exponential: return {1, 1};
    case Base::gamma: return {a, a};
    case Base::hyperexponential: return {1, 0.5 / a + 0.5 / (1 - a) - 1};
    case Base::lognormal: return {std::exp(a * a / 2), std::exp(a * a) * std::expm1(a * a)};
    case Base::normal: {
      const double hazard = normal_density(1 / a) / normal_cdf(1 / a);
      return {1 + a * hazard, a * a * (1 - hazard / a - hazard * hazard)};
    }
    case Base::uniform: return {0.5, 1.0 / 12};
    case Base::triangular: return {(1 + a) / 3, (1 - a + a * a) / 18};
    case Base::beta: return {a / (a + b), a * b / ((a + b) * (a + b) * (a + b + 1))};
    case Base::empirical: break;
  }
  return {a, b};
}

}  // namespace

double Shape::scale() const { return (1 - floor) / moments(*this).first; }

double Shape::variance() const { return scale() * scale() * moments(*this).second; }

double Shape::cdf(double x) const {
  x = (x - floor) / scale();
  if (x < 0) return 0;
  switch (base) {
    case Base::none: return x >= 1 ? 1 : 0;
    case Base::exponential: return -std::expm1(-x);
    case Base::gamma:  // Wilson and Hilferty's cube root is all but exact where the series is too long.
      return a < 1e7 ? boost::math::gamma_p(a, x) : normal_cdf((std::cbrt(x / a) - 1 + 1 / (9 * a)) * 3 * std::sqrt(a));
    case Base::hyperexponential: return 1 - a * std::exp(-2 * a * x) - (1 - a) * std::exp(-2 * (1 - a) * x);
    case Base::lognormal: return normal_cdf(std::log(x) / a);
    case Base::normal: return 1 - normal_cdf((1 - x) / a) / normal_cdf(1 / a);
    case Base::uniform: return std::min(x, 1.0);
    case Base::triangular: return x >= 1 ? 1 : x < a ? x * x / a : 1 - (1 - x) * (1 - x) / (1 - a);
    case Base::beta: return x >= 1 ? 1 : boost::math::ibeta(a, b, x);
    case Base::empirical: break;
  }
  return static_cast<double>(std::ranges::upper_bound(*values, x) - values->begin()) /
         static_cast<double>(values->size());
}

int Shape::erlang_phases() const {
  if (base == Base::exponential) return 1;
  return base == Base::gamma && a < 1e6 && std::abs(a - std::round(a)) < 1e-12 * a ? static_cast<int>(std::round(a))
                                                                                   : 0;
}

}  // namespace peps
