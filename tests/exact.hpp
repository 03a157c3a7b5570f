// Measures in multiprecision arithmetic, by textbook dense methods that share nothing with the solvers.
#pragma once

#include "reference.hpp"

namespace peps::test {

/// The nearest long double to a measure at `time`, which may be infinite.
long double exact_measure(const Network& network, const ReferenceChain& chain, const Measure& measure, double time);

}  // namespace peps::test
