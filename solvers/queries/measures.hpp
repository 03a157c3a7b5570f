// From a network's measures to the fewest solves that answer them.
#pragma once

#include "solvers/chain/long_run.hpp"
#include "solvers/proof/poisson_weights.hpp"

namespace peps {

/// A measure as a function read off the chain that stops where its goal is reached or lost.
struct Plan {
  Expr stop;
  Integrand integrand;
  Reading reading;
};

Plan plan_of(const Measure& measure, Expressions& pool);

/// For each time, where infinity is the long run: estimates of the network's measures, by index, and perhaps the
/// distribution over the reachable states. Only the `wanted` measures are estimated.
std::vector<Answers> solve_measures(SolveContext& context, std::span<const int> wanted, std::span<const double> times,
                                    Accuracy accuracy);

}  // namespace peps
