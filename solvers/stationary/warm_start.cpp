#include "solvers/stationary/warm_start.hpp"

#include <Eigen/Core>

namespace peps {

// Least squares over the differences of the residuals from the latest one. Gram-Schmidt, twice over, factors them as an
// orthonormal basis times a triangle, and leaves out any that the others already span.
Vector ChainWarmStart::best_guess(const Operator& q) const {
  constexpr double least_new_square = 1e-22;  // Of a difference's own.
  const auto count = std::ssize(distributions);
  Vector guess(q.size());
  q.multiply({}, distributions[0], guess);
  std::vector<Vector> basis;
  std::vector<std::ptrdiff_t> used;
  Eigen::MatrixXd triangle = Eigen::MatrixXd::Zero(count, count);
  for (std::ptrdiff_t i = 1; i < count; ++i) {
    const auto rank = std::ssize(basis);
    Vector next(q.size());
    q.multiply({}, distributions[i], next);
    combine(next, {{1, &next}, {-1, &guess}});
    const double before = dot(next, next);
    double left = before;
    triangle.col(rank).setZero();
    for (int pass = 0; pass < 2; ++pass) {
      const std::vector<double> overlaps = project(next, basis, basis.size());
      left = accumulate(next, -1, overlaps, basis);
      triangle.col(rank).head(rank) += Eigen::Map<const Eigen::VectorXd>(overlaps.data(), rank);
    }
    if (!(left > least_new_square * before)) continue;
    triangle(rank, rank) = std::sqrt(left);
    combine(next, {{1 / std::sqrt(left), &next}});
    basis.push_back(std::move(next));
    used.push_back(i);
  }
  const auto rank = std::ssize(basis);
  const std::vector<double> shares = project(guess, basis, basis.size());
  const Eigen::VectorXd steps = triangle.topLeftCorner(rank, rank)
                                    .triangularView<Eigen::Upper>()
                                    .solve(Eigen::Map<const Eigen::VectorXd>(shares.data(), rank));
  std::vector<double> weights(count);
  weights[0] = 1 + steps.sum();
  for (std::ptrdiff_t j = 0; j < rank; ++j) weights[used[j]] = -steps[j];
  guess.fill(0);
  accumulate(guess, 1, weights, distributions);
  return guess;
}

}  // namespace peps
