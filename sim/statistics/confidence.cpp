#include "sim/statistics/confidence.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace peps {

double half_width(double standard_error, std::uint64_t values, double shift) {
  const double factor =
      quantile(boost::math::students_t(static_cast<double>(std::max<std::uint64_t>(values, 2) - 1)), 0.975);
  return std::abs(shift) + std::hypot(factor * standard_error, shift);
}

double excess_of(std::span<const Result> results, double precision) {
  double worst = 0;
  for (const Result& result : results) {
    if (!(result.error > 0)) continue;
    worst = std::max(worst, result.value == 0 ? std::sqrt(result.error) / precision
                                              : result.error / (precision * std::abs(result.value)));
  }
  return worst;
}

}  // namespace peps
