// Direct solution by the elimination of Grassmann, Taksar and Heyman (GTH), which never subtracts.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "peps/base/compressed_rows.hpp"
#include "peps/base/resources.hpp"
#include "peps/kernels/operator.hpp"

namespace peps {

/// The off-diagonal rates of an irreducible chain.
struct SparseChain : CompressedRows<double> {
  int roundings = 0;  ///< Made in taking a rate from an operator.
};

SparseChain to_sparse(const Operator& q, const Resources& resources);

/// An order of elimination, and what it will cost.
struct EliminationPlan {
  std::vector<int> order;
  double operations = 0;
  double fill = 0;  ///< Entries in each of the two factors.
};

/// By approximate minimum degree.
EliminationPlan plan_elimination(const SparseChain& chain, const Resources& resources);

/// The factors of -Q.
template <class Number>
class Elimination {
 public:
  Elimination(const SparseChain& chain, std::vector<int> order, const Resources& resources);

  /// Writes a multiple of the stationary distribution whose largest entry is 1.
  void stationary(std::span<double> p) const;

  /// Bounds the relative error of every probability, once `stationary` is normalised, unless a rate underflowed.
  [[nodiscard]] double relative_error() const;

  /// Replaces b with the solution of x Q + b = 0, or Q x + b = 0, that is zero in the state eliminated last.
  void solve(Side side, std::span<double> b) const requires std::same_as<Number, double>;

 private:
  std::vector<int> order_;
  CompressedRows<Number> lower_;  // Row i: the rate from i into each earlier state k, over k's pivot.
  CompressedRows<Number> upper_;  // Row k: the rates out of k when it is eliminated.
  std::vector<Number> pivots_;
};

/// Solves the chain with doubles, or with wider numbers if those underflow. Returns the bound on the relative error.
double solve_directly(const SparseChain& chain, const EliminationPlan& plan, std::span<double> p,
                      const Resources& resources);

}  // namespace peps
