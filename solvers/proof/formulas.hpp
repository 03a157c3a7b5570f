// Arithmetic on measures, with its bounds.
#pragma once

#include "peps/model/evaluator.hpp"
#include "solvers/proof/estimate.hpp"

namespace peps {

class FormulaEvaluator {
 public:
  explicit FormulaEvaluator(const Expressions& pool) : value_(pool), bounds_(pool), range_(pool) {}

  Estimate operator()(Expr formula, std::span<const Estimate> measures) {
    return {value_(formula, [&](int i) { return measures[i].value; }),
            bounds_(formula, [&](int i) { return measures[i].bounds; }),
            range_(formula, [&](int i) { return measures[i].range; })};
  }

 private:
  Evaluator<double> value_;
  Evaluator<Enclosure> bounds_;
  Evaluator<Interval> range_;
};

}  // namespace peps
