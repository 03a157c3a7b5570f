// Delays as exponential phases: a rewrite from a network with delays to one without.
#pragma once

#include "peps/model/network.hpp"

namespace peps {

/// A delay starts in the first phase, and from each goes on to the next or ends.
struct Phase {
  double going_on;
  double ending;
};

/// None unless the law is exactly of that kind.
std::optional<std::vector<Phase>> exact_phases(const Law& law);

/// With the law's mean, and its variance if so few phases allow. They tend to the law as they grow in number.
std::vector<Phase> fitted_phases(const Law& law, int count);

struct Expansion {
  static constexpr int most_phases = 10'000;

  std::optional<int> phases = {};  ///< To fit to each law that has no exact ones.
  bool for_lumping = true;         ///< Keeps a replica's phases within it.
};

[[nodiscard]] bool has_delays(const Network& network);
/// Whether some delay has no exact phases.
[[nodiscard]] bool needs_fitting(const Network& network);

/// Throws `LimitError` for a delay that needs fitting, unless it is told how many phases to fit.
Network expand_delays(Network network, const Expansion& expansion = {});

}  // namespace peps
