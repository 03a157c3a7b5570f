// From a network and a set of its states to a descriptor.
#pragma once

#include <optional>

#include "peps/base/resources.hpp"
#include "peps/kernels/descriptor.hpp"
#include "peps/states/decision_diagram.hpp"
#include "peps/states/transitions.hpp"

namespace peps {

/// The part of a network's chain to compile. States are numbered in the order of `states`.
struct Subchain {
  StateSet states;
  StateSet moving = states;  ///< The members that keep their moves, all of which must stay within `states`.
  /// If not empty, one more state is added last, the hub. Each member that does not move goes to it at `restart_rate`,
  /// and it goes on to these members. That turns questions about one run into long-run questions.
  StateSet restart = StateSet::empty;
  std::span<const double> restart_weights =
      {};                   ///< In the order of `restart`, positive and at most 1. By default equal.
  double restart_rate = 1;  ///< A power of two, so that it adds no rounding.
};

struct Cut {
  int level;    ///< The number of automata in the prefix.
  double cost;  ///< The size of the descriptor, in states of a tile.
  double prefixes;
};

/// The cut that makes the descriptor smallest, or else the first whose cost is affordable: longer blocks run faster.
Cut best_cut(const DecisionDiagram& diagram, StateSet states, double affordable = max_block_size);

/// Compiles any number of subchains of one network. Its arguments must outlive it.
class Compiler {
 public:
  Compiler(const Network& network, const DecisionDiagram& diagram, const Resources& resources)
      : diagram_(diagram), resources_(resources), transitions_(make_transitions(network, Detail::rates)) {}

  /// `cut` is the number of automata in the prefix; by default, the best.
  Descriptor compile(const Subchain& chain, std::optional<int> cut = std::nullopt);

  /// The rate at which one state is left.
  double exit_rate(const State& state);
  /// Whether some move of a subchain compiled so far has a negative, infinite or undefined factor.
  [[nodiscard]] bool saw_fault() const { return transitions_->saw_fault(); }

 private:
  double total_rate(const Steps& steps, int level, const State& state);

  const DecisionDiagram& diagram_;
  const Resources& resources_;
  std::unique_ptr<Transitions> transitions_;
};

}  // namespace peps
