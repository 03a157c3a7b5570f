// A coarse chain over groups of tightly coupled states, solved directly to remove the errors that sweeps cannot.
//
// Groups come from repeatedly pairing each with the neighbour that it exchanges most flow with, so the weak links of a
// nearly decomposable chain end up between groups, wherever they are in the network.
#pragma once

#include <optional>
#include <vector>

#include "solvers/stationary/elimination.hpp"

namespace peps {

class Aggregation {
 public:
  /// What it holds for each state, and what it needs at most while it is built.
  static constexpr double bytes_per_state = 16;
  static constexpr double peak_bytes_per_state = 64;

  /// `p` is a rough stationary distribution. It is replaced with a better one, whose groups have their right weights.
  Aggregation(const Operator& q, Vector& p, const Resources& resources);

  /// Does the same for a later `p`, with the same groups. Returns how much of the probability that moved.
  double reweigh(Vector& p);

  /// Makes ready to correct, with the last weights.
  void factor();

  /// Adds to x the coarse solution d of d Q + r = 0, or Q d + r = 0.
  void correct(Side side, const Vector& r, Vector& x) const;

  [[nodiscard]] std::size_t groups() const { return plan_.order.size(); }

 private:
  double balance(Vector& p);

  const Operator& q_;
  const Resources& resources_;
  EliminationPlan plan_;
  std::vector<int> group_of_;
  Vector weights_;  // Of each state within its group.
  SparseChain coarse_;
  int heaviest_ = 0;
  std::optional<Elimination<double>> factors_;
};

}  // namespace peps
