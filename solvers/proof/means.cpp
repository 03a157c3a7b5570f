#include "solvers/proof/means.hpp"

namespace peps {

Means::Means(const Vector& p, std::span<const StateFunction> functions, Vector& scratch) {
  scratch.fill(1);
  mass_ = weigh(p, scratch);
  for (const StateFunction& function : functions) {
    function(scratch);
    sums_.push_back(weigh(p, scratch));
  }
}

// Of the roundings, each of the two sums has one for p's low part, one for its products and two for its additions;
// the division is one more. Products that underflow lose at most 2^-1074 each, of which there are fewer than 2^40.
std::vector<Estimate> Means::under(const ErrorBound& bound) const {
  const double mass = mass_.total.value();
  std::vector<Estimate> means;
  for (const WeightedSum& sum : sums_) {
    const Interval range{sum.least, sum.most};
    const double width = range.high - range.low;
    const double magnitude = sum.magnitude / mass + bound.absolute * range.magnitude();
    const double rounding = 9 * unit_roundoff * mass_.magnitude / mass;
    const double error = bound.error(width, magnitude) + rounding * magnitude +
                         0x1p-1034 * (1 + range.magnitude()) / std::min(mass, 1.0);
    means.push_back(Estimate::near(sum.total.value() / mass, mass > 0 ? safety * error : infinity, range));
  }
  return means;
}

double Means::loosest_bound(const Request& request, ErrorBound rest) const {
  int accepted = 128;  // Bounds are 2^-this.
  int refused = -1;
  const auto accepts = [&](int bits) {
    rest.absolute = std::ldexp(1, -bits);
    return request.accepts(under(rest), rest);
  };
  if (!accepts(accepted)) return 0;
  while (accepted - refused > 1) {
    const int middle = (accepted + refused) / 2;
    (accepts(middle) ? accepted : refused) = middle;
  }
  return std::ldexp(1, -accepted);
}

}  // namespace peps
