// The stationary distribution of an irreducible chain, with a proof of its error.
#pragma once

#include "../peps/descriptor.hpp"
#include "means.hpp"
#include "solve.hpp"

namespace peps {

struct Stationary : Proof {
  Vector p;  ///< A multiple of the distribution.
};

/// Works until the request accepts the means, or nothing more can be gained; either way their bounds hold.
/// Throws `LimitError` if no bound at all can be proved.
Stationary solve_stationary(const Descriptor& q, const Request& request, const SolveOptions& options, Effort& effort);

}  // namespace peps
