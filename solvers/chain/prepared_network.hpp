// A network as it solves fastest: lumped, and with its automata in a good order.
#pragma once

#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/ordering.hpp"
#include "solvers/chain/solve_context.hpp"

namespace peps {

class PreparedNetwork {
 public:
  /// Its arguments must outlive it. `warm_start` may be null.
  PreparedNetwork(const Network& written, Use use, const SolveOptions& options, SolveStatistics& statistics,
                  WarmStart* warm_start);

  SolveContext& context() { return context_.value(); }
  /// The automaton that was put first.
  [[nodiscard]] int rotation() const { return first_; }
  /// The reachable states of the network as written.
  double written_states();

 private:
  Lumping lumping_;
  int first_ = 0;
  std::optional<Network> rotated_;
  std::optional<SolveContext> context_;
};

}  // namespace peps
