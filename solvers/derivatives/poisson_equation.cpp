#include "solvers/derivatives/poisson_equation.hpp"

#include <algorithm>
#include <utility>

namespace peps {
namespace {

constexpr double held_vectors = 10;  // The distribution, a function, its potential, its residual and the bound.

// Calls `visit(source, target, rate)` for every move, on one thread for each source.
template <class Visit>
void for_each_move(const Operator& q, const Visit& visit) {
  tbb::parallel_for(std::size_t{0}, q.blocks(), [&](std::size_t block) { q.for_each_transition(block, visit); });
}

double difference(const PreciseVector& w, std::size_t from, std::size_t to) {
  return (w.high[to] - w.high[from]) + (w.low.size() > 0 ? w.low[to] - w.low[from] : 0);
}

template <class Work>
void for_each_state(std::size_t size, const Work& work) {
  for_each_chunk(size, [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) work(i);
  });
}

}  // namespace

// Beside its rate's own, a term has three roundings in its difference and three in products. Two more cover the way in
// which the tangent of a slot is formed. Each addition adds one of the sum so far.
void add_drift(const Operator& q, double coefficient, const PreciseVector& w, const Vector* v, Tabulated& sum) {
  const double rounding = (q.rate_roundings + 8) * unit_roundoff;
  for_each_move(q, [&](std::size_t source, std::size_t target, double rate) {
    const double term = coefficient * rate * difference(w, source, target);
    sum.values[source] += term;
    sum.errors[source] += rounding * std::abs(term) + unit_roundoff * std::abs(sum.values[source]) +
                          (v != nullptr ? std::abs(coefficient) * rate * ((*v)[source] + (*v)[target]) : 0);
  });
}

Estimate mean_of(const Tabulated& f, const Probabilities& p) {
  if (!std::isfinite(norm(f.values))) return no_derivative;
  if (!std::isfinite(norm(f.errors))) return unproved;
  const auto copier = [](const Vector& from) { return [&from](Vector& to) { combine(to, {{1, &from}}); }; };
  Vector scratch(p.p.size());
  const std::vector<Estimate> means =
      Means(p.p, std::array<StateFunction, 2>{copier(f.values), copier(f.errors)}, scratch).under(p.bound);
  return Estimate::near(means[0].value, safety * (means[0].error() + means[1].bounds.high), {});
}

PoissonSolver::PoissonSolver(const Operator& q, const Probabilities& p, double rate_error, bool may_eliminate,
                             const SolveOptions& options, SolveStatistics& statistics)
    : q_(q),
      p_(p),
      rate_error_(safety * (rate_error + q.rate_roundings * unit_roundoff)),
      options_(options),
      statistics_(statistics),
      vectors_(options.resources.memory / static_cast<double>(q.size() * sizeof(double)) - held_vectors) {
  constexpr double least_working_vectors = 12;
  options.resources.require((held_vectors + least_working_vectors) * static_cast<double>(q.size() * sizeof(double)),
                            "finding the derivatives");
  if (may_eliminate) factor();
  if (factors_) return;
  schemes_ = schemes_for(Method::automatic, q, vectors_ - IterativeSolver::held_vectors - 2);
  std::ranges::reverse(schemes_);
}

// The state that is visited most goes last. From a rare one, w would be a difference of huge numbers.
void PoissonSolver::factor() {
  constexpr double bytes_per_fill = 56;
  const SparseChain chain = to_sparse(q_, options_.resources);
  EliminationPlan plan = plan_elimination(chain, options_.resources);
  if (bytes_per_fill * plan.fill > vectors_ * static_cast<double>(q_.size() * sizeof(double))) return;
  Vector scratch(q_.size());
  const Anchor anchor = find_anchor(q_, p_.p, scratch);
  const auto last =
      static_cast<int>(anchor.frequency > 0 ? anchor.state : std::ranges::max_element(p_.p) - p_.p.begin());
  std::erase(plan.order, last);
  plan.order.push_back(last);
  factors_.emplace(chain, std::move(plan.order), options_.resources);
}

// Null once every scheme has failed.
IterativeSolver* PoissonSolver::iterative() {
  if (!solver_ && !schemes_.empty())
    solver_.emplace(q_, request_, options_, statistics_, vectors_, copy_of(p_.p), nullptr).use(schemes_.back());
  return solver_ ? &*solver_ : nullptr;
}

void PoissonSolver::drop_scheme() {
  solver_.reset();
  schemes_.pop_back();
}

const Vector* PoissonSolver::times_to_anchor() {
  for (; iterative() != nullptr; drop_scheme()) {
    if (const Vector* times = iterative()->find_times_to_anchor()) return times;
  }
  return nullptr;
}

// The spread of the residual to aim for. It counts once for each jump on the way to the anchor.
double PoissonSolver::goal_for(const Tabulated& f, double accuracy) {
  const Vector* const times = factors_ ? nullptr : times_to_anchor();
  if (times == nullptr) return 0;
  Vector rates(q_.size());
  q_.exit_rates(rates);
  const WeightedSum size = weigh(p_.p, f.values);
  const double floor = 16 * unit_roundoff * Interval{size.least, size.most}.magnitude();
  return std::max({accuracy * size.magnitude / (dot(p_.p, rates) * dot(p_.p, *times)), floor, DBL_MIN});
}

Tabulated PoissonSolver::residual(const PreciseVector& w, const Vector& f, double mean) const {
  Tabulated r(q_.size());
  q_.multiply_precisely(Side::backward, w, r.values, r.errors);
  for_each_state(q_.size(), [&](std::size_t i) {
    const double centred = f[i] - mean;
    r.values[i] += centred;
    r.errors[i] += unit_roundoff * (std::abs(centred) + std::abs(r.values[i]));
  });
  return r;
}

bool PoissonSolver::correct(PreciseVector& w, Vector r, double goal) {
  if (factors_) {
    factors_->solve(Side::backward, r);
    add_precisely(w, r);
    return true;
  }
  for (; iterative() != nullptr; drop_scheme()) {
    const Outcome outcome = iterative()->correct(w, r, goal);
    if (outcome == Outcome::running || outcome == Outcome::at_floor) return outcome == Outcome::running;
  }
  return false;
}

// A solution of Q v + load = 0, with a margin for its own rounding; or where that is dear, the times to the anchor.
std::optional<Vector> PoissonSolver::guess_bound(const Vector& load) {
  constexpr double margin = 256 * unit_roundoff;
  if (!factors_) {
    const Vector* const times = times_to_anchor();
    return times != nullptr ? std::optional(copy_of(*times)) : std::nullopt;
  }
  Vector v = copy_of(load);
  factors_->solve(Side::backward, v);
  Vector rates(q_.size());
  q_.exit_rates(rates);
  for_each_state(q_.size(), [&](std::size_t i) { v[i] = load[i] + margin * rates[i] * v[i]; });
  factors_->solve(Side::backward, v);
  return v;
}

// A v that is zero in one state, with Q v <= -load in all others. The guess is not trusted, but checked and scaled.
std::optional<Vector> PoissonSolver::prove_bound(const Vector& load) {
  std::optional<Vector> guess = guess_bound(load);
  if (!guess || !std::isfinite(norm(*guess)) || std::ranges::min(*guess) != 0) return std::nullopt;
  const std::size_t anchor = std::ranges::min_element(*guess) - guess->begin();
  PreciseVector v{std::move(*guess)};
  Tabulated drift(q_.size());
  add_drift(q_, 1, v, nullptr, drift);
  add_rate_errors(v, drift.errors);
  double scale = 0;
  for (std::size_t i = 0; i < q_.size(); ++i) {
    const double fall = -drift.values[i] - safety * drift.errors[i];
    if (i != anchor) scale = std::max(scale, fall > 0 ? load[i] / fall : infinity);
  }
  if (scale == infinity) return std::nullopt;
  combine(v.high, {{safety * scale, &v.high}});
  return std::move(v.high);
}

void PoissonSolver::add_rate_errors(const PreciseVector& w, Vector& errors) const {
  if (rate_error_ == 0) return;
  for_each_move(q_, [&](std::size_t source, std::size_t target, double rate) {
    errors[source] += rate_error_ * rate * std::abs(difference(w, source, target));
  });
}

// Refines w and the mean until the residual meets the goal, or neither its spread nor its mean size still halves.
std::pair<PreciseVector, double> PoissonSolver::refine(const Vector& f, double goal) {
  constexpr int most_rounds = 16;
  PreciseVector w{Vector(q_.size()), Vector(q_.size())};
  double mean = dot(p_.p, f);
  std::array before{infinity, infinity};
  for (int round = 0; round < most_rounds; ++round) {
    options_.resources.report("differentiating");
    Vector r = std::move(residual(w, f, mean).values);
    const double shift = dot(p_.p, r);
    mean += shift;
    for_each_state(q_.size(), [&](std::size_t i) { r[i] -= shift; });
    const std::array now{spread(r), weigh(p_.p, r).magnitude};
    const bool gains = now[0] < before[0] / 2 || now[1] < before[1] / 2;
    before = now;
    if (now[0] <= goal || !gains || !correct(w, std::move(r), goal)) break;
  }
  return {std::move(w), mean};
}

std::optional<Potential> PoissonSolver::solve(const Tabulated& f, double accuracy) {
  auto [w, guessed_mean] = refine(f.values, goal_for(f, accuracy));
  Tabulated load = residual(w, f.values, guessed_mean);
  add_rate_errors(w, load.errors);
  for_each_state(q_.size(), [&](std::size_t i) {
    load.values[i] = safety * (std::abs(load.values[i]) + std::exchange(load.errors[i], 0) + f.errors[i]);
  });
  const double mean_error = mean_of(load, p_).bounds.high;
  if (!std::isfinite(mean_error)) return std::nullopt;
  for_each_state(q_.size(), [&](std::size_t i) { load.values[i] += mean_error; });
  std::optional<Vector> v = prove_bound(load.values);
  if (!v) return std::nullopt;
  // The high parts' difference is rounded before the low parts can cancel it.
  const Vector& low = w.low;
  for_each_state(q_.size(), [&](std::size_t i) { (*v)[i] += 4 * unit_roundoff * std::abs(low[i]); });
  return Potential{std::move(w), std::move(*v), Estimate::near(guessed_mean, mean_error, {})};
}

}  // namespace peps
