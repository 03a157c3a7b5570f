// The operators of expressions. Each is defined once, on doubles; lanes and intervals derive from that definition.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace peps {

enum class Op : std::uint8_t {
  // Leaves.
  constant,
  variable,  ///< The position of an automaton's current state.
  measure,   ///< The value of one of the network's measures.
  // Condition, then value, else value.
  select,
  // Any number of operands, folded from the left.
  add,
  multiply,
  min,
  max,
  all,
  any,
  // Two operands.
  divide,
  modulo,
  power,
  choose,  ///< The binomial coefficient.
  equal,
  unequal,
  less,
  less_equal,
  // One operand.
  negate,
  parameter,  ///< Of a constant: that constant, marked as the one that derivatives are taken for.
  truncate,
  floor,
  ceil,
  round,
  abs,
  sign,  ///< 1 for a valid rate, 0 for zero, -1 for anything else.
  sqrt,
  exp,
  log,
  log2,
  log10,
  sin,
  cos,
  tan,
  atan,
  tanh,
};

constexpr bool is_fold(Op op) { return op >= Op::add && op <= Op::any; }
constexpr bool is_unary(Op op) { return op >= Op::negate; }
constexpr bool yields_truth(Op op) {
  return op == Op::all || op == Op::any || (op >= Op::equal && op <= Op::less_equal);
}

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Bounds on the doubles that an expression evaluates to. By default nothing is known, and it may be undefined.
struct Interval {
  double low = undefined;
  double high = undefined;

  [[nodiscard]] bool is_point() const { return low == high; }
  [[nodiscard]] bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
  [[nodiscard]] bool is_zero() const { return low == 0 && high == 0; }
  [[nodiscard]] bool excludes_zero() const { return low > 0 || high < 0; }
  [[nodiscard]] double magnitude() const { return std::fmax(std::abs(low), std::abs(high)); }
};

/// Bounds on a real number: operators round outwards.
struct Enclosure : Interval {};

/// The values of an expression in several states.
using Lanes = std::array<double, 64>;

/// A unary operator ignores `b`.
double apply(Op op, double a, double b);
Lanes apply(Op op, const Lanes& a, const Lanes& b);
Interval apply(Op op, const Interval& a, const Interval& b);
Enclosure apply(Op op, const Enclosure& a, const Enclosure& b);

/// Whether an infinite value of an operator on these is only too large for a double: neither is zero or infinite.
bool overflows(const Interval& a, const Interval& b);

/// The smallest interval that holds both.
Interval hull(const Interval& a, const Interval& b);

}  // namespace peps
