// A network as it solves fastest: lumped, and with its automata in a good order.
#pragma once

#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/ordering.hpp"
#include "solvers/chain/solve_context.hpp"

namespace peps {

class Arrangement {
 public:
  /// Its arguments must outlive it. `recall` may be null.
  Arrangement(const Network& written, Use use, const SolveOptions& options, Effort& effort, Recall* recall);

  Workbench& bench() { return bench_.value(); }
  /// The automaton that was put first.
  [[nodiscard]] int rotation() const { return first_; }
  /// The reachable states of the network as written.
  double written_states();

 private:
  Lumping lumping_;
  int first_ = 0;
  std::optional<Network> rotated_;
  std::optional<Workbench> bench_;
};

}  // namespace peps
