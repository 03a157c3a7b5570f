// Results that have no value at some of the times asked for, such as a ratio at time 0.
#pragma once

#include "peps/results/solution.hpp"

namespace peps {

/// Adds a warning to every solution for each such result. Returns the first that has a value at no time, or null.
const Query* warn_of_undefined_results(const Network& network, std::span<Solution> solutions);

}  // namespace peps
