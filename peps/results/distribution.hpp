// The probability of every reachable state.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "peps/model/network.hpp"

namespace peps {

class DecisionDiagram;
class Vector;
enum class StateSet : std::uint32_t;

/// States are in lexicographic order, with the first automaton varying slowest. Copies share their data.
class Distribution {
 public:
  Distribution(std::vector<Automaton> automata, std::shared_ptr<const DecisionDiagram> diagram, StateSet states,
               Vector probabilities, double error);

  /// What a state is made of. A lumped group has one counter for each state of its replicas.
  [[nodiscard]] const std::vector<Automaton>& automata() const { return automata_; }
  [[nodiscard]] std::span<const double> probabilities() const;
  [[nodiscard]] State state(std::size_t index) const;
  /// All the states, one after another.
  [[nodiscard]] std::vector<int> states() const;
  /// The joint distribution of some of the automata, with the last varying fastest.
  [[nodiscard]] std::vector<double> marginal(std::span<const int> automata) const;
  /// A proved bound on the error of the probability of any set of states.
  [[nodiscard]] double error() const { return error_; }

 private:
  std::vector<Automaton> automata_;
  std::shared_ptr<const DecisionDiagram> diagram_;
  StateSet states_;
  std::shared_ptr<const Vector> probabilities_;
  double error_;
};

}  // namespace peps
