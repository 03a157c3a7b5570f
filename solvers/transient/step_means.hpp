// The mean of one function after each step of a uniformised chain. Many times can share it, each with its own weights.
#pragma once

#include <deque>

#include "peps/kernels/vector.hpp"
#include "solvers/proof/poisson_weights.hpp"

namespace peps {

class StepMeans {
 public:
  /// Of the next step.
  void add(const WeightedSum& mean) { recent_.push_back({mean.total.value(), mean.magnitude}); }

  /// Keeps only the sum of the steps before this one.
  void merge_before(double step) {
    for (; first_ < step && !recent_.empty(); ++first_, recent_.pop_front())
      earlier_ += {{recent_.front().value, 0}, recent_.front().magnitude};
  }

  /// The weighted sum so far. The steps that were merged must be before the horizon's window.
  [[nodiscard]] WeightedSum weighted(PoissonWeights& weights, Reading reading) const {
    const double early = first_ > 0 ? weights.weight(reading, 0) : 0;
    WeightedSum sum{{early * earlier_.total.value(), 0}, early * earlier_.magnitude};
    for (double step = first_; const Mean& mean : recent_) {
      const double weight = weights.weight(reading, step++);
      sum += {{weight * mean.value, 0}, weight * mean.magnitude};
    }
    return sum;
  }

  [[nodiscard]] double bytes() const { return static_cast<double>(recent_.size() * sizeof(Mean)); }

 private:
  struct Mean {
    double value;
    double magnitude;
  };

  std::deque<Mean> recent_;
  double first_ = 0;  // The step of the first of those.
  WeightedSum earlier_;
};

}  // namespace peps
