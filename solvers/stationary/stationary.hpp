// The stationary distribution of an irreducible chain, with a proof of its error.
#pragma once

#include "peps/kernels/operator.hpp"
#include "solvers/options/options.hpp"
#include "solvers/proof/means.hpp"
#include "solvers/stationary/warm_start.hpp"

namespace peps {

struct Stationary : Proof {
  Vector p;  ///< A multiple of the distribution. It may be empty if the bound on its total variation is 1.
};

/// Works until the request accepts the means, or nothing more can be gained; either way their bounds hold.
/// Throws `LimitError` if no bound at all can be proved. With `warm_start`, starts from what it holds and adds to it.
Stationary solve_stationary(const Operator& q, const Request& request, const SolveOptions& options,
                            SolveStatistics& statistics, ChainWarmStart* warm_start);

}  // namespace peps
