// What one solve leaves for the next, of a network that differs a little.
#pragma once

#include <deque>
#include <map>

#include "peps/kernels/operator.hpp"
#include "peps/states/state_space.hpp"

namespace peps {

/// Of one irreducible chain.
struct ChainWarmStart {
  std::deque<Vector> distributions;  ///< The latest first, each adding up to 1.
  Vector hitting_times;              ///< The solution of the last certificate's problem, for `anchor`.
  std::size_t anchor = 0;
  std::size_t scheme = 0;  ///< The first that was fast enough.

  double restart_rate = 0;
  bool is_fresh = true;

  [[nodiscard]] std::size_t vectors() const { return distributions.size() + (hitting_times.size() > 0 ? 1 : 0); }

  /// The combination of the distributions whose residual under q is least. Along a smooth sweep that extrapolates them,
  /// without knowing how the points are spaced.
  [[nodiscard]] Vector best_guess(const Operator& q) const;
};

struct WarmStart {
  KnownStates states;
  std::map<std::vector<int>, int> rotations;                 ///< The best, by the sizes and groups of the automata.
  std::map<std::array<StateSet, 3>, ChainWarmStart> chains;  ///< By a subchain's sets, which are in the known diagram.
};

}  // namespace peps
