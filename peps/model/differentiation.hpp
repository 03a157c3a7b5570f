// Exact derivatives of expressions, for the parameter of their pool.
#pragma once

#include <unordered_map>

#include "peps/model/expression.hpp"

namespace peps {

/// A derivative is undefined in the states where the expression has a jump or a corner.
class Differentiator {
 public:
  /// The derivative of measure i is read as measure `measures + i`.
  explicit Differentiator(Expressions& pool, int measures = 0) : pool_(pool), measures_(measures) {}

  Expr operator()(Expr e);

 private:
  Expr compute(Expr e);
  Expr of_product(const std::vector<Expr>& factors);
  Expr of_extreme(Op op, std::span<const Expr> operands);
  Expr of_choice(Expr condition, Expr then, Expr otherwise);
  Expr of_power(Expr e, Expr base, Expr exponent);
  Expr slope_of_function(Expr e, Expr a);
  Expr chain(Expr slope, Expr inner);
  Expr jump(Expr where, Expr slope);
  Expr is_whole(Expr a);
  Expr minus(Expr a, Expr b);

  Expressions& pool_;
  int measures_;
  std::unordered_map<Expr, Expr> known_;
};

/// Gives the parameter a value in expressions.
class ParameterValue {
 public:
  ParameterValue(Expressions& pool, double value) : pool_(pool), value_(value) {}

  Expr operator()(Expr e);

 private:
  Expressions& pool_;
  double value_;
  std::unordered_map<Expr, Expr> known_;
};

/// The parameter's own value. The pool must have one.
double parameter_of(const Expressions& pool);

}  // namespace peps
