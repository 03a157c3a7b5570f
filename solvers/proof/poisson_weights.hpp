// How much each step of a uniformised chain counts towards one point in time.
#pragma once

#include <cstdint>
#include <vector>

namespace peps {

/// Whether a function is taken at a time, or integrated up to it.
enum class Reading : std::uint8_t { instant, integral };

/// The number of steps by a time is Poisson, or fixed for a discrete network. Weights are kept for a window of steps
/// around its mean, and made only once a step reaches that.
class PoissonWeights {
 public:
  /// Bounds the probability outside the window, on both sides together.
  static constexpr double lost = 1e-39;

  /// Each step lasts `step` on average.
  PoissonWeights(double time, double step, bool discrete);

  /// Of the distribution after this many steps.
  double weight(Reading reading, double steps);
  /// Of all later steps together.
  double weight_after(Reading reading, double steps);
  [[nodiscard]] double total(Reading reading) const { return reading == Reading::instant ? 1 : time_; }
  [[nodiscard]] double mean_steps() const { return mean_; }
  [[nodiscard]] double first_step() const { return first_; }
  [[nodiscard]] double last_step() const { return last_; }
  /// Of every weight.
  [[nodiscard]] double relative_error() const;

  /// Frees the weights, which are made again if they are asked for.
  void release();
  [[nodiscard]] double bytes() const { return 3.0 * sizeof(double) * static_cast<double>(chances_.size()); }

 private:
  void fill();

  double time_;
  double step_;
  double mean_;
  double first_;
  double last_;
  std::size_t width_ = 0;        // Of the window, once it has been reached.
  std::vector<double> chances_;  // Of exactly so many steps.
  std::vector<double> beyond_;   // Of more.
  std::vector<double> excess_;   // The sum of `beyond_` over later steps.
};

}  // namespace peps
