// Which iterative methods to try, in order.
#pragma once

#include <vector>

#include "solvers/options/options.hpp"
#include "solvers/stationary/accelerators.hpp"

namespace peps {

struct Scheme {
  Method method;
  Smoother smoother;
  Accelerator accelerator;
  double patience;  ///< The most sweeps worth waiting for, given what else there is to try.

  [[nodiscard]] bool aggregates() const { return method == Method::aggregation; }
  /// Beside the unknown and the right-hand side.
  [[nodiscard]] double vectors() const;
};

/// The schemes for a method that suit this chain and need no more than this many vectors.
std::vector<Scheme> schemes_for(Method method, const Operator& q, double vectors);

/// A scheme as it suits a bracket, which is a short cut: with longer steps, and soon given up.
Scheme for_bracket(Scheme scheme);

}  // namespace peps
