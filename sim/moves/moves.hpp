// A network's events as moves, each a guarded map that is monotone in every automaton. That makes the image of a box of
// states quick to bound, and tight: on a monotone model its two corners are real trajectories.
#pragma once

#include <algorithm>
#include <climits>
#include <optional>
#include <vector>

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"

namespace peps {

/// What a move needs of one automaton, and what it does to it: x goes to `clamp(x + shift, to)`, or to `computed`.
struct Part {
  int automaton;
  Range from;
  int shift = 0;
  Range to = {0, INT_MAX};
  std::optional<Expr> computed = {};

  [[nodiscard]] int image(int state) const { return std::clamp(state + shift, to.first, to.last); }
  [[nodiscard]] bool is_translation() const {
    return !computed && image(from.last) - image(from.first) == from.last - from.first;
  }
};

struct Move {
  std::vector<Part> parts;  ///< By automaton.
  /// In continuous time it is offered at `rate`, and taken with probability `chance / bound`. In discrete time `chance`
  /// is its probability.
  Expr chance = Expr::one;
  double bound = 1;
  double rate = 1;
  bool is_plain = true;  ///< Its chance is one, and it computes no target.
};

/// The ways in which an event can fire, with the rate of each in `chance`. They are built in `network`'s pool.
std::vector<Move> outcomes_of(Network& network, const Event& event);

/// The moves of a continuous network, in which as much of each rate as possible is constant.
std::vector<Move> moves_of(Network& network, const Resources& resources);

}  // namespace peps
