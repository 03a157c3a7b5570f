// How often events fire, as a function of the state.
#pragma once

#include <span>

#include "network.hpp"

namespace peps {

/// The total rate at which these events fire in a state, self-loops included; in discrete time, the mean number that
/// fire in a slot. It is built in `pool`, which must hold the network's expressions.
Measure firing_rate(const Network& network, std::span<const int> events, Expressions& pool);

}  // namespace peps
