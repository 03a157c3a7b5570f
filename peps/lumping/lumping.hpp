// Lumping: a rewrite of a network in which each group of interchangeable automata becomes one counter for each of its
// states (Benoit, Brenner, Fernandes and Plateau). It is exact, and never builds the unlumped state space.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"

namespace peps {

struct Lumping {
  /// With the same queries and measures, in the same order. None if nothing lumps.
  std::optional<Network> network;
  /// The reachable states of the original, where they are not just those that the lumped network's stand for.
  std::optional<double> states;
  /// Diagnostics: what keeps apart replicas that were declared together.
  std::vector<std::string> obstacles;
};

Lumping lump(const Network& network, const Resources& resources = {});

}  // namespace peps
