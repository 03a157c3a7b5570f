// Lumping counts single automata, so a replica and the clocks of its delays are made one.
#pragma once

#include "peps/model/network.hpp"

namespace peps {

struct Clock {
  int automaton;
  std::vector<Range> runs_in = {};  ///< States of its replica. In the others, its phase does not matter.
};

/// `clocks` has those of each automaton. Where the result is small enough to count, the automaton takes in their
/// states, and nothing mentions them any more. Returns, by automaton, whether it is such a clock.
std::vector<bool> fuse(Network& network, const std::vector<std::vector<Clock>>& clocks);

}  // namespace peps
