#include "peps/model/differentiation.hpp"

#include <numbers>

namespace peps {

Expr Differentiator::operator()(Expr e) {
  if (!pool_[e].reads_parameter && !pool_[e].reads_measure) return Expr::zero;
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  return known_[e] = compute(e);
}

Expr Differentiator::minus(Expr a, Expr b) { return pool_.make(Op::add, {a, pool_.make(Op::negate, {b})}); }

Expr Differentiator::is_whole(Expr a) { return pool_.make(Op::equal, {pool_.make(Op::floor, {a}), a}); }

// The slope need not be finite where the inner expression stands still, as with sqrt(mu * st Q) in an empty queue.
Expr Differentiator::chain(Expr slope, Expr inner) { return pool_.guarded_product({slope, inner}); }

// Of a step function: zero, unless its argument is on a step and moving, or has no derivative itself.
Expr Differentiator::jump(Expr where, Expr slope) {
  return pool_.make(Op::select, {pool_.make(Op::all, {where, slope}), pool_.constant(undefined),
                                 pool_.make(Op::multiply, {Expr::zero, slope})});
}

Expr Differentiator::of_product(const std::vector<Expr>& factors) {
  std::vector<Expr> terms;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    std::vector<Expr> term = factors;
    term[i] = (*this)(factors[i]);
    if (term[i] != Expr::zero) terms.push_back(pool_.make(Op::multiply, std::move(term)));
  }
  return pool_.make(Op::add, terms);
}

Expr Differentiator::of_extreme(Op op, std::span<const Expr> operands) {
  if (operands.size() == 1) return (*this)(operands[0]);
  const std::span<const Expr> first = operands.first(operands.size() / 2);
  const std::span<const Expr> second = operands.subspan(first.size());
  const Expr a = pool_.make(op, {first.begin(), first.end()});
  const Expr b = pool_.make(op, {second.begin(), second.end()});
  const Expr da = of_extreme(op, first);
  const Expr db = of_extreme(op, second);
  const Expr a_counts = op == Op::min ? pool_.make(Op::less, {a, b}) : pool_.make(Op::less, {b, a});
  const Expr has_corner = pool_.make(Op::all, {pool_.make(Op::equal, {a, b}), pool_.make(Op::unequal, {da, db})});
  return pool_.make(Op::select, {has_corner, pool_.constant(undefined), pool_.make(Op::select, {a_counts, da, db})});
}

// A condition that is zero and moving holds on both sides, as in a guarded product with a factor at zero. There is a
// derivative there if the two branches meet.
Expr Differentiator::of_choice(Expr condition, Expr then, Expr otherwise) {
  std::vector<Expr> parts{condition};
  if (pool_[condition].op == Op::all) parts.assign(pool_.operands(condition).begin(), pool_.operands(condition).end());
  std::vector<Expr> terms;
  for (Expr& part : parts) {
    if (pool_[part].op == Op::unequal) part = minus(pool_.operands(part)[0], pool_.operands(part)[1]);
    terms.push_back(pool_.make(Op::multiply, {Expr::zero, (*this)(part)}));  // Undefined where the part jumps.
    part = pool_.make(Op::any, {part, (*this)(part)});
  }
  const Expr holds_nearby = pool_.make(Op::all, parts);
  terms.push_back(pool_.make(Op::select, {holds_nearby, (*this)(then), (*this)(otherwise)}));
  if (pool_[condition].reads_parameter || pool_[condition].reads_measure) {
    const Expr branches_differ = pool_.make(Op::unequal, {then, otherwise});
    const Expr jumps = pool_.make(Op::all, {holds_nearby, pool_.negation(condition), branches_differ});
    terms.push_back(pool_.make(Op::select, {jumps, pool_.constant(undefined), Expr::zero}));
  }
  return pool_.make(Op::add, terms);
}

Expr Differentiator::of_power(Expr e, Expr base, Expr exponent) {
  const Expr by_base = pool_.guarded_product({exponent, pool_.make(Op::power, {base, pool_.plus(exponent, -1)})});
  const Expr by_exponent = pool_.guarded_product({e, pool_.make(Op::log, {base})});
  return pool_.make(Op::add, {chain(by_base, (*this)(base)), chain(by_exponent, (*this)(exponent))});
}

// Of e, which is a smooth function of a alone.
Expr Differentiator::slope_of_function(Expr e, Expr a) {
  const auto over = [&](double numerator, Expr x) { return pool_.make(Op::divide, {pool_.constant(numerator), x}); };
  const auto square = [&](Expr x) { return pool_.make(Op::multiply, {x, x}); };
  switch (pool_[e].op) {
    case Op::sqrt: return over(0.5, e);
    case Op::exp: return e;
    case Op::log: return over(1, a);
    case Op::log2: return over(std::numbers::log2e, a);
    case Op::log10: return over(std::numbers::log10e, a);
    case Op::sin: return pool_.make(Op::cos, {a});
    case Op::cos: return pool_.make(Op::negate, {pool_.make(Op::sin, {a})});
    case Op::tan: return pool_.plus(square(e), 1);
    case Op::atan: return over(1, pool_.plus(square(a), 1));
    case Op::tanh: {  // Not 1 - tanh^2, which cancels.
      const Expr rising = pool_.make(Op::exp, {a});
      return over(4, square(pool_.make(Op::add, {rising, over(1, rising)})));
    }
    default: return pool_.constant(undefined);
  }
}

Expr Differentiator::compute(Expr e) {
  Differentiator& d = *this;
  const Op op = pool_[e].op;
  if (op == Op::measure) return pool_.measure(measures_ + pool_[e].index);
  if (op == Op::parameter) return Expr::one;
  const std::vector<Expr> operands(pool_.operands(e).begin(), pool_.operands(e).end());
  const Expr a = operands.front();
  const Expr b = operands.back();
  const auto sum_over_operands = [&](const auto& term_of) {
    std::vector<Expr> terms;
    for (const Expr operand : operands) terms.push_back(term_of(operand));
    return pool_.make(Op::add, terms);
  };
  switch (op) {
    case Op::add: return sum_over_operands(std::ref(d));
    case Op::negate: return pool_.make(Op::negate, {d(a)});
    case Op::multiply: return of_product(operands);
    case Op::divide: return pool_.make(Op::divide, {minus(d(a), chain(e, d(b))), b});
    case Op::power: return of_power(e, a, b);
    case Op::min:
    case Op::max: return of_extreme(op, operands);
    case Op::abs: return of_extreme(Op::max, std::array{a, pool_.make(Op::negate, {a})});
    case Op::select: return of_choice(a, operands[1], b);
    case Op::all:
    case Op::any: return sum_over_operands([&](Expr x) { return jump(pool_.negation(x), d(x)); });
    case Op::equal:
    case Op::unequal:
    case Op::less:
    case Op::less_equal: return jump(pool_.make(Op::equal, {a, b}), minus(d(a), d(b)));
    case Op::modulo:
    case Op::truncate:
    case Op::floor:
    case Op::ceil: return sum_over_operands([&](Expr x) { return jump(is_whole(x), d(x)); });
    case Op::round: return jump(is_whole(pool_.plus(a, 0.5)), d(a));
    default: return chain(slope_of_function(e, a), d(a));
  }
}

Expr ParameterValue::operator()(Expr e) {
  if (!pool_[e].reads_parameter) return e;
  if (pool_[e].op == Op::parameter) return pool_.constant(value_);
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  std::vector<Expr> operands(pool_.operands(e).begin(), pool_.operands(e).end());
  for (Expr& operand : operands) operand = (*this)(operand);
  return known_[e] = pool_.make(pool_[e].op, std::move(operands));
}

double parameter_of(const Expressions& pool) { return pool.value(pool.operands(pool.parameter().value())[0]); }

}  // namespace peps
