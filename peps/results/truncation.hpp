// Open ranges, which stand for unbounded ones only while their last state is unlikely.
#pragma once

#include "peps/results/solution.hpp"

namespace peps {

/// Throws `LimitError` if the last state of an open range is more likely than the tolerance; for an estimate, if its
/// whole interval is.
void check_truncation(const Network& network, Solution& solution, double tolerance);

}  // namespace peps
