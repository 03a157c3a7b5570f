// The step that iterative methods repeat or accelerate, and the watch kept on their convergence.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <functional>
#include <vector>

#include "peps/kernels/operator.hpp"
#include "peps/model/operators.hpp"
#include "solvers/stationary/aggregation.hpp"

namespace peps {

/// How one step is made.
struct Smoother {
  boost::container::static_vector<Order, 8>
      sweeps;                                ///< As for the forward side: one, or pairs. With none, a power step.
  double relaxation = 1;                     ///< Of a single sweep, or of the second of each pair.
  const Aggregation* aggregation = nullptr;  ///< Corrects after the first sweep.

  /// The vectors that a step needs for itself.
  [[nodiscard]] int vectors() const { return sweeps.size() > 1 ? 1 : 0; }
};

/// The affine map x -> G x + c whose fixed points solve x Q + b = 0, or Q x + b = 0.
class Iteration {
 public:
  Iteration(const Operator& q, Side side, const Vector* b, Smoother smoother);

  /// From now on solves Q x + b - m = 0, for x and the one number m that allows a solution: the long-run mean of b.
  /// The level of x, which is otherwise free, stands for m. The step must be made of sweeps.
  void seek_mean(const Vector& zeros, Vector& scratch);

  /// y = G x + c.
  void step(const Vector& x, Vector& y) { apply(b_, -feedback_ * level(x), x, y); }
  /// y = G x.
  void propagate(const Vector& x, Vector& y) { apply(nullptr, -feedback_ * level(x), x, y); }

  [[nodiscard]] std::size_t size() const { return q_.size(); }
  [[nodiscard]] bool seeks_mean() const { return feedback_ != 0; }
  [[nodiscard]] Side side() const { return side_; }
  /// Passes over the operator so far.
  [[nodiscard]] long sweeps() const { return sweeps_; }

 private:
  void apply(const Vector* b, double constant, const Vector& x, Vector& y);

  static double level(const Vector& x);

  const Operator& q_;
  Side side_;
  const Vector* b_;
  Smoother smoother_;
  double step_length_ = 0;  // Of the power method.
  double feedback_ = 0;     // m over the level of x.
  Vector between_;
  long sweeps_ = 0;
};

enum class Outcome : std::uint8_t {
  running,
  reached,
  at_floor,  ///< Rounding keeps the true residual from falling further.
  too_slow,
  broke_down,
};

/// By what factor x's true residual is still too large. It may overwrite `scratch`.
using Shortfall = std::function<double(const Vector& x, Vector& scratch)>;

/// Decides when a method stops. The method's own residual only says when the true one is next worth computing.
class Monitor {
 public:
  /// Gives up once the rate of convergence says that more than `patience` further sweeps are needed. `report` receives
  /// the residual, relative to the first, and the share of the work that is done.
  Monitor(const Iteration& iteration, Shortfall shortfall, double patience, std::function<void(double, double)> report)
      : iteration_(iteration), shortfall_(std::move(shortfall)), patience_(patience), report_(std::move(report)) {}

  /// Whether the true residual is due, for a method that has to form x first.
  [[nodiscard]] bool is_due(double residual) const { return !(residual > std::max(due_at_, noise_)); }

  /// `residual` is the length of G x + c - x.
  bool stops(double residual, const Vector& x, Vector& scratch);

  [[nodiscard]] Outcome outcome() const { return outcome_; }
  [[nodiscard]] double sweeps_to_go() const;

 private:
  struct Record {
    long sweeps;
    double best;
  };

  Outcome check(double residual, const Vector& x, Vector& scratch);
  [[nodiscard]] bool has_stalled() const;

  const Iteration& iteration_;
  Shortfall shortfall_;
  double patience_;
  std::function<void(double, double)> report_;
  Outcome outcome_ = Outcome::running;
  std::vector<Record> history_;
  double due_at_ = infinity;
  double goal_ = 0;   // The residual at which the true one is expected to be small enough.
  double noise_ = 0;  // A residual that the rounding of x alone can make.
  double least_shortfall_ = infinity;
  double residual_then_ = 0;
};

}  // namespace peps
