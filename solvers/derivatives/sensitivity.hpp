// Derivatives of long-run results, each with a proved bound.
#pragma once

#include "solvers/options/options.hpp"

namespace peps {

struct Variation {
  std::string name;
  /// With this parameter kept in its expressions. It throws `InputError` if that cannot be.
  std::function<Network()> network;
};

/// The long-run solution, with `Result::derivatives` for those parameters that it is differentiable in. At the edge of
/// a parameter's range they are one-sided. One that cannot be proved to the tolerance is left out, with a warning.
Solution solve_with_derivatives(const Network& network, std::span<const Variation> variations,
                                const SolveOptions& options = {});

}  // namespace peps
