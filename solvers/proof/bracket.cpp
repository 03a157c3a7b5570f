#include "solvers/proof/bracket.hpp"

#include "solvers/proof/certificate.hpp"

namespace peps {
namespace {

// Undefined if any entry is, or is huge.
Interval range_of(const Vector& values) {
  const WeightedSum squares = weigh(values, values);
  return std::isfinite(squares.magnitude) ? Interval{squares.least, squares.most} : Interval{};
}

}  // namespace

Bracket::Bracket(const Operator& q, const Request& request, double tolerance)
    : q_(q), request_(request), tolerance_(tolerance), fastest_(q.max_exit_rate()), f_(q.size()) {
  request.functions[0](f_);
  range_ = range_of(f_);
}

bool Bracket::accepts(double value, double error) const {
  return request_.accepts(std::array{Estimate::near(value, error, range_)}, unknown);
}

// The terms of an entry of Q h add up to at most twice the exit rate times the largest h. Those that underflow lose
// less than the least normal double together.
double Bracket::shortfall(const Vector& h, Vector& scratch) {
  q_.multiply({Side::backward}, h, scratch);
  combine(scratch, {{1, &scratch}, {1, &f_}});
  const Interval found = range_of(scratch);
  middle_ = found.low / 2 + found.high / 2;
  error_ = safety * ((found.high - found.low) / 2 + 4 * unit_roundoff * found.magnitude() +
                     2 * step_rounding(q_) * fastest_ * range_of(h).magnitude() + DBL_MIN);
  if (!std::isfinite(error_)) return undefined;
  if (accepts(middle_, error_)) return 1;
  // A wide bracket says little of the mean, which is at most the largest value.
  double factor = std::max(1.25, error_ / (tolerance_ * range_.magnitude()));
  while (factor < 1e20 && !accepts(middle_, error_ / factor)) factor *= 1.25;
  return factor;
}

}  // namespace peps
