// What one solve leaves for the next, of a network that differs a little.
#pragma once

#include <deque>
#include <map>

#include "../peps/descriptor.hpp"
#include "../peps/state_space.hpp"

namespace peps {

/// What derivatives need of one solve. It is empty if the chain was solved directly, which a replay does again.
struct Record {
  Vector distribution;
  std::vector<Vector> adjoints;  ///< For each function f of mean m, a solution of Q w + f - m = 0.
};

/// Of one irreducible chain.
struct ChainRecall {
  std::deque<Vector> distributions;  ///< The latest first, each adding up to 1.
  Vector hitting_times;              ///< The solution of the last certificate's problem, for `anchor`.
  std::size_t anchor = 0;
  std::size_t scheme = 0;      ///< The first that was fast enough.
  std::deque<Record> records;  ///< One for each time that the measures solved it.
  std::size_t replayed = 0;
  double restart_rate = 0;
  bool is_fresh = true;

  [[nodiscard]] std::size_t vectors() const { return distributions.size() + (hitting_times.size() > 0 ? 1 : 0); }

  /// The combination of the distributions whose residual under q is least. Along a smooth sweep that extrapolates them,
  /// without knowing how the points are spaced.
  [[nodiscard]] Vector best_guess(const Descriptor& q) const;
};

struct Recall {
  enum class Mode : std::uint8_t {
    warm,    ///< Solves start from what is recalled.
    record,  ///< They also find the adjoints.
    replay,  ///< Nothing is iterated: means come from the adjoints, to first order in how the network differs.
  };

  Mode mode = Mode::warm;
  KnownStates states;
  std::map<std::vector<int>, int> rotations;         ///< The best, by the sizes and groups of the automata.
  std::map<std::array<Set, 3>, ChainRecall> chains;  ///< By a subchain's sets, which are in the known diagram.
};

/// In a replay: the network differs in more than its rates and its functions.
struct Unlike {};

}  // namespace peps
