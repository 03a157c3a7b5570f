#include "solvers/derivatives/timed_slopes.hpp"

#include "solvers/chain/solve_context.hpp"
#include "solvers/proof/certificate.hpp"

namespace peps {
namespace {

// A vector's weighted sum over the steps. The errors of its entries add up to at most `absolute`.
struct Mixed {
  explicit Mixed(std::size_t size) : sum(size) {}

  Vector sum;
  double absolute = 0;
};

// The steps of the chain and of its derivative in one direction.
class Propagation {
 public:
  Propagation(const TimedChain& chain, const Tangent& tangent, double time, Reading reading)
      : chain_(chain),
        tangent_(tangent),
        reading_(reading),
        fastest_(chain.q->max_exit_rate()),
        step_(chain.discrete ? 1 : 1 / std::max(margin * fastest_, 1 / std::max(time, DBL_MIN))),
        weights_(time, step_, chain.discrete),
        rounding_(step_rounding(*chain.q)),
        outflows_(size_) {
    Vector rates(size_);
    for (const auto& [coefficient, term] : terms()) {
      term->exit_rates(rates);
      combine(outflows_, {{1, &outflows_}, {step_ * std::abs(coefficient), &rates}});
      rounding_ = std::max(rounding_, step_rounding(*term));
    }
    rounding_ += (2 * static_cast<double>(terms().size()) + 4) * unit_roundoff;
    gain_ = 2 * safety * std::ranges::max(outflows_);
  }

  // False if so many steps would round away the tolerance.
  bool run(const SolveOptions& options) {
    constexpr double hope = 10;
    const double last = weights_.last_step();
    if (last * last * rounding_ > hope * options.tolerance && last > always_taken) return false;
    Vector p = copy_of(chain_.start);
    Vector d(size_);
    Vector magnitudes(size_);
    double p_error = chain_.start_rounding + unit_roundoff;
    double d_error = 0;
    for (double steps = 0; steps <= last; ++steps) {
      options.resources.report("differentiating", steps / last);
      if (const double weight = weights_.weight(reading_, steps); weight > 0) {
        add(p_, weight, p, p_error);
        add(d_, weight, d, d_error);
        add(magnitudes_, weight, magnitudes, 0);
      }
      d_error += gain_ * (p_error + rounding_) + 2 * rounding_ * norm(d);
      p_error += 2 * rounding_;
      step(p, d, magnitudes);
    }
    return true;
  }

  // Of the function itself.
  [[nodiscard]] Estimate mean(const Tabulated& f) const { return weighed(p_, p_.sum, 1, f); }

  // The part of the derivative that comes from the chain's.
  [[nodiscard]] Estimate drift(const Tabulated& f) const {
    return weighed(d_, magnitudes_.sum, gain_ * (weights_.last_step() + 1), f);
  }

 private:
  // Every state then stays with a probability of at least a fifth, which keeps the rounding of each entry relative.
  static constexpr double margin = 1.25;
  static constexpr double always_taken = 1000;

  [[nodiscard]] std::span<const std::pair<double, std::unique_ptr<const Operator>>> terms() const {
    return tangent_ ? std::span(*tangent_) : std::span<const std::pair<double, std::unique_ptr<const Operator>>>();
  }

  static void add(Mixed& mixed, double weight, const Vector& x, double error) {
    combine(mixed.sum, {{1, &mixed.sum}, {weight, &x}});
    mixed.absolute += weight * error;
  }

  void advance(Vector& x) {
    chain_.q->multiply({Side::forward, 1, step_}, x, scratch_);
    std::swap(x, scratch_);
  }

  // A term's product is its inflow less its outflow, and its magnitude has the two added.
  void step(Vector& p, Vector& d, Vector& magnitudes) {
    advance(d);
    advance(magnitudes);
    for_each_chunk(size_, [&](Chunk chunk) {
      for (std::size_t i = chunk.first; i < chunk.last; ++i) magnitudes[i] += 2 * outflows_[i] * p[i];
    });
    for (const auto& [coefficient, term] : terms()) {
      term->multiply({Side::forward, 0, step_}, p, scratch_);
      combine(d, {{1, &d}, {coefficient, &scratch_}});
      combine(magnitudes, {{1, &magnitudes}, {std::abs(coefficient), &scratch_}});
    }
    advance(p);
  }

  // `largest` bounds the norm of one step's vector.
  [[nodiscard]] Estimate weighed(const Mixed& mixed, const Vector& magnitudes, double largest,
                                 const Tabulated& f) const {
    if (!std::isfinite(norm(f.values))) return no_derivative;
    const double steps = weights_.last_step() + 2;
    const double least_stay = 1 - step_ * fastest_ - 2 * rounding_;
    const double relative =
        least_stay > 0 ? 2 * std::expm1(2 * steps * rounding_ / least_stay + chain_.start_rounding) : infinity;
    const WeightedSum size = weigh(magnitudes, f.values);
    const double greatest = Interval{size.least, size.most}.magnitude();
    const double unseen = (PoissonWeights::lost + SolveContext::weight_error) * weights_.total(reading_) * largest +
                          DBL_MIN * steps * chain_.q->transitions * (1 + weights_.total(reading_));
    const double error = std::fmin(relative * size.magnitude, mixed.absolute * greatest) + unseen * greatest +
                         (weights_.relative_error() + (2 * steps + 8) * unit_roundoff) * size.magnitude +
                         2 * weigh(magnitudes, f.errors).magnitude;
    return Estimate::near(weigh(mixed.sum, f.values).total.value(), safety * error, {});
  }

  const TimedChain& chain_;
  const Tangent& tangent_;
  Reading reading_;
  std::size_t size_ = chain_.q->size();
  double fastest_;
  double step_;
  PoissonWeights weights_;
  double rounding_;  // Of one step, relative to the magnitudes of its terms.
  Vector outflows_;  // Of the terms in one step, by magnitude.
  double gain_ = 0;  // The most that one step can add to the norm of d.
  Vector scratch_{size_};
  Mixed p_{size_};
  Mixed d_{size_};
  Mixed magnitudes_{size_};
};

}  // namespace

std::vector<Sloped> timed_means(const TimedChain& chain, double time, Reading reading,
                                std::span<const SlopedFunction> functions, const SolveOptions& options) {
  std::vector<Sloped> means(functions.size(), {unproved, std::vector(chain.tangents.size(), unproved)});
  for (std::size_t k = 0; k < chain.tangents.size(); ++k) {
    for (Sloped& mean : means) mean.slopes[k] = chain.tangents[k] ? unproved : no_derivative;
    Propagation propagation(chain, chain.tangents[k], time, reading);
    if (!chain.tangents[k] || !propagation.run(options)) continue;
    for (std::size_t i = 0; i < functions.size(); ++i) {
      Tabulated f(chain.q->size());
      Tabulated derivative(chain.q->size());
      functions[i](std::nullopt, f);
      functions[i](k, derivative);
      means[i].value = propagation.mean(f);
      means[i].slopes[k] = apply(Op::add, propagation.drift(f), propagation.mean(derivative));
    }
  }
  return means;
}

}  // namespace peps
