// From a network to the values of its queries, at the accuracy asked for.
#pragma once

#include "solvers/options/options.hpp"
#include "solvers/stationary/warm_start.hpp"

namespace peps {

/// `times` are distinct and in order; the long run is the one time infinity. `warm_start` may be null.
std::vector<Solution> solve_queries(const Network& network, std::span<const double> times, const SolveOptions& options,
                                    WarmStart* warm_start);

}  // namespace peps
