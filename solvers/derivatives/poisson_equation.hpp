// Poisson's equation Q w + f - m = 0, where m is the long-run mean of f, with a proved bound on w.
//
// For any guess, let r be its residual. Its mean is the error of m, and the error e of w solves Q e = r less that mean.
// If v is zero in one state and Q v <= -|Q e| in all others, Dynkin's formula gives |e(x) - e(y)| <= v(x) + v(y).
#pragma once

#include "solvers/chain/solve_context.hpp"
#include "solvers/derivatives/sloped.hpp"
#include "solvers/stationary/elimination.hpp"
#include "solvers/stationary/iterative.hpp"

namespace peps {

struct Potential {
  PreciseVector w;
  Vector v;  ///< The error of w(x) - w(y) is at most v(x) + v(y).
  Estimate mean;
};

/// Adds `coefficient` times Q w to `sum`, as rates times differences, and what the potential's bound and the roundings
/// can do to its errors. `q` may have fewer states.
void add_drift(const Operator& q, double coefficient, const PreciseVector& w, const Vector* v, Tabulated& sum);

/// The long-run mean of a function, or an estimate with no bound if a value or an error is not finite.
Estimate mean_of(const Tabulated& f, const Probabilities& p);

class PoissonSolver {
 public:
  /// Every state of `q` must lead to its one closed class, of which `p` is the distribution. Each rate may be off by
  /// `rate_error` of itself, beside its roundings. The arguments must outlive it.
  PoissonSolver(const Operator& q, const Probabilities& p, double rate_error, bool may_eliminate,
                const SolveOptions& options, SolveStatistics& statistics);

  /// `accuracy` is about what the error of w may do to a mean, relative to that of |f|. None if no bound is proved.
  std::optional<Potential> solve(const Tabulated& f, double accuracy);
  /// Whether asking for more accuracy can help.
  [[nodiscard]] bool iterates() const { return !factors_; }

 private:
  void factor();
  IterativeSolver* iterative();
  void drop_scheme();
  const Vector* times_to_anchor();
  double goal_for(const Tabulated& f, double accuracy);
  [[nodiscard]] Tabulated residual(const PreciseVector& w, const Vector& f, double mean) const;
  void add_rate_errors(const PreciseVector& w, Vector& errors) const;
  std::pair<PreciseVector, double> refine(const Vector& f, double goal);
  bool correct(PreciseVector& w, Vector r, double goal);
  std::optional<Vector> guess_bound(const Vector& load);
  std::optional<Vector> prove_bound(const Vector& load);

  const Operator& q_;
  const Probabilities& p_;
  double rate_error_;
  const SolveOptions& options_;
  SolveStatistics& statistics_;
  double vectors_;
  Request request_ = {};
  std::optional<Elimination<double>> factors_;
  std::vector<Scheme> schemes_;  // Those still to try, the next last.
  std::optional<IterativeSolver> solver_;
};

}  // namespace peps
