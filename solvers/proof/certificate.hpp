// The proof of a stationary distribution's error. docs/accuracy.md has the argument.
//
// If u(s) = 0 and (Q u)(x) <= -1 for every other x, then u bounds the mean time to reach the anchor s, and for any p
// and f, |p.f - pi.f| <= (max f - min f) * sum over x of |(p Q)(x)| u(x). A rough solve gives such a u.
#pragma once

#include "peps/kernels/operator.hpp"
#include "solvers/proof/means.hpp"

namespace peps {

struct Anchor {
  std::size_t state = 0;
  double probability = 0;
  double frequency = 0;  ///< Of visits: the probability times the exit rate.
};

/// The state that is visited most often under `p`, which need not be normalised.
Anchor find_anchor(const Operator& q, const Vector& p, Vector& scratch);

/// Writes the b for which the solution of Q h + b = 0 is the anchor's probability times the mean time to reach it.
void set_hitting_problem(const Anchor& anchor, Vector& b);

/// The largest of `qh` plus `error`, which may be absent, away from the anchor.
double largest_drift(const Anchor& anchor, const Vector& qh, const Vector* error);

/// Turns h, for which Q h <= drift < 0 away from the anchor, into u.
Vector hitting_times(PreciseVector h, const Anchor& anchor, double drift);

/// The sum of |residual| u over the mass of p.
double weighted_residual(const Vector& residual, const Vector& u, const Vector& p);

/// The rounding of an entry of a plain product with Q, relative to the sum of its terms' magnitudes.
double step_rounding(const Operator& q);

/// What the roundings in q's rates, and `more` in each, can do. `longest` bounds the mean time to reach the anchor.
ErrorBound::Either rate_error(const Operator& q, double longest, int more = 0);

}  // namespace peps
