// The proof of one long-run mean without the distribution: whatever h is, the mean of f lies between the least and the
// greatest entry of f + Q h. That takes one backward solve, where the certificate takes a finer one and a rough one.
#pragma once

#include "peps/kernels/operator.hpp"
#include "solvers/proof/means.hpp"

namespace peps {

class Bracket {
 public:
  /// The request has one function. It and `q` must outlive this.
  Bracket(const Operator& q, const Request& request, double tolerance);

  [[nodiscard]] const Vector& values() const { return f_; }

  /// False if the request needs the distribution.
  [[nodiscard]] bool may_be_accepted() const { return accepts(range_.high, 0); }

  /// By what factor the bracket that h gives is too wide.
  double shortfall(const Vector& h, Vector& scratch);

  /// From the last h.
  [[nodiscard]] Proof proof() const { return {unknown, {Estimate::near(middle_, error_, range_)}}; }

 private:
  static constexpr ErrorBound unknown{1};

  [[nodiscard]] bool accepts(double value, double error) const;

  const Operator& q_;
  const Request& request_;
  double tolerance_;
  double fastest_;
  Vector f_;
  Interval range_;
  double middle_ = 0;
  double error_ = infinity;
};

}  // namespace peps
