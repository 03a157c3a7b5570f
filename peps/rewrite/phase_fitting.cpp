#include <cmath>

#include "peps/rewrite/phases.hpp"

namespace peps {
namespace {

std::vector<Phase> erlang(int count, double mean) {
  std::vector<Phase> phases(count, {count / mean, 0});
  phases.back() = {0, count / mean};
  return phases;
}

// Each phase spans one step of a grid of times, and the delay ends with the law's chance of ending near there. Phases
// add variance of their own, so the law is first drawn in towards its mean, to `spread` times its width.
struct Fit {
  std::vector<double> steps;
  std::vector<double> survival;  // After each phase.
  double mean = 0;
  double square = 0;

  Fit(const Shape& shape, int count, double top, double spread) {
    const double end = 1 + spread * (top - 1);
    const double growth = std::log1p(end * shape.variance());  // A long tail gets longer steps.
    const auto time = [&](double step) { return end * std::expm1(growth * step / count) / std::expm1(growth); };
    double alive = 1;
    for (int i = 1; i <= count && alive > 0; ++i) {
      const double step = steps.emplace_back(time(i) - time(i - 1));
      mean += alive * step;
      square += alive * 2 * step * time(i);
      alive = survival.emplace_back(i == count ? 0 : 1 - shape.cdf(1 + (time(i + 0.5) - 1) / spread));
    }
  }

  [[nodiscard]] double variance() const { return square / (mean * mean) - 1; }
};

}  // namespace

std::optional<std::vector<Phase>> exact_phases(const Law& law) {
  if (law.shape.base == Shape::Base::hyperexponential) {
    const double fast = 2 * law.shape.a / law.mean;
    const double slow = 2 * (1 - law.shape.a) / law.mean;
    const double going_on = (1 - law.shape.a) * (fast - slow);
    return std::vector<Phase>{{going_on, fast - going_on}, {0, slow}};
  }
  const int count = law.shape.erlang_phases();
  return count > 0 && count <= Expansion::most_phases ? std::optional(erlang(count, law.mean)) : std::nullopt;
}

std::vector<Phase> fitted_phases(const Law& law, int count) {
  const double variance = law.shape.variance();
  if (variance * count <= 1 || count == 1) return erlang(count, law.mean);
  double top = 1 + std::sqrt(variance);
  while (law.shape.cdf(top) < 1 - 0.1 / (count * count)) top *= 1.02;
  double spread = 2;
  for (double change = 1; change > 1e-9; change /= 2)
    spread += Fit(law.shape, count, top, spread).variance() > variance ? -change : change;
  const Fit fit(law.shape, count, top, spread);
  std::vector<Phase> phases;
  for (std::size_t i = 0; i < fit.steps.size(); ++i) {
    const double rate = fit.mean / law.mean / fit.steps[i];
    const double survives = std::min(1.0, fit.survival[i] / (i == 0 ? 1 : fit.survival[i - 1]));
    phases.push_back({rate * survives, rate * (1 - survives)});
  }
  return phases;
}

}  // namespace peps
