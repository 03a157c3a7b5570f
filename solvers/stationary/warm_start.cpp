#include "solvers/stationary/warm_start.hpp"

namespace peps {

// Least squares by Gram-Schmidt on the differences from the latest residual. `recipes` says which combination of the
// distributions each orthonormal vector is the residual of.
Vector ChainWarmStart::best_guess(const Descriptor& q) const {
  const std::size_t count = distributions.size();
  Vector guess(q.size());
  q.multiply({}, distributions[0], guess);
  std::vector<Vector> basis;
  std::vector<std::vector<double>> recipes;
  std::vector<double> weights(count);
  weights[0] = 1;
  for (std::size_t i = 1; i < count; ++i) {
    Vector next(q.size());
    q.multiply({}, distributions[i], next);
    combine(next, {{1, &next}, {-1, &guess}});
    std::vector<double> recipe(count);
    recipe[0] = -1;
    recipe[i] = 1;
    const double before = dot(next, next);
    double left = before;
    for (int pass = 0; pass < 2; ++pass) {
      const std::vector<double> overlaps = project(next, basis, basis.size());
      left = accumulate(next, -1, overlaps, basis);
      for (std::size_t j = 0; j < basis.size(); ++j) {
        for (std::size_t k = 0; k < count; ++k) recipe[k] -= overlaps[j] * recipes[j][k];
      }
    }
    if (!(left > 1e-22 * before)) continue;
    combine(next, {{1 / std::sqrt(left), &next}});
    const double share = dot(next, guess);
    for (std::size_t k = 0; k < count; ++k) weights[k] -= share * (recipe[k] /= std::sqrt(left));
    basis.push_back(std::move(next));
    recipes.push_back(std::move(recipe));
  }
  guess.fill(0);
  accumulate(guess, 1, weights, distributions);
  return guess;
}

}  // namespace peps
