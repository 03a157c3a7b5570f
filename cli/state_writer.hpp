// States as CSV: a distribution, samples or a trajectory.
#pragma once

#include <ostream>

#include "study/study.hpp"

namespace peps::cli {

/// A row has the parameters, any time and event, each automaton's state, and any probability.
class StateWriter {
 public:
  StateWriter(std::ostream& out, const Resources& resources) : out_(out), resources_(resources) {}

  /// Whatever states the row holds.
  void write(const Row& row);

 private:
  /// `fill(i, cells)` writes the cells that are not states, and returns the state.
  void write(const Parameters& parameters, const std::vector<std::string>& before,
             const std::vector<Automaton>& automata, const std::vector<std::string>& after, std::size_t count,
             const std::function<State(std::size_t, std::span<std::string>)>& fill);

  std::ostream& out_;
  const Resources& resources_;
  std::string header_;
};

}  // namespace peps::cli
