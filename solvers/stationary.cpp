#include "stationary.hpp"

#include <fmt/format.h>

#include "certificate.hpp"
#include "stopwatch.hpp"
#include "strategy.hpp"

namespace peps {
namespace {

// x += d, exactly.
void add_precisely(PreciseVector& x, const Vector& d) {
  if (x.low.size() == 0) x.low = Vector(d.size());
  for_each_chunk(d.size(), [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) {
      CompensatedSum first{x.high[i], x.low[i]};
      first += d[i];
      CompensatedSum second{first.high, 0};
      second += first.low;
      x.high[i] = second.high;
      x.low[i] = second.low;
    }
  });
}

class Solver {
 public:
  Solver(const Descriptor& q, const Request& request, const SolveOptions& options, Effort& effort)
      : q_(q), request_(request), options_(options), effort_(effort), size_(static_cast<double>(q.size())),
        spare_bytes_(options.resources.memory - static_cast<double>(q.bytes())) {}

  Stationary solve() && {
    const bool is_direct = options_.method == Method::direct;
    if (is_direct || options_.method == Method::automatic) try_direct(is_direct ? infinity : 300);
    if (is_direct && !best_) {
      throw LimitError(fmt::format("the direct method does not fit in {} of memory", format_bytes(options_.resources.memory)));
    }
    if (!is_accepted()) iterate();
    if (!best_) {
      throw LimitError(fmt::format("no error bound could be proved: {} did not converge in {} sweeps",
                                   fmt::join(effort_.methods, ", "), effort_.sweeps),
                       options_.method == Method::automatic ? "more memory may allow stronger methods" : "leave the method to the default");
    }
    if (best_->p.size() == 0) best_->p = std::move(p_.high);
    return std::move(*best_);
  }

 private:
  [[nodiscard]] bool is_accepted() const { return best_ && request_.accepts(best_->means, best_->bound); }

  // Solves directly if that costs no more than this many sweeps.
  void try_direct(double sweeps) {
    constexpr double cheap = 2e7;            // Operations that are always worth the relative accuracy that they give.
    constexpr double operations_per_entry = 0.1;  // What a sweep costs, in the same operations.
    constexpr double planning_sweeps = 250;
    const double budget = std::max(cheap, sweeps * operations_per_entry * q_.transitions);
    const double held = 48 * size_ + 32 * q_.transitions;
    if (best_ || held > spare_bytes_ || q_.transitions > INT_MAX / 4) return;
    const bool is_narrow = q_.transitions < 2.5 * size_ || q_.transitions < 2e5;
    if (!plan_ && !is_narrow && sweeps < 4 * planning_sweeps) return;
    if (plan_ && plan_->operations > budget) return;
    const SparseChain chain = to_sparse(q_);
    if (!plan_) plan_ = plan_elimination(chain);
    if (plan_->operations > budget || held + 64 * plan_->fill > spare_bytes_) return;
    effort_.used("direct");
    Vector p(q_.size());
    ErrorBound bound{0, solve_directly(chain, *plan_, {p.begin(), p.end()}, options_.resources), rate_error(q_, infinity, 1)};
    Vector scratch(q_.size());
    std::vector<Estimate> means = Means(p, request_.functions, scratch).under(bound);
    best_ = {std::move(p), bound, std::move(means)};
  }

  void iterate() {
    constexpr double held = 3;  // p, the hitting times and their right-hand side.
    vectors_ = spare_bytes_ / size_ / sizeof(double);
    const std::vector<Scheme> schemes = schemes_for(options_.method, order_of_flow(q_), std::max(vectors_ - held, 1.0));
    if (schemes.empty() && !best_) throw LimitError("this method does not fit in the memory", "leave the method to the default");
    p_.high = Vector(q_.size());
    restart();
    for (const Scheme& scheme : schemes) {
      scheme_ = scheme;
      aggregation_.reset();
      if (run_scheme() || is_accepted()) return;
      if (options_.method == Method::automatic) try_direct(4 * scheme.patience);
      if (is_accepted()) return;
    }
  }

  void restart() {
    p_.low = {};
    if (best_ && best_->p.size() > 0) {
      combine(p_.high, {{1 / sum(best_->p), &best_->p}});
    } else {
      p_.high.fill(1 / size_);
    }
  }

  // False if another scheme might do better.
  bool run_scheme() {
    effort_.used(method_names()[static_cast<std::size_t>(scheme_.method)]);
    if (scheme_.aggregates()) aggregate();
    // The hitting times need p(anchor) to a few digits, and a small residual may not be enough to give that.
    for (double caution = 1; u_.size() == 0; caution *= 1e5) {
      if (caution > 1e11 || !converge(caution)) return false;
      const Stopwatch stopwatch(effort_.proof_seconds);
      if (!find_hitting_times() && outcome_ != Outcome::at_floor) return false;
    }
    for (double before = infinity; !is_accepted();) {
      const double bound = prove();
      if (is_accepted()) break;
      if (!(bound < before / 4) || wanted_ == 0) return outcome_ == Outcome::reached || outcome_ == Outcome::at_floor;
      before = bound;
      converge(1);
    }
    return true;
  }

  void aggregate() {
    constexpr int rounds = 3;
    constexpr int sweeps = 8;
    p_.low = {};
    for (int round = 0; round < rounds; ++round) {
      aggregation_.reset();
      for (double& entry : p_.high) entry = std::abs(entry);
      Vector other(q_.size());
      for (int i = 0; i < sweeps; i += 2) {
        q_.sweep({.order = Order::ascending, .relaxation = 0.9}, p_.high, other);
        q_.sweep({.order = Order::descending, .relaxation = 0.9}, other, p_.high);
      }
      other = {};
      aggregation_.emplace(q_, p_.high, options_.resources);
      effort_.sweeps += sweeps;
    }
    if (getenv("TRACE")) fmt::print(stderr, "groups {}\n", aggregation_->groups());
    scheme_.smoother.aggregation = &*aggregation_;
  }

  bool run(Side side, const Vector* b, Vector& x, const Shortfall& shortfall) {
    Iteration iteration(q_, side, b, scheme_.smoother);
    const std::string_view stage = side == Side::forward ? "solving" : "proving";
    const auto traced = [&](const Vector& x, Vector& s) { double v = shortfall(x, s); if (getenv("TRACE")) fmt::print(stderr, "  {} {} sweeps {} shortfall {:.3g}\n", stage, b != nullptr, iteration.sweeps(), v); return v; };
    Monitor monitor(iteration, traced, scheme_.patience, [&](double done) { options_.resources.report(stage, done); });
    scheme_.accelerator.run(iteration, x, monitor, scheme_.accelerator.depth);
    effort_.sweeps += iteration.sweeps();
    outcome_ = monitor.outcome();
    if (getenv("TRACE")) fmt::print(stderr, "{} {} outcome {} sweeps {}\n", method_names()[int(scheme_.method)], stage, int(outcome_), iteration.sweeps());
    return outcome_ == Outcome::reached || outcome_ == Outcome::at_floor;
  }

  // Improves x beyond double precision: solves for its error from its precise residual r, which `measure` rates.
  bool refine(Side side, PreciseVector& x, const Vector& r, const std::function<double(const Vector&)>& measure) {
    constexpr double most_gain = 1e9;
    Vector d(q_.size());
    const double start = measure(r);
    const double scale = std::max(1.0, start / most_gain);
    double last = start;
    const bool converged = run(side, &r, d, [&](const Vector& error, Vector& scratch) {
      q_.multiply({side}, error, scratch);
      combine(scratch, {{1, &scratch}, {1, &r}});
      return (last = measure(scratch)) / scale;
    });
    if (converged && last < start) add_precisely(x, d);
    return converged && last < start / 2;
  }

  [[nodiscard]] bool can_refine() const { return vectors_ >= scheme_.vectors() + 5; }

  // By what factor a residual of p is too large. Until u is known, the mean time between visits to the anchor stands in.
  double forward_shortfall(const Vector& residual, const Vector& p, double caution) {
    const double bound = u_.size() > 0 ? weighted_residual(residual, u_, p) : 2 * norm(residual) / std::abs(sum(p)) / anchor_.frequency;
    return caution * bound / (0.8 * std::clamp(wanted_, 1e-28, 1e-3));
  }

  // Until p is near enough to tell how small the results are, they are taken to be of ordinary size.
  void aim(const Vector& p, Vector& scratch, bool is_rough) {
    if (u_.size() == 0) anchor_ = find_anchor(q_, p, scratch);
    wanted_ = is_rough ? options_.tolerance : Means(p, request_.functions, scratch).loosest_bound(request_, {});
  }

  bool converge(double caution) {
    if (!at_floor_) {
      double last = infinity;
      bool aimed = u_.size() > 0;
      const bool converged = run(Side::forward, nullptr, p_.high, [&](const Vector& p, Vector& scratch) {
        if (!aimed) aim(p, scratch, true);
        q_.multiply({}, p, scratch);
        last = forward_shortfall(scratch, p, caution);
        if (aimed || last > 1e3) return last;
        aimed = true;
        const double rough = std::clamp(wanted_, 1e-28, 1e-3);
        aim(p, scratch, false);
        return last *= rough / std::clamp(wanted_, 1e-28, 1e-3);
      });
      const double mass = sum(p_.high);
      if (outcome_ == Outcome::broke_down || !(norm(p_.high) < 10 * std::abs(mass))) {
        restart();
        return false;
      }
      combine(p_.high, {{1 / mass, &p_.high}});
      at_floor_ = outcome_ == Outcome::at_floor;
      return converged;
    }
    if (!can_refine()) return false;
    Vector r(q_.size());
    {
      Vector error(q_.size());
      q_.multiply_precisely(Side::forward, p_, r, error);
    }
    return refine(Side::forward, p_, r, [&](const Vector& residual) { return forward_shortfall(residual, p_.high, caution); });
  }

  bool find_hitting_times() {
    PreciseVector h{Vector(q_.size())};
    Vector b(q_.size());
    anchor_ = find_anchor(q_, p_.high, b);
    set_hitting_problem(anchor_, b);
    // The drift is -p(anchor) at the solution, and half of that is enough.
    const auto measure = [&](const Vector& residual) {
      return 2 * std::max(largest_drift(anchor_, residual, nullptr), 0.0) / anchor_.probability;
    };
    bool converged = run(Side::backward, &b, h.high, [&](const Vector& x, Vector& scratch) {
      q_.multiply({Side::backward}, x, scratch);
      combine(scratch, {{1, &scratch}, {1, &b}});
      return measure(scratch);
    });
    for (; converged; converged = can_refine() && refine(Side::backward, h, b, measure)) {
      Vector error(q_.size());
      q_.multiply_precisely(Side::backward, h, b, error);
      if (const double drift = largest_drift(anchor_, b, &error); drift < -0.1 * anchor_.probability) {
        u_ = hitting_times(std::move(h), anchor_, drift);
        rates_ = rate_error(q_, std::ranges::max(u_));
        return true;
      }
      // Only a residual with mean zero can be solved for, so the mean is left in the drift.
      b[anchor_.state] -= 1;
      error.fill(1);
      combine(b, {{1, &b}, {-dot(p_.high, b) / sum(p_.high), &error}});
    }
    return false;
  }

  // Bounds the error of p as it stands, and keeps the result if it is the best so far.
  double prove() {
    const Stopwatch stopwatch(effort_.proof_seconds);
    Vector scratch(q_.size());
    q_.multiply_precisely(Side::forward, p_, scratch, scratch);
    const ErrorBound bound{weighted_residual(scratch, u_, p_.high), 0, rates_};
    const Means means(p_.high, request_.functions, scratch);
    wanted_ = means.loosest_bound(request_, bound);
    std::vector<Estimate> found = means.under(bound);
    if (getenv("TRACE")) fmt::print(stderr, "proved {:.3g} wanted {:.3g} umax*freq {:.3g} anchor {:.3g}\n", bound.absolute, wanted_, std::ranges::max(u_) * anchor_.frequency, anchor_.probability);
    for (std::size_t i = 0; best_ && i < found.size(); ++i) {
      if (!(found[i].error() <= best_->means[i].error())) found[i] = best_->means[i];
    }
    if (std::isfinite(bound.absolute)) best_ = {{}, bound, std::move(found)};
    return bound.absolute;
  }

  const Descriptor& q_;
  const Request& request_;
  const SolveOptions& options_;
  Effort& effort_;
  double size_;
  double spare_bytes_;
  double vectors_ = 0;
  std::optional<EliminationPlan> plan_;
  std::optional<Stationary> best_;  // Without its p if that is p_.

  Scheme scheme_{};
  std::optional<Aggregation> aggregation_;
  Outcome outcome_ = Outcome::running;
  PreciseVector p_;
  bool at_floor_ = false;
  double wanted_ = 0;  // The absolute bound that the request needs.
  Anchor anchor_;
  Vector u_;
  ErrorBound::Either rates_;
};

}  // namespace

Stationary solve_stationary(const Descriptor& q, const Request& request, const SolveOptions& options, Effort& effort) {
  return Solver(q, request, options, effort).solve();
}

}  // namespace peps
