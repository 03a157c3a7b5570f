// The events of a lumped network.
#pragma once

#include "peps/lumping/counting.hpp"

namespace peps {

/// Adds to the lumped network what stands for `event` and for all its images under permutations of replicas, if it is
/// the one among them that names the first replicas of each group. Otherwise adds nothing. Throws `Uncountable`.
void lump_event(const Event& event, const Regrouping& plan, Counter& counter);

}  // namespace peps
