// What all the solves of one network share, and the chains that its measures ask about.
#pragma once

#include <span>
#include <vector>

#include "peps/compile/compiler.hpp"
#include "peps/states/state_space.hpp"
#include "peps/states/tabulate.hpp"
#include "solvers/stationary/stationary.hpp"

namespace peps {

/// The network's chain from some start, stopped where it first enters some set.
struct Chain {
  StateSet states;
  StateSet stopped;
  StateSet start;
  std::vector<double> weights = {};  ///< Of the start's members, positive and adding up to about 1. By default equal.
};

/// A function of the state, and where it was written.
struct Integrand {
  Expr function;
  Place place = {};
};

/// How good means must be: within `tolerance` of their value, or within `floor` of the largest that they could be.
struct Accuracy {
  double tolerance;
  double floor;

  [[nodiscard]] Accuracy operator/(double factor) const { return {tolerance / factor, floor / factor}; }
  [[nodiscard]] bool is_met_by(std::span<const Estimate> means) const {
    return std::ranges::all_of(means, [&](const Estimate& mean) { return mean.meets(tolerance, floor); });
  }
};

/// Probabilities over a chain's states. Each mean under them is within `bound` of the true one.
struct Probabilities {
  Vector p;
  ErrorBound bound = {};
};

class SolveContext {
 public:
  /// Its arguments must outlive it. `warm_start` may be null.
  SolveContext(const Network& network, const SolveOptions& options, SolveStatistics& statistics, WarmStart* warm_start);
  SolveContext(const SolveContext&) = delete;
  SolveContext& operator=(const SolveContext&) = delete;
  ~SolveContext();

  [[nodiscard]] const Network& network() const { return space_.network(); }
  [[nodiscard]] const SolveOptions& options() const { return options_; }
  SolveStatistics& statistics() { return statistics_; }
  StateSpace& space() { return space_; }
  DecisionDiagram& diagram() { return space_.diagram(); }
  Expressions& expressions() { return space_.explorer().expressions(); }
  [[nodiscard]] std::size_t count(StateSet set) const { return static_cast<std::size_t>(space_.diagram().count(set)); }

  /// The chain from the network's start, stopped where `stop` holds.
  Chain chain(Expr stop);
  /// The same from elsewhere, with equal weights.
  Chain chain(StateSet start, Expr stop);

  /// The relative rounding of the weights of the network's start.
  [[nodiscard]] double start_rounding() const { return start_rounding_; }

  /// Raises weights to `least_weight`, which moves no mean by `weight_error` of its range, and scales them to add up to
  /// 1. Returns their sum before that.
  static double normalise_weights(std::span<double> weights);
  static constexpr double least_weight = 1e-70;
  static constexpr double weight_error = 0x1p41 * least_weight;

  /// Its stopped states count as deadlocks.
  ClosedClasses closed_classes(const Chain& chain);

  /// Throws `LimitError` first if the states would not fit the memory. `affordable` is as for `best_cut`.
  std::unique_ptr<const Operator> compile(const Subchain& chain, double affordable = max_block_size);

  /// What is left for solving a chain, beside the sets of states and all else that the process holds.
  double memory_for(const Operator& q);

  /// Compiles and solves an irreducible subchain.
  Stationary solve(const Subchain& chain, const Request& request);

  /// For solves that a neighbouring network may not repeat.
  void without_warm_start(const std::function<void()>& work);

  /// The rate at which one of these states is left, unless all are deadlocks, as a power of two.
  double usual_rate(StateSet states);
  /// The chain on `states`, in which those outside `moving` lead through a hub back to the start.
  Subchain restarting(const Chain& chain, StateSet states, StateSet moving);

  /// Writes the function's value in the members of `part`, a subset of `states`, and zero elsewhere.
  /// Throws `InputError` where it is not finite.
  void tabulate(const Integrand& integrand, StateSet states, StateSet part, Vector& values);

  /// Writes the distribution that a chain starts with, over zeros.
  void write_start(const Chain& chain, StateSet states, Vector& p);
  /// Writes `value` in the members of `part`.
  void fill(StateSet states, StateSet part, double value, Vector& values);

  /// Copies entries between a vector over `states` and one over its subset `part`.
  void gather(StateSet states, StateSet part, const double* whole, double* packed);
  void scatter(StateSet states, StateSet part, const double* packed, double* whole);

 private:
  void weigh_start();

  const SolveOptions& options_;
  SolveStatistics& statistics_;
  WarmStart* warm_start_;
  StateSpace space_;
  Compiler compiler_;
  Tabulator tabulator_;
  std::vector<double> start_weights_;
  double start_rounding_ = 0;
};

}  // namespace peps
