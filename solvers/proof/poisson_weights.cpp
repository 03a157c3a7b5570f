#include "solvers/proof/poisson_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solvers/proof/estimate.hpp"

namespace peps {

// Bernstein's inequality: P(N <= m - x) <= exp(-x^2 / 2m) and P(N >= m + x) <= exp(-x^2 / (2m + 2x/3)).
PoissonWeights::PoissonWeights(double time, double step, bool discrete)
    : time_(time), step_(step), mean_(time / step), first_(mean_), last_(mean_) {
  if (discrete || mean_ == 0) return;
  const double exponent = std::log(100 / lost);
  first_ = std::max(0.0, std::floor(mean_ - std::sqrt(2 * exponent * mean_)));
  last_ = std::ceil(mean_ + exponent / 3 + std::sqrt(exponent * exponent / 9 + 2 * exponent * mean_));
}

// Outwards from the mode, by the ratio of neighbours, and then normalised.
void PoissonWeights::fill() {
  const std::size_t size = width_ = static_cast<std::size_t>(last_ - first_) + 1;
  const auto mode = static_cast<std::size_t>(std::floor(mean_) - first_);
  chances_.assign(size, 1);
  for (std::size_t i = mode + 1; i < size; ++i)
    chances_[i] = chances_[i - 1] * mean_ / (first_ + static_cast<double>(i));
  for (std::size_t i = mode; i > 0; --i) chances_[i - 1] = chances_[i] * (first_ + static_cast<double>(i)) / mean_;
  const double mass = std::accumulate(chances_.begin(), chances_.end(), 0.0);
  for (double& chance : chances_) chance /= mass;
  beyond_.resize(size);
  excess_.resize(size);
  std::exclusive_scan(chances_.rbegin(), chances_.rend(), beyond_.rbegin(), 0.0);
  std::exclusive_scan(beyond_.rbegin(), beyond_.rend(), excess_.rbegin(), 0.0);
}

double PoissonWeights::weight(Reading reading, double steps) {
  if (steps < first_) return reading == Reading::instant ? 0 : step_;
  if (steps > last_) return 0;
  if (chances_.empty()) fill();
  const auto at = static_cast<std::size_t>(steps - first_);
  return reading == Reading::instant ? chances_[at] : step_ * beyond_[at];
}

double PoissonWeights::weight_after(Reading reading, double steps) {
  if (steps < first_) return reading == Reading::instant ? 1 : std::fma(-step_, steps + 1, time_);
  if (steps > last_) return 0;
  if (chances_.empty()) fill();
  const auto at = static_cast<std::size_t>(steps - first_);
  return reading == Reading::instant ? beyond_[at] : step_ * excess_[at];
}

// For each step of the window: two roundings in the recurrence and one for the rounded mean, twice over through the
// normalisation, and one in each of three sums.
double PoissonWeights::relative_error() const { return (9 * static_cast<double>(width_) + 4) * unit_roundoff; }

void PoissonWeights::release() {
  for (std::vector<double>* table : {&chances_, &beyond_, &excess_}) *table = std::vector<double>();
}

}  // namespace peps
