// Numbers and functions with their derivatives, in each of several directions.
#pragma once

#include <optional>

#include "peps/kernels/operator.hpp"
#include "solvers/proof/estimate.hpp"

namespace peps {

constexpr Estimate no_derivative{undefined, {}, {}};
constexpr Estimate unproved{0, {}, {}};

struct Sloped {
  Estimate value;
  std::vector<Estimate> slopes;  ///< By direction.
};

/// A function of the state, each of whose values is within its error of the truth.
struct Tabulated {
  explicit Tabulated(std::size_t size) : values(size), errors(size) {}

  Vector values;
  Vector errors;
};

/// Writes a function's values over zeros; or given a direction, their derivatives.
using SlopedFunction = std::function<void(std::optional<std::size_t> direction, Tabulated&)>;

/// The derivative of a generator, as coefficients times others. None where it has a jump or a corner.
using Tangent = std::optional<std::vector<std::pair<double, std::unique_ptr<const Operator>>>>;

}  // namespace peps
