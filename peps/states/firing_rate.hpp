// How often events fire, as a function of the state.
#pragma once

#include <span>

#include "peps/model/network.hpp"

namespace peps {

/// The total rate at which these events fire in a state, self-loops included; in discrete time, the mean number that
/// fire in a slot. It is built in `pool`, which must hold the network's expressions.
Measure firing_rate(const Network& network, std::span<const int> events, Expressions& pool);

/// The same for one event of a continuous network. With a delay, the sum of the weights of its moves.
Expr firing_rate(const Event& event, const Network& network, Expressions& pool);

/// The few states of a large automaton outside which an event cannot fire.
struct Confinement {
  int automaton;
  std::vector<int> states;
};

/// None if no participant confines it so. It has at most a few states for each arc.
std::optional<Confinement> confinement_of(const Event& event, const Network& network);

}  // namespace peps
