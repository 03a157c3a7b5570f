// From a network to the values of its queries, at the accuracy asked for.
#pragma once

#include "recall.hpp"
#include "solve.hpp"

namespace peps {

/// `times` are distinct and in order; the long run is the one time infinity. `recall` may be null.
std::vector<Solution> solve_queries(const Network& network, std::span<const double> times, const SolveOptions& options,
                                    Recall* recall);

/// The long-run values from a recall's adjoints; none if the network, once lumped, is not like the one recalled.
std::optional<std::vector<double>> replay_queries(const Network& network, const SolveOptions& options, Recall& recall);

}  // namespace peps
