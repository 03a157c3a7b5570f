#include "solvers/stationary/iterative.hpp"

#include "peps/base/stopwatch.hpp"
#include "peps/base/tuning.hpp"
#include "solvers/proof/bracket.hpp"

namespace peps {
namespace {

// Only a backward residual of mean zero can be solved for, so the mean is taken out.
void center(Vector& residual, const Vector& p, Vector& scratch) {
  scratch.fill(1);
  combine(residual, {{1, &residual}, {-dot(p, residual) / sum(p), &scratch}});
}

bool has_settled(Outcome outcome) { return outcome == Outcome::reached || outcome == Outcome::at_floor; }

}  // namespace

IterativeSolver::IterativeSolver(const Operator& q, const Request& request, const SolveOptions& options,
                                 SolveStatistics& statistics, double vectors, Vector guess, ChainWarmStart* warm_start)
    : q_(q),
      request_(request),
      options_(options),
      statistics_(statistics),
      vectors_(vectors),
      warm_start_(warm_start),
      p_{std::move(guess)},
      wanted_(options.tolerance) {
  if (p_.high.size() > 0) return;
  p_.high = Vector(q.size());
  p_.high.fill(1);
}

void IterativeSolver::use(const Scheme& scheme) {
  scheme_ = scheme;
  statistics_.used(method_names()[static_cast<std::size_t>(scheme.method)]);
  proof_.reset();
  aggregation_.reset();
  if (scheme.aggregates()) aggregate();
}

bool IterativeSolver::run(const Scheme& scheme) {
  use(scheme);
  return (u_.size() > 0 || find_certificate()) && tighten_proof();
}

// Converges roughly, and then finds u. That needs p(anchor) to a few digits, which a small residual does not always
// give; so where u alone fails, p is taken further.
bool IterativeSolver::find_certificate() {
  for (;; caution_ *= tuning::iterative::caution_step) {
    const Outcome forward = converge();
    if (!has_settled(forward)) return false;
    const Outcome backward = find_hitting_times();
    if (backward == Outcome::reached) break;
    const bool may_help = backward == Outcome::at_floor && forward == Outcome::reached;
    if (!may_help || caution_ > tuning::iterative::most_caution) return false;
  }
  caution_ = 1;
  return true;
}

// With u in hand, proves and converges in turn. Each proof says how small a residual the request needs, and whenever
// this returns, the proof is of the present p. It ends because each bound is a fixed share below the last.
bool IterativeSolver::tighten_proof() {
  bool may_converge = true;
  for (double to_beat = infinity;;) {
    prove();
    if (!proof_) return false;
    if (request_.accepts(proof_->means, proof_->bound)) return true;
    const bool no_residual_would_do = wanted_ == 0;
    if (!may_converge || !(proof_->bound.absolute < to_beat)) return no_residual_would_do;
    to_beat = tuning::iterative::least_progress * proof_->bound.absolute;
    may_converge = converge() == Outcome::reached;
  }
}

bool IterativeSolver::bracket(const Scheme& scheme) {
  use(scheme);
  Bracket bracket(q_, request_, options_.tolerance);
  if (!bracket.may_be_accepted()) return false;
  Vector h(q_.size());
  Iteration iteration(q_, Side::backward, &bracket.values(), scheme_.smoother);
  iteration.seek_mean(h, p_.high);
  p_.high.fill(1);
  return iterate(iteration, h, [&](const Vector& x, Vector& scratch) {
           const double shortfall = bracket.shortfall(x, scratch);
           if (shortfall <= 1) proof_ = bracket.proof();
           return shortfall;
         }) == Outcome::reached;
}

// Sweeps settle the weights within groups, and the coarse chain those between them, until a round changes little. If
// that takes long, the groups were chosen on a poor guess, and are chosen again.
void IterativeSolver::aggregate() {
  constexpr int sweeps = tuning::iterative::sweeps_between_regroupings;
  constexpr int most_aggregating_rounds = tuning::iterative::most_regroupings;
  p_.low = {};
  is_rough_ = false;
  for (double& entry : p_.high) entry = std::abs(entry);
  for (int round = 0, grouped_in = 0; round < most_aggregating_rounds; ++round) {
    {
      Vector other(q_.size());
      for (int i = 0; i < sweeps; i += 2) {
        q_.sweep({.order = Order::ascending, .relaxation = tuning::schemes::paired}, p_.high, other);
        q_.sweep({.order = Order::descending, .relaxation = tuning::schemes::paired}, other, p_.high);
      }
    }
    statistics_.sweeps += sweeps;
    if (!aggregation_) {
      aggregation_.emplace(q_, p_.high, options_.resources);
      grouped_in = round;
    } else if (const double change = aggregation_->reweigh(p_.high); change < tuning::iterative::settled_change) {
      if (round - grouped_in < tuning::iterative::quick_settling || round + 1 == most_aggregating_rounds) break;
      aggregation_.reset();
    }
  }
  aggregation_->factor();
  scheme_.smoother.aggregation = &*aggregation_;
}

Outcome IterativeSolver::iterate(Side side, const Vector* b, Vector& x, const Shortfall& shortfall) {
  Iteration iteration(q_, side, b, scheme_.smoother);
  return iterate(iteration, x, shortfall);
}

Outcome IterativeSolver::iterate(Iteration& iteration, Vector& x, const Shortfall& shortfall) {
  const bool is_proof = iteration.side() == Side::backward && !iteration.seeks_mean();
  const std::string_view stage = is_proof ? "proving" : "solving";
  Monitor monitor(iteration, shortfall, scheme_.patience, [&](double residual, double done) {
    const long sweeps = statistics_.sweeps + iteration.sweeps();
    std::vector<SolveStatistics::Sample>& samples = statistics_.convergence;
    if (samples.empty() || 1000 * (sweeps - samples.back().sweeps) > sweeps)
      samples.push_back({sweeps, residual, is_proof});
    options_.resources.report(stage, done);
  });
  scheme_.accelerator.run(iteration, x, monitor, scheme_.accelerator.depth);
  statistics_.sweeps += iteration.sweeps();
  sweeps_to_go_ = monitor.outcome() == Outcome::too_slow ? monitor.sweeps_to_go() : 0;
  return monitor.outcome();
}

// Improves x beyond double precision, by solving for its error from its precise residual. Running, if that helped.
Outcome IterativeSolver::refine(Side side, PreciseVector& x, const Vector& r, const Gauge& gauge) {
  constexpr double most_gain = tuning::iterative::most_refinement_gain;
  if (!can_refine()) return Outcome::at_floor;
  Vector d(q_.size());
  const double start = gauge(r);
  double last = start;
  const Shortfall shortfall = [&](const Vector& error, Vector& scratch) {
    q_.multiply({side}, error, scratch);
    combine(scratch, {{1, &scratch}, {1, &r}});
    last = gauge(scratch);
    return last / std::clamp(start / tuning::iterative::least_refinement_gain, start / most_gain,
                             std::max(1.0, start / most_gain));
  };
  const Outcome outcome = iterate(side, &r, d, shortfall);
  Vector scratch(q_.size());
  if (outcome != Outcome::reached) shortfall(d, scratch);
  if (!(last < start / 2)) return has_settled(outcome) ? Outcome::at_floor : outcome;
  add_precisely(x, d);
  return has_settled(outcome) ? Outcome::running : outcome;
}

void IterativeSolver::aim(const Vector& p, Vector& scratch) {
  wanted_ = Means(p, request_.functions, scratch).loosest_bound(request_, {0, 0, rates_});
}

// Until u is known, two guesses stand in for it: the mean time between visits to the anchor, and for the rough accuracy
// that finding u needs, the time scale of the slowest move.
double IterativeSolver::forward_shortfall(const Vector& residual, const Vector& p) const {
  const double wanted =
      tuning::iterative::aim * std::clamp(wanted_, tuning::iterative::least_aim, tuning::iterative::loosest_aim);
  if (u_.size() > 0) return weighted_residual(residual, u_, p) / wanted;
  return caution_ * norm(residual) / std::abs(sum(p)) *
         std::max(2 / anchor_.frequency / wanted, tuning::iterative::rough_accuracy / q_.least_rate);
}

Outcome IterativeSolver::converge_in_doubles() {
  bool is_aimed = u_.size() > 0;
  const Outcome outcome = iterate(Side::forward, nullptr, p_.high, [&](const Vector& p, Vector& scratch) {
    if (!is_aimed) anchor_ = find_anchor(q_, p, scratch);
    q_.multiply({}, p, scratch);
    const double shortfall = forward_shortfall(scratch, p);
    if (is_aimed || shortfall > tuning::iterative::near_shortfall) return shortfall;
    is_aimed = true;  // Only now is p near enough to tell how small the results are.
    aim(p, scratch);
    q_.multiply({}, p, scratch);
    return forward_shortfall(scratch, p);
  });
  const double mass = sum(p_.high);
  if (outcome == Outcome::broke_down || !(norm(p_.high) < 10 * std::abs(mass))) {
    p_.high.fill(1);
    p_.low = {};
    return Outcome::broke_down;
  }
  combine(p_.high, {{1 / mass, &p_.high}});
  return outcome;
}

Outcome IterativeSolver::converge() {
  Outcome outcome = is_rough_ || !can_refine() ? converge_in_doubles() : Outcome::at_floor;
  is_rough_ = is_rough_ && !has_settled(outcome);
  if (outcome != Outcome::at_floor || !can_refine()) return outcome;
  const Gauge gauge = [&](const Vector& residual) { return forward_shortfall(residual, p_.high); };
  Vector r(q_.size());
  for (int round = 0; round < tuning::iterative::most_refinements; ++round) {
    {
      Vector scratch(q_.size());
      if (u_.size() == 0) anchor_ = find_anchor(q_, p_.high, scratch);
      aim(p_.high, scratch);
      q_.multiply_precisely(Side::forward, p_, r, scratch);
    }
    if (gauge(r) <= 1) return Outcome::reached;
    outcome = refine(Side::forward, p_, r, gauge);
    const double mass = sum(p_.high);  // A correction may hold any multiple of the distribution. This scale is exact.
    for (Vector* part : {&p_.high, &p_.low})
      combine(*part, {{std::copysign(std::ldexp(1, -std::ilogb(mass)), mass), part}});
    if (outcome != Outcome::running) return outcome;
  }
  return Outcome::at_floor;
}

Outcome IterativeSolver::find_hitting_times() {
  const Stopwatch stopwatch(statistics_.proof_seconds);
  PreciseVector h{Vector(q_.size())};
  Vector b(q_.size());
  anchor_ = find_anchor(q_, p_.high, b);
  if (warm_start_ != nullptr && warm_start_->hitting_times.size() > 0) {
    const double chance = p_.high[warm_start_->anchor] / sum(p_.high);
    const Anchor last{warm_start_->anchor, chance, chance * b[warm_start_->anchor]};
    if (last.frequency > anchor_.frequency / 2)
      std::tie(anchor_, h.high) = std::pair(last, std::move(warm_start_->hitting_times));
    warm_start_->hitting_times = {};
  }
  set_hitting_problem(anchor_, b);
  // The drift is -p(anchor) at the solution, and half of that is enough.
  const Gauge gauge = [&](const Vector& residual) {
    return 2 * largest_drift(anchor_, residual, nullptr) / anchor_.probability;
  };
  Outcome outcome = iterate(Side::backward, &b, h.high, [&](const Vector& x, Vector& scratch) {
    q_.multiply({Side::backward}, x, scratch);
    combine(scratch, {{1, &scratch}, {1, &b}});
    return gauge(scratch);
  });
  if (!has_settled(outcome)) return outcome;
  for (int round = 0; round < tuning::iterative::most_refinements; ++round) {
    {
      Vector error(q_.size());
      q_.multiply_precisely(Side::backward, h, b, error);
      if (const double drift = largest_drift(anchor_, b, &error);
          drift < -tuning::iterative::least_drift * anchor_.probability) {
        if (warm_start_ != nullptr)
          std::tie(warm_start_->hitting_times, warm_start_->anchor) = std::pair(copy_of(h.high), anchor_.state);
        u_ = hitting_times(std::move(h), anchor_, drift);
        rates_ = rate_error(q_, std::ranges::max(u_));
        return Outcome::reached;
      }
      b[anchor_.state] -= 1;
      center(b, p_.high, error);
    }
    outcome = refine(Side::backward, h, b, gauge);
    if (outcome != Outcome::running) return outcome;
  }
  return Outcome::at_floor;
}

Outcome IterativeSolver::correct(PreciseVector& w, const Vector& r, double goal) {
  const Gauge gauge = [goal](const Vector& residual) { return spread(residual) / goal; };
  return refine(Side::backward, w, r, gauge);
}

void IterativeSolver::prove() {
  const Stopwatch stopwatch(statistics_.proof_seconds);
  Vector scratch(q_.size());
  q_.multiply_precisely(Side::forward, p_, scratch, scratch);
  const ErrorBound bound{weighted_residual(scratch, u_, p_.high), 0, rates_};
  const Means means(p_.high, request_.functions, scratch);
  wanted_ = means.loosest_bound(request_, bound);
  proof_ = std::isfinite(bound.absolute) ? std::optional(Proof{bound, means.under(bound)}) : std::nullopt;
}

}  // namespace peps
