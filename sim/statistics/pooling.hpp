// A mean or a percentile of values that come many from one trajectory, and so are correlated.
#pragma once

#include <span>
#include <vector>

namespace peps {

/// What one trajectory saw.
struct Observations {
  double count = 0;
  double total = 0;
  std::vector<double> kept = {};  ///< For a percentile: the values, or a random share of them.
};

/// A number for each trajectory. Their mean is the mean of all the values, or with a `level` that percentile, and they
/// vary as much as it does: each is its trajectory's influence on it. They are undefined if there is no value.
std::vector<double> pseudo_values(std::span<const Observations> trajectories, double level);

}  // namespace peps
