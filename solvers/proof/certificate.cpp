#include "solvers/proof/certificate.hpp"

namespace peps {
namespace {

struct Largest {
  double value = -infinity;
  std::size_t state = 0;

  Largest& operator+=(const Largest& other) {
    if (!(other.value <= value) && !std::isnan(value)) *this = other;
    return *this;
  }
};

template <class Value>
Largest largest(std::size_t size, const Value& value) {
  return reduce_chunks(size, [&](Chunk chunk) {
    Largest best;
    for (std::size_t i = chunk.first; i < chunk.last; ++i) best += {value(i), i};
    return best;
  });
}

}  // namespace

Anchor find_anchor(const Operator& q, const Vector& p, Vector& scratch) {
  q.exit_rates(scratch);
  const double mass = sum(p);
  const Largest best =
      largest(p.size(), [&, sign = mass < 0 ? -1 : 1](std::size_t i) { return sign * p[i] * scratch[i]; });
  return {best.state, p[best.state] / mass, best.value / std::abs(mass)};
}

void set_hitting_problem(const Anchor& anchor, Vector& b) {
  b.fill(anchor.probability);
  b[anchor.state] -= 1;
}

double largest_drift(const Anchor& anchor, const Vector& qh, const Vector* error) {
  return largest(qh.size(),
                 [&](std::size_t i) {
                   return i == anchor.state ? -infinity : qh[i] + (error != nullptr ? (*error)[i] : 0);
                 })
      .value;
}

// Rounded upwards: the bound needs only a vector no smaller than u.
Vector hitting_times(PreciseVector h, const Anchor& anchor, double drift) {
  const bool has_low = h.low.size() > 0;
  const double high = h.high[anchor.state];
  const double low = has_low ? std::abs(h.low[anchor.state]) : 0;
  const double scale = safety / -drift;
  for_each_chunk(h.high.size(), [&](Chunk chunk) {
    for (std::size_t i = chunk.first; i < chunk.last; ++i) {
      h.high[i] = scale * (std::abs(h.high[i] - high) + low + (has_low ? std::abs(h.low[i]) : 0));
    }
  });
  h.high[anchor.state] = 0;
  return std::move(h.high);
}

double weighted_residual(const Vector& residual, const Vector& u, const Vector& p) {
  return safety * weigh(residual, u).magnitude / std::abs(sum(p));
}

double step_rounding(const Operator& q) { return safety * (2.0 * q.widest + q.rate_roundings + 8) * unit_roundoff; }

// With every rate off by a relative d: by the Markov chain tree theorem each probability is off by at most 2 n d, and
// by the same identity as the main bound each mean by at most d * 2 * longest * (the exit rate) * (max f - min f).
ErrorBound::Either rate_error(const Operator& q, double longest, int more) {
  const double error = safety * (q.rate_roundings + more) * unit_roundoff;
  if (error == 0) return {};
  return {std::isfinite(longest) ? 2 * error * longest * q.max_exit_rate() : DBL_MAX,
          std::expm1(2 * error * static_cast<double>(q.size()))};
}

}  // namespace peps
