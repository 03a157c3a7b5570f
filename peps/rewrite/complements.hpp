// One minus a probability near 1 has few good digits, so it is solved as the probability of the opposite.
#pragma once

#include "peps/model/network.hpp"

namespace peps {

/// Replaces each `1 - m` in a result, where m is a probability, by a measure of its own. None if there is no such part.
std::optional<Network> with_complements(const Network& network);

}  // namespace peps
