// A computed distribution, and what its error bound says about the mean of any function.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "peps/kernels/vector.hpp"
#include "solvers/proof/estimate.hpp"

namespace peps {

/// How far the mean of any function f under a computed distribution can be from the true one.
struct ErrorBound {
  /// Two bounds on one source of error, of which the lesser counts.
  struct Either {
    double absolute = 0;
    double relative = 0;
  };

  double absolute = 0;  ///< Times max f - min f.
  double relative = 0;  ///< Times the mean of |f|.
  Either rates = {};    ///< For the roundings in the descriptor's rates.

  [[nodiscard]] double error(double width, double magnitude) const {
    return absolute * width + relative * magnitude +
           std::fmin(rates.absolute * width, rates.relative * (1 + relative) * magnitude);
  }
  [[nodiscard]] double total_variation() const { return error(1, 1); }
};

/// Writes a function's value in each state.
using StateFunction = std::function<void(Vector&)>;

/// The means wanted of a distribution, and when they and its bound are good enough.
struct Request {
  std::vector<StateFunction> functions;
  std::function<bool(std::span<const Estimate>, const ErrorBound&)> accepts;
};

struct Proof {
  ErrorBound bound;
  std::vector<Estimate> means;  ///< Of a request's functions.
};

/// The sums that the means of some functions are made from, so that many bounds can be tried on them.
class Means {
 public:
  /// `p` need not be normalised, and may be the high part of a precise vector.
  Means(const Vector& p, std::span<const StateFunction> functions, Vector& scratch);

  [[nodiscard]] std::vector<Estimate> under(const ErrorBound& bound) const;

  /// The largest absolute bound at which `request` accepts them, to within a factor of 2; zero if there is none.
  [[nodiscard]] double loosest_bound(const Request& request, ErrorBound rest) const;

 private:
  WeightedSum mass_;
  std::vector<WeightedSum> sums_;
};

}  // namespace peps
