// The mean of an expression over all the states that one lumped state stands for.
//
// From a symmetric start those states are equally likely at all times, so a result that names replicas has the same
// mean as this average.
#pragma once

#include <map>

#include "peps/lumping/counting.hpp"

namespace peps {

struct Average {
  Expr value;
  int roundings = 0;        ///< Each is relative to the sum of the magnitudes of the terms,
  double magnitude = 0;     ///< which is at most this,
  bool is_positive = true;  ///< and is the value itself if no term is negative.
};

class Averager {
 public:
  Averager(const Regrouping& plan, Counter& counter) : plan_(plan), pool_(plan.to.expressions), counter_(counter) {}

  /// Throws `Uncountable` if it names too many replicas other than through sums.
  Average operator()(Expr e);

  /// A condition that permuting replicas does not change.
  Expr condition(Expr e);

 private:
  [[nodiscard]] Average exactly(Expr value, int roundings = 0) const;
  Average compute(Expr e);
  Average of_sum(Expr e);
  std::optional<Average> of_product(Expr e);
  Average by_enumeration(Expr e, std::vector<int> named);

  const Regrouping& plan_;
  Expressions& pool_;
  Counter& counter_;
  std::unordered_map<Expr, Average> known_;
  std::map<std::pair<int, Expr>, Average> of_one_;  // By group and rewritten expression, where it has one stray.
};

}  // namespace peps
