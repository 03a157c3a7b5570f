// Throughout, the residual is r = G x + c - x, and the matrix that Krylov methods see is A = I - G.
#include "solvers/stationary/accelerators.hpp"

#include <Eigen/Core>
#include <Eigen/Jacobi>
#include <algorithm>
#include <deque>
#include <utility>

#include "peps/base/intern.hpp"

namespace peps {
namespace {

// a -= b. Returns the squared length of the result.
double subtract(Vector& a, const Vector& b) {
  return reduce_chunks(a.size(), [&](Chunk chunk) {
    combine(chunk, a, {{1, &a}, {-1, &b}});
    return dot(chunk, a, a);
  });
}

// Returns the squared length of r.
double compute_residual(Iteration& iteration, const Vector& x, Vector& r) {
  iteration.step(x, r);
  return subtract(r, x);
}

void run_plain(Iteration& iteration, Vector& x, Monitor& monitor, int /*depth*/) {
  Vector other(x.size());
  for (;;) {
    iteration.step(x, other);
    iteration.step(other, x);
    if (monitor.stops(std::sqrt(subtract(other, x)), x, other)) return;
  }
}

// Traffic for two steps: 21 vectors.
void run_bicgstab(Iteration& iteration, Vector& x, Monitor& monitor, int /*depth*/) {
  const std::size_t size = x.size();
  Vector r(size);
  Vector shadow(size);
  Vector p(size);
  Vector v(size);
  Vector t(size);
  for (std::uint32_t round = 0;; ++round) {  // It starts afresh where the recurrence would break down.
    const double start = std::sqrt(compute_residual(iteration, x, r));
    if (monitor.stops(start, x, t)) return;
    // A random shadow residual avoids the breakdowns that sparse and cyclic structure cause with the usual choice.
    double rho = reduce_chunks(size, [&](Chunk chunk) {
      for (std::size_t i = chunk.first; i < chunk.last; ++i) shadow[i] = Hasher().add(i, round).value() * 0x1p-31 - 1;
      combine(chunk, p, {{1, &r}});
      return dot(chunk, shadow, r);
    });
    for (;;) {
      iteration.propagate(p, v);
      const double alpha = rho / reduce_chunks(size, [&](Chunk chunk) {
                             combine(chunk, v, {{1, &p}, {-1, &v}});
                             return dot(chunk, shadow, v);
                           });
      if (!std::isfinite(alpha)) break;
      combine(r, {{1, &r}, {-alpha, &v}});
      iteration.propagate(r, t);
      const std::array<double, 5> sums = reduce_chunks(size, [&](Chunk chunk) {
        combine(chunk, t, {{1, &r}, {-1, &t}});
        return Sums<5>{
            {dot(chunk, t, r), dot(chunk, t, t), dot(chunk, r, r), dot(chunk, shadow, r), dot(chunk, shadow, t)}};
      });
      const auto [tr, tt, rr, shadow_r, shadow_t] = sums;
      // Sleijpen and van der Vorst: keeping omega away from zero keeps the recurrence accurate.
      const double omega = tt > 0 ? std::copysign(std::max(std::abs(tr) / tt, 0.7 * std::sqrt(rr / tt)), tr) : 0;
      const double next_rho = shadow_r - omega * shadow_t;
      const double beta = omega != 0 ? next_rho / rho * alpha / omega : 0;
      const double length = std::sqrt(reduce_chunks(size, [&](Chunk chunk) {
        combine(chunk, x, {{1, &x}, {alpha, &p}, {omega, &r}});
        combine(chunk, r, {{1, &r}, {-omega, &t}});
        combine(chunk, p, {{1, &r}, {beta, &p}, {-beta * omega, &v}});
        return dot(chunk, r, r);
      }));
      if (monitor.stops(length, x, t)) return;
      rho = next_rho;
      if (omega == 0 || std::abs(rho) < 1e-13 * length) break;
    }
    iteration.step(x, t);
    std::swap(x, t);
  }
}

// The small least-squares problem of a Krylov method. Givens rotations keep its Hessenberg matrix triangular.
class Hessenberg {
 public:
  Hessenberg(int depth, double start) : matrix_(depth, depth), right_(Eigen::VectorXd::Unit(depth + 1, 0) * start) {}

  // The next column, but for its entry below the diagonal.
  void add(std::span<const double> column) {
    auto added = matrix_.col(size_++).head(std::ssize(column));
    added = Eigen::Map<const Eigen::VectorXd>(column.data(), std::ssize(column));
    for (int i = 0; i + 1 < size_; ++i) added.applyOnTheLeft(i, i + 1, rotations_[i].adjoint());
  }

  // The length of the residual, with that entry, if it is rotated away and if it is dropped.
  [[nodiscard]] double minimal_residual(double below) const {
    return std::abs(right_[size_ - 1]) * below / std::hypot(corner(), below);
  }
  [[nodiscard]] double orthogonal_residual(double below) const {
    return std::abs(right_[size_ - 1] * below / corner());
  }

  void rotate_away(double below) {
    Eigen::JacobiRotation<double>& rotation = rotations_.emplace_back();
    rotation.makeGivens(corner(), below, &matrix_(size_ - 1, size_ - 1));
    right_.applyOnTheLeft(size_ - 1, size_, rotation.adjoint());
  }

  [[nodiscard]] std::vector<double> solve() const {
    const int rank = corner() == 0 ? size_ - 1 : size_;
    const Eigen::VectorXd y = matrix_.topLeftCorner(rank, rank).triangularView<Eigen::Upper>().solve(right_.head(rank));
    return {y.data(), y.data() + rank};
  }

 private:
  [[nodiscard]] double corner() const { return matrix_(size_ - 1, size_ - 1); }

  Eigen::MatrixXd matrix_;
  Eigen::VectorXd right_;
  std::vector<Eigen::JacobiRotation<double>> rotations_;
  int size_ = 0;
};

// Arnoldi's method differs from the minimal one only in leaving out the last rotation, which it does unless the
// residual would then not fall.
template <bool minimal>
void run_krylov(Iteration& iteration, Vector& x, Monitor& monitor, int depth) {
  std::vector<Vector> basis;
  basis.reserve(depth + 1);
  basis.emplace_back(x.size());
  basis.emplace_back(x.size());
  for (;;) {
    const double start = std::sqrt(compute_residual(iteration, x, basis[0]));
    if (monitor.stops(start, x, basis[1])) return;
    combine(basis[0], {{1 / start, basis.data()}});
    Hessenberg small(depth, start);
    for (std::size_t j = 0;; ++j) {
      Vector& w = j + 1 < basis.size() ? basis[j + 1] : basis.emplace_back(x.size());
      iteration.propagate(basis[j], w);  // Orthogonalising G v in place of v - G v loses less to cancellation.
      std::vector<double> column = project(w, basis, j + 1);
      const double below = std::sqrt(accumulate(w, -1, column, basis));
      for (double& entry : column) entry = -entry;
      column[j] += 1;
      small.add(column);
      const bool is_last =
          std::ssize(column) == depth || !(below > 1e-14) || monitor.is_due(small.minimal_residual(below));
      if (minimal || !is_last || !(small.orthogonal_residual(below) < 0.9 * start)) small.rotate_away(below);
      if (is_last) break;
      combine(w, {{-1 / below, &w}});
    }
    accumulate(x, 1, small.solve(), basis);
  }
}

// Each step moves to the combination of the last few images whose residual is least. The differences of residuals are
// kept orthonormal, with the same combinations applied to the differences of images.
void run_anderson(Iteration& iteration, Vector& x, Monitor& monitor, int depth) {
  std::deque<Vector> residuals;  // The last of each is not yet a difference.
  std::deque<Vector> images;
  Vector r(x.size());
  for (;;) {
    const double length = std::sqrt(compute_residual(iteration, x, r));
    combine(x, {{1, &x}, {1, &r}});
    if (!residuals.empty()) {
      Vector& residual = residuals.back();
      Vector& image = images.back();
      combine(residual, {{1, &r}, {-1, &residual}});
      combine(image, {{1, &x}, {-1, &image}});
      const std::vector<double> overlaps = project(residual, residuals, residuals.size() - 1);
      const double left = std::sqrt(accumulate(residual, -1, overlaps, residuals));
      accumulate(image, -1, overlaps, images);
      const double scale = left > 1e-10 * length ? 1 / left : 0;
      combine(residual, {{scale, &residual}});
      combine(image, {{scale, &image}});
    }
    const std::vector<double> weights = project(r, residuals, residuals.size());
    const bool is_full = std::ssize(residuals) >= depth;
    Vector image = is_full ? std::move(images.front()) : Vector(x.size());
    std::vector<Scaled> terms{{1, &x}};
    for (std::size_t i = 0; i < weights.size(); ++i)
      terms.push_back({-weights[i], is_full && i == 0 ? &image : &images[i]});
    for_each_chunk(x.size(), [&](Chunk chunk) { combine(chunk, image, terms); });
    std::swap(x, image);
    images.push_back(std::move(image));
    residuals.push_back(std::exchange(r, is_full ? std::move(residuals.front()) : Vector(x.size())));
    if (is_full) {
      images.pop_front();
      residuals.pop_front();
    }
    if (monitor.stops(length, x, r)) return;
  }
}

}  // namespace

Accelerator plain_iteration() { return {run_plain}; }
Accelerator bicgstab() { return {run_bicgstab, 0, 5}; }
Accelerator gmres(int depth) { return {run_krylov<true>, depth, depth + 1}; }
Accelerator arnoldi(int depth) { return {run_krylov<false>, depth, depth + 1}; }
Accelerator anderson(int depth) { return {run_anderson, depth, 2 * depth + 1}; }

}  // namespace peps
