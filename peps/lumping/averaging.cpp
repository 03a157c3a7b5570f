#include "peps/lumping/averaging.hpp"

#include <algorithm>
#include <cmath>

namespace peps {

Average Averager::exactly(Expr value, int roundings) const {
  const Interval range = pool_[value].range;
  return {value, roundings, range.is_finite() ? range.magnitude() : infinity, range.low >= 0};
}

Average Averager::operator()(Expr e) {
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  return known_.emplace(e, compute(e)).first->second;
}

Expr Averager::condition(Expr e) {
  const Counter::Rewritten& rewritten = counter_.rewrite(e);
  return pool_.truth(rewritten.strays.empty() ? rewritten.e : by_enumeration(e, rewritten.strays).value);
}

Average Averager::compute(Expr e) {
  const Counter::Rewritten& rewritten = counter_.rewrite(e);
  if (rewritten.strays.empty()) return exactly(rewritten.e);
  if (rewritten.strays.size() == 1) {
    const std::pair key(plan_.slots[rewritten.strays[0]].group, rewritten.e);
    if (!of_one_.contains(key)) of_one_.emplace(key, by_enumeration(e, rewritten.strays));
    return of_one_.at(key);
  }
  if (plan_.from.expressions[e].op == Op::add) return of_sum(e);
  if (const std::optional<Average> scaled = of_product(e)) return *scaled;
  for (const int stray : rewritten.strays) {  // Once one is named, the others may be read only all together.
    if (Counter(counter_, {stray}).rewrite(e).strays.empty()) return by_enumeration(e, {stray});
  }
  return by_enumeration(e, rewritten.strays);
}

// The sum as written has a rounding for each term, unless it is whole; and so has ours for each distinct term.
Average Averager::of_sum(Expr e) {
  const Expressions& from = plan_.from.expressions;
  Average total{Expr::zero};
  std::map<Expr, double> copies;
  for (const Expr operand : from.operands(e)) {
    const Average term = (*this)(operand);
    ++copies[term.value];
    total = {Expr::zero, std::max(total.roundings, term.roundings), total.magnitude + term.magnitude,
             total.is_positive && term.is_positive};
  }
  std::vector<Expr> terms;
  for (const auto& [value, count] : copies) terms.push_back(pool_.make(Op::multiply, {pool_.constant(count), value}));
  total.value = pool_.make(Op::add, terms);
  total.roundings += static_cast<int>(terms.size() + (from[e].whole ? 0 : from.operands(e).size()));
  return total;
}

// Where only one factor names replicas, and is not a divisor.
std::optional<Average> Averager::of_product(Expr e) {
  const Expressions& from = plan_.from.expressions;
  const Op op = from[e].op;
  const std::span<const Expr> operands = from.operands(e);
  const auto names = [&](Expr operand) { return !counter_.rewrite(operand).strays.empty(); };
  if ((op != Op::multiply && op != Op::divide && op != Op::negate) || std::ranges::count_if(operands, names) != 1 ||
      (op == Op::divide && names(operands[1]))) {
    return std::nullopt;
  }
  const Average inner = (*this)(*std::ranges::find_if(operands, names));
  std::vector<Expr> values;
  std::vector<Expr> scale;
  for (const Expr operand : operands) {
    values.push_back(names(operand) ? inner.value : counter_.rewrite(operand).e);
    scale.push_back(names(operand) ? Expr::one : values.back());
  }
  const Average factor = exactly(pool_.make(op, scale));
  return Average{pool_.make(op, values), inner.roundings + 2 * static_cast<int>(operands.size()),
                 inner.magnitude * factor.magnitude, inner.is_positive && factor.is_positive};
}

Average Averager::by_enumeration(Expr e, std::vector<int> named) {
  constexpr double most_choices = 1e5;
  double choices = 1;
  double all_ways = 1;
  std::map<int, int> taken;
  for (const int member : named) {
    choices *= plan_.group_of(member).states;
    all_ways *= plan_.group_of(member).replicas - taken[plan_.slots[member].group]++;
  }
  if (named.size() > Counter::most_named || choices > most_choices) throw Uncountable{named[0]};
  Counter counter(counter_, named);
  const Counter::Rewritten rewritten = counter.rewrite(e);
  if (!rewritten.strays.empty()) throw Uncountable{named[0]};
  Average total{Expr::zero};
  std::vector<Expr> terms;
  counter.for_each_choice([&](std::span<const int> states) {
    const Average term = exactly(counter.bind(rewritten.e, states));
    if (term.value == Expr::zero) return;
    terms.push_back(pool_.guarded_product({counter.ways(states), term.value}));
    total = {Expr::zero, 0, std::max(total.magnitude, term.magnitude), total.is_positive && term.is_positive};
  });
  const Expr sum = pool_.make(Op::add, terms);
  total.value = pool_.make(Op::divide, {sum, pool_.constant(all_ways)});
  total.roundings = 3 + (pool_[sum].whole ? 0 : static_cast<int>(terms.size()) + 2);
  return total;
}

}  // namespace peps
