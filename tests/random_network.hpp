// Seeded random networks.
#pragma once

#include <peps/peps.hpp>
#include <random>

#include "support.hpp"

namespace peps::test {

struct Size {
  int most_automata = 4;
  int most_states = 4;  ///< Of an automaton.
  double spread = 2;    ///< Orders of magnitude among the rates.
  bool discrete = false;
};

class RandomNetwork {
 public:
  /// It has synchronisation, functional rates, routing, guards, and targets that read other automata. About half of
  /// them are reducible.
  RandomNetwork(unsigned seed, Size shape);

  int between(int first, int last) { return first + static_cast<int>(random_() % (last - first + 1)); }
  double uniform() { return std::ldexp(static_cast<double>(random_()) + 0.5, -32); }

  Expr condition();
  /// Not negative, and at most 1.
  Expr fraction();

  Network network;

 private:
  Expr variable() { return network.variable(between(0, static_cast<int>(network.automata.size()) - 1)); }
  Expr constant(double value) { return network.expressions.constant(value); }
  Expr rate();
  Participant participant(int automaton, std::vector<int>& free);
  Participant slotted_participant(int automaton);
  void add_ring(int automaton);

  std::mt19937 random_;
  Size shape_;
};

}  // namespace peps::test
