#include "peps/model/operators.hpp"

#include <algorithm>
#include <stdexcept>

#include "peps/base/double_double.hpp"

namespace peps {
namespace {

double truth(bool holds) { return holds ? 1 : 0; }

// Each partial product is itself a binomial coefficient, held as a pair of doubles; so the result is exact up to 2^53,
// and within one rounding beyond.
double binomial(double n, double k) {
  if (!(k >= 0 && k <= n)) return 0;
  if (std::min(k, n - k) > 520) return infinity;
  DoubleDouble partial{1};
  for (int i = 1; i <= std::min(k, n - k); ++i) {
    partial = partial * DoubleDouble{n + 1 - i};
    if (partial.high == infinity) return infinity;
    partial = partial / i;
  }
  return partial.value();
}

// Calls `use` with the definition of `op`.
template <class Use>
auto with_definition(Op op, const Use& use) {
  switch (op) {
    case Op::add: return use([](double a, double b) { return a + b; });
    case Op::multiply: return use([](double a, double b) { return a * b; });
    case Op::min: return use([](double a, double b) { return a < b || std::isnan(a) ? a : b; });
    case Op::max: return use([](double a, double b) { return a > b || std::isnan(a) ? a : b; });
    case Op::all: return use([](double a, double b) { return truth(a != 0 && b != 0); });
    case Op::any: return use([](double a, double b) { return truth(a != 0 || b != 0); });
    case Op::divide: return use([](double a, double b) { return a / b; });
    case Op::modulo: return use([](double a, double b) { return std::fmod(std::trunc(a), std::trunc(b)); });
    case Op::power: return use([](double a, double b) { return std::pow(a, b); });
    case Op::choose: return use([](double a, double b) { return binomial(a, b); });
    case Op::equal: return use([](double a, double b) { return truth(a == b); });
    case Op::unequal: return use([](double a, double b) { return truth(a != b); });
    case Op::less: return use([](double a, double b) { return truth(a < b); });
    case Op::less_equal: return use([](double a, double b) { return truth(a <= b); });
    case Op::negate: return use([](double a, double) { return -a; });
    case Op::parameter: return use([](double a, double) { return a; });
    case Op::truncate: return use([](double a, double) { return std::trunc(a); });
    case Op::floor: return use([](double a, double) { return std::floor(a); });
    case Op::ceil: return use([](double a, double) { return std::ceil(a); });
    case Op::round: return use([](double a, double) { return std::round(a); });
    case Op::abs: return use([](double a, double) { return std::abs(a); });
    case Op::sign: return use([](double a, double) { return a >= 0 && a < infinity ? truth(a > 0) : -1; });
    case Op::sqrt: return use([](double a, double) { return std::sqrt(a); });
    case Op::exp: return use([](double a, double) { return std::exp(a); });
    case Op::log: return use([](double a, double) { return std::log(a); });
    case Op::log2: return use([](double a, double) { return std::log2(a); });
    case Op::log10: return use([](double a, double) { return std::log10(a); });
    case Op::sin: return use([](double a, double) { return std::sin(a); });
    case Op::cos: return use([](double a, double) { return std::cos(a); });
    case Op::tan: return use([](double a, double) { return std::tan(a); });
    case Op::atan: return use([](double a, double) { return std::atan(a); });
    case Op::tanh: return use([](double a, double) { return std::tanh(a); });
    default: throw std::logic_error("not an operator");
  }
}

// Zero has no sign here, so that folding constants never changes what a division by it gives.
double unsigned_zero(double value) { return value + 0.0; }

// The C library's functions are accurate to a few units in the last place, but need not be monotone within them.
constexpr int library_ulps = 8;
bool is_transcendental(Op op) { return op == Op::power || op >= Op::exp; }

Interval widened(Interval range, int ulps) {
  for (int i = 0; i < ulps; ++i) range = {std::nextafter(range.low, -infinity), std::nextafter(range.high, infinity)};
  return range;
}

// The range of an operator that is monotone in each operand over this box.
Interval corners(Op op, const Interval& a, const Interval& b) {
  Interval range{infinity, -infinity};
  for (const double x : {a.low, a.high}) {
    for (const double y : {b.low, b.high}) {
      const double value = apply(op, x, y);
      range = hull(range, {value, value});
    }
  }
  if (!is_transcendental(op)) return range;
  const Interval wide = widened(range, library_ulps);
  return {range.low >= 0 ? std::max(wide.low, 0.0) : wide.low, wide.high};
}

Interval truth_of(const Interval& range) { return {truth(range.excludes_zero()), truth(!range.is_zero())}; }

// What can be said where an operand may be infinite or undefined.
Interval regardless(Op op) {
  if (yields_truth(op)) return {0, 1};
  return op == Op::sign ? Interval{-1, 1} : Interval{};
}

Interval finite_range(Op op, const Interval& a, const Interval& b) {
  switch (op) {
    case Op::equal:
    case Op::unequal: return a.high < b.low || b.high < a.low ? corners(op, a, b) : regardless(op);
    case Op::divide: return b.excludes_zero() ? corners(op, a, b) : Interval{};
    case Op::modulo:
      if (b.low < 1 && b.high > -1) return {};
      return {std::clamp(a.low, 1 - b.magnitude(), 0.0), std::clamp(a.high, 0.0, b.magnitude() - 1)};
    case Op::power:
      if (a.low > 0 || (a.low == 0 && b.low > 0)) return corners(op, a, b);
      if (!b.is_point() || b.low < 1 || b.low != std::trunc(b.low)) return {};
      return a.high < 0 ? corners(op, a, b) : hull(corners(op, a, b), {0, 0});
    case Op::choose: return {};
    case Op::abs: return a.excludes_zero() ? corners(op, a, b) : Interval{0, a.magnitude()};
    case Op::sin:
    case Op::cos: {  // Their slope is at most 1.
      const Interval ends = corners(op, a, b);
      const double width = a.high - a.low;
      return {std::max(-1.0, ends.low - width), std::min(1.0, ends.high + width)};
    }
    case Op::tan: return a.high - a.low < 3 && std::tan(a.low) < std::tan(a.high) ? corners(op, a, b) : Interval{};
    default: return corners(op, a, b);
  }
}

}  // namespace

double apply(Op op, double a, double b) {
  return with_definition(op, [&](auto definition) { return unsigned_zero(definition(a, b)); });
}

Lanes apply(Op op, const Lanes& a, const Lanes& b) {
  return with_definition(op, [&](auto definition) {
    Lanes values;
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = unsigned_zero(definition(a[i], b[i]));
    return values;
  });
}

Interval apply(Op op, const Interval& a, const Interval& b) {
  if (op == Op::all || op == Op::any) return corners(op, truth_of(a), truth_of(b));
  if (a.is_point() && b.is_point()) {
    const double value = apply(op, a.low, b.low);
    return {value, value};
  }
  return a.is_finite() && b.is_finite() ? finite_range(op, a, b) : regardless(op);
}

Enclosure apply(Op op, const Enclosure& a, const Enclosure& b) {
  const Interval range = apply(op, static_cast<const Interval&>(a), static_cast<const Interval&>(b));
  const bool rounds = op == Op::add || op == Op::multiply || op == Op::divide || op == Op::sqrt;
  const bool exactly_zero = range.is_zero() && (a.is_zero() || b.is_zero());
  const bool is_infinite = range.is_point() && std::isinf(range.low);
  if (exactly_zero || (is_infinite && !overflows(a, b))) return {range};
  return {widened(range, is_transcendental(op) ? library_ulps : static_cast<int>(rounds))};
}

bool overflows(const Interval& a, const Interval& b) {
  const auto is_pole = [](const Interval& x) { return x.is_zero() || (x.is_point() && std::isinf(x.low)); };
  return !is_pole(a) && !is_pole(b);
}

Interval hull(const Interval& a, const Interval& b) {
  if (std::isnan(a.low) || std::isnan(b.low)) return {};
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

}  // namespace peps
