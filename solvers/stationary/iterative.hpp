// One chain's stationary distribution and its certificate, improved by one iterative scheme after another.
#pragma once

#include <optional>

#include "solvers/proof/certificate.hpp"
#include "solvers/stationary/strategy.hpp"
#include "solvers/stationary/warm_start.hpp"

namespace peps {

class IterativeSolver {
 public:
  /// Beside a scheme's own: the distribution, the hitting times and their right-hand side.
  static constexpr double held_vectors = 3;

  /// `vectors` is how many fit the memory. `guess`, if not empty, is a multiple of a distribution. `warm_start` may be
  /// null.
  IterativeSolver(const Operator& q, const Request& request, const SolveOptions& options, SolveStatistics& statistics,
                  double vectors, Vector guess, ChainWarmStart* warm_start);

  /// Works until the request accepts the proof, or the scheme gains nothing more. False if another might.
  bool run(const Scheme& scheme);

  /// Brackets the mean of the request's one function by a backward solve alone, which leaves the distribution unknown.
  /// False if the request needs more, or the scheme runs out of patience.
  bool bracket(const Scheme& scheme);

  /// Makes a scheme ready for the next two.
  void use(const Scheme& scheme);
  /// Bounds on the mean time to reach the state where they are zero. Null if the scheme fails.
  const Vector* find_times_to_anchor() {
    return u_.size() > 0 || find_hitting_times() == Outcome::reached ? &u_ : nullptr;
  }
  /// Brings the spread of w's backward residual `r`, whose mean is zero, towards `goal`. Running, if that helped.
  Outcome correct(PreciseVector& w, const Vector& r, double goal);

  /// What has been proved of `p()`, if anything.
  [[nodiscard]] const std::optional<Proof>& proof() const { return proof_; }
  Vector& p() { return p_.high; }
  /// If the last iteration ran out of patience: about how many more sweeps it needed.
  [[nodiscard]] double sweeps_to_go() const { return sweeps_to_go_; }

 private:
  // By what factor a residual is too large.
  using Gauge = std::function<double(const Vector&)>;

  [[nodiscard]] bool can_refine() const { return vectors_ >= scheme_.vectors() + held_vectors + 2; }
  void aggregate();
  bool find_certificate();
  bool tighten_proof();

  Outcome iterate(Side side, const Vector* b, Vector& x, const Shortfall& shortfall);
  Outcome iterate(Iteration& iteration, Vector& x, const Shortfall& shortfall);
  Outcome refine(Side side, PreciseVector& x, const Vector& r, const Gauge& gauge);
  void aim(const Vector& p, Vector& scratch);
  [[nodiscard]] double forward_shortfall(const Vector& residual, const Vector& p) const;
  Outcome converge();
  Outcome converge_in_doubles();
  Outcome find_hitting_times();
  void prove();

  const Operator& q_;
  const Request& request_;
  const SolveOptions& options_;
  SolveStatistics& statistics_;
  double vectors_;
  ChainWarmStart* warm_start_;
  Scheme scheme_{};
  std::optional<Aggregation> aggregation_;
  PreciseVector p_;
  bool is_rough_ = true;  // Whether p can still be iterated on itself, and not only corrected.
  double wanted_;         // The absolute bound that the request needs.
  double caution_ = 1;
  double sweeps_to_go_ = 0;
  Anchor anchor_;
  Vector u_;
  ErrorBound::Either rates_;
  std::optional<Proof> proof_;
};

}  // namespace peps
