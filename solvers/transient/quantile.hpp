// Percentiles of the time to reach a goal.
#pragma once

#include "solvers/chain/solve_context.hpp"

namespace peps {

/// The least time by which the goal has been reached with the measure's probability. Its bounds are a time at which the
/// proved probability is less, and one at which it is no less.
Estimate solve_quantile(SolveContext& context, const Measure& measure, double tolerance);

}  // namespace peps
