// Derivatives of means at a time, or integrated up to one, with proved bounds.
//
// With the uniformisation rate held, the distribution p after each step has the derivative d, where the next d is
// d P + p P'. Its terms cancel, so its rounding is bounded through the same recurrence on their magnitudes.
#pragma once

#include "solvers/derivatives/sloped.hpp"
#include "solvers/options/options.hpp"
#include "solvers/proof/poisson_weights.hpp"

namespace peps {

struct TimedChain {
  std::unique_ptr<const Operator> q;
  std::vector<Tangent> tangents;  ///< By direction.
  Vector start;
  double start_rounding;
  bool discrete;
};

/// The bounds grow as the square of the steps, and none is proved where that makes the tolerance hopeless.
std::vector<Sloped> timed_means(const TimedChain& chain, double time, Reading reading,
                                std::span<const SlopedFunction> functions, const SolveOptions& options);

}  // namespace peps
