// A network's chain built state by state, straight from the definitions, to compare the fast paths with.
#pragma once

#include <map>
#include <peps/peps.hpp>
#include <set>

namespace peps::test {

double evaluate(const Expressions& pool, Expr e, const State& state);

struct Move {
  State target;
  long double rate;
  std::set<int> events;
};

/// Self-loops included. In discrete time, the outcomes of a slot.
std::vector<Move> moves_from(const Network& network, const State& state);

std::vector<State> all_states(const Network& network);

struct ReferenceChain {
  explicit ReferenceChain(const Network& network);

  /// The states that lead to `state`, or follow from it, and itself.
  [[nodiscard]] std::set<std::size_t> descendants(std::size_t state) const;

  std::vector<State> states;  ///< In lexicographic order.
  std::vector<std::size_t> start;
  std::vector<std::map<std::size_t, long double>> rates;  ///< Off the diagonal, by source and target.
};

}  // namespace peps::test
