// What a solve is asked for.
#pragma once

#include <cstdint>

#include "peps/results/solution.hpp"

namespace peps {

enum class Method : std::uint8_t {
  automatic,
  direct,
  power,
  gauss_seidel,
  backward_gauss_seidel,
  sor,
  backward_sor,
  bicgstab,
  gmres,
  arnoldi,
  anderson,
  aggregation,
};

/// In the order of `Method`.
const std::vector<std::string>& method_names();
/// Throws `InputError` if there is none of this name.
Method method_named(std::string_view name);

struct SolveOptions {
  static constexpr double least_tolerance = 1e-14;

  double tolerance = usual_tolerance;  ///< The relative error to prove for each result.
  Method method = Method::automatic;
  bool distribution = false;  ///< Also give the probability of every state.
  bool lumping = true;
  std::optional<int> phases = {};  ///< To fit to each delay that is not made of them. The results then have no bound.
  Resources resources = {};

  /// Throws `InputError` if an option is out of range.
  void validate() const;
};

/// The least memory that a solve needs for each state, and what it takes when it has enough.
constexpr double least_bytes_per_state = 32;
constexpr double usual_bytes_per_state = 72;

}  // namespace peps
