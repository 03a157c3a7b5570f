// What a chain does over unbounded time. Every question becomes one about an irreducible chain: a closed class, or the
// transient states with a restart after absorption.
#pragma once

#include "solvers/chain/solve_context.hpp"

namespace peps {

struct Answers {
  std::vector<Estimate> means;
  std::optional<Probabilities> distribution = {};
};

/// The part of a chain that decides which closed class it ends in.
struct Absorption {
  StateSet transient;
  StateSet states;  ///< Those, and the states where the classes are first entered.

  bool operator==(const Absorption&) const = default;
};

Absorption absorption_of(SolveContext& context, const Chain& chain, const ClosedClasses& classes);

/// The long-run means from the chain's start. With `distribution_error`, also the long-run distribution, to about that
/// total variation.
Answers long_run_means(SolveContext& context, const Chain& chain, std::span<const Integrand> integrands,
                       Accuracy accuracy, std::optional<double> distribution_error = std::nullopt);

/// The mean integrals until the chain stops. They are infinite if it may never stop.
std::vector<Estimate> totals_until_stopped(SolveContext& context, const Chain& chain,
                                           std::span<const Integrand> integrands, Accuracy accuracy);

}  // namespace peps
