// Derivatives of long-run results.
//
// With p the distribution and w an adjoint of f, the mean of a changed f' under a changed Q' is p.(f' + Q' w), to first
// order. So after one solve for each function, any nearby network costs a product, and central differences of that
// give the derivative with respect to any parameter, through whatever expressions it enters.
#pragma once

#include <functional>

#include "solve.hpp"

namespace peps {

struct Variation {
  std::string name;
  double value;
  std::function<Network(double)> network;  ///< For another value.
};

/// The long-run solution, with `Result::derivatives` for those parameters that it is differentiable in. One that sets a
/// size or a threshold is left out.
Solution solve_with_derivatives(const Network& network, std::span<const Variation> variations,
                                const SolveOptions& options = {});

}  // namespace peps
