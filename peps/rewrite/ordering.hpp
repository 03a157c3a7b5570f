// The order of the automata decides how well a descriptor packs. Rotating it keeps neighbours together, so the
// diagram stays about as small as the author's order made it.
#pragma once

#include <cstdint>

#include "peps/states/state_space.hpp"

namespace peps {

/// The same network with its automata in the order `first`, ..., the last, 0, ..., `first` - 1.
Network rotate(const Network& network, int first);

/// The automaton that synchronises most, if the states are much easier to find with it first, and otherwise zero.
/// With a server after its clients, say, the search can take exponentially longer.
int easiest_rotation(const Network& network, const Resources& resources);

/// What a descriptor is wanted for. Within a pack a sweep reads old values, so filling packs with the states of one
/// automaton, which speeds a product, can cost more sweeps than it saves.
enum class Use : std::uint8_t { sweeps, products };

/// The automaton to put first for that use. Zero unless the state space is large, and packs badly as it is.
int best_rotation(const StateSpace& space, Use use, const Resources& resources);

}  // namespace peps
