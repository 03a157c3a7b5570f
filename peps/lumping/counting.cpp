#include "peps/lumping/counting.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace peps {

void add_members(std::vector<int>& members, std::span<const int> more) {
  for (const int member : more) {
    if (members.size() <= Counter::most_named && std::ranges::count(members, member) == 0) members.push_back(member);
  }
}

const Counter::Rewritten& Counter::rewrite(Expr e) {
  if (base_ != nullptr && base_->rewrite(e).strays.empty()) return base_->rewrite(e);
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  return known_.emplace(e, compute(e)).first->second;
}

Counter::Rewritten Counter::compute(Expr e) {
  const Expressions& from = plan_.from.expressions;
  const Expressions::Node& node = from[e];
  if (node.op == Op::constant) return {pool_.constant(from.value(e))};
  if (node.op == Op::measure) return {pool_.measure(node.index)};
  if (node.op == Op::variable) {
    const Regrouping::Slot slot = plan_.slots[node.index];
    if (slot.group == Regrouping::no_group) return {plan_.to.variable(slot.index)};
    if (const auto found = std::ranges::find(named_, node.index); found != named_.end())
      return {placeholder(found - named_.begin())};
    return {pool_.variable(stray_placeholder, plan_.group_of(node.index).states), {node.index}};
  }
  std::vector<Rewritten> operands;
  for (const Expr operand : from.operands(e)) operands.push_back(rewrite(operand));
  if (from.order_is_free(node.op, from.operands(e))) close_over_groups(node.op, operands);
  Rewritten result{Expr::zero};
  std::vector<Expr> parts;
  for (const Rewritten& operand : operands) {
    parts.push_back(operand.e);
    add_members(result.strays, operand.strays);
  }
  if (result.strays.size() <= 1) result.e = pool_.make(node.op, std::move(parts));
  return result;
}

// Replaces each term that the fold has equally often for every unnamed replica of a group.
void Counter::close_over_groups(Op op, std::vector<Rewritten>& operands) {
  std::map<std::pair<int, Expr>, std::vector<int>> owners;
  for (const Rewritten& operand : std::exchange(operands, {})) {
    if (operand.strays.size() == 1) {
      owners[{plan_.slots[operand.strays[0]].group, operand.e}].push_back(operand.strays[0]);
    } else {
      operands.push_back(operand);
    }
  }
  for (auto& [key, members] : owners) {
    const int group = key.first;
    const auto is_here = [&](int member) { return plan_.slots[member].group == group; };
    const std::size_t unnamed = plan_.members[group].size() - std::ranges::count_if(named_, is_here);
    const std::size_t copies = members.size() / unnamed;
    std::ranges::sort(members);
    bool is_whole = members.size() % unnamed == 0;
    for (std::size_t i = 1; is_whole && i < members.size(); ++i)
      is_whole = (members[i] != members[i - 1]) == (i % copies == 0);
    if (is_whole) {
      operands.push_back({fold_over_others(op, group, key.second, static_cast<double>(copies))});
    } else {
      for (const int member : members) operands.push_back({key.second, {member}});
    }
  }
}

Expr Counter::fold_over_others(Op op, int group, Expr term, double copies) {
  const double neutral = op == Op::min ? infinity : op == Op::max ? -infinity : static_cast<double>(op == Op::all);
  std::vector<Expr> parts;
  for (int state = 0; state < plan_.to.groups[group].states; ++state) {
    const Expr value = bind_stray(term, state);
    const Expr count = others(group, state);
    parts.push_back(op == Op::add ? pool_.make(Op::multiply, {pool_.constant(copies), value, count})
                                  : pool_.make(Op::select, {pool_.make(Op::less, {Expr::zero, count}), value,
                                                            pool_.constant(neutral)}));
  }
  return pool_.make(op, parts);
}

Expr Counter::others(int group, int state) {
  std::vector<Expr> terms{plan_.count(plan_.to.groups[group], state)};
  for (std::size_t i = 0; i < named_.size(); ++i) {
    if (plan_.slots[named_[i]].group == group)
      terms.push_back(pool_.make(Op::negate, {pool_.within(placeholder(i), {state, state})}));
  }
  return pool_.make(Op::add, terms);
}

Expr Counter::bind(Expr e, std::span<const int> states) {
  for (std::size_t i = 0; i < states.size(); ++i)
    e = pool_.bind(e, stray_placeholder + 1 + static_cast<int>(i), states[i]);
  return e;
}

void Counter::for_each_choice(const std::function<void(std::span<const int>)>& visit) const {
  std::vector<int> states(named_.size());
  for (std::size_t carry = 0; carry < states.size() || (carry == 0 && states.empty());) {
    visit(states);
    if (states.empty()) return;
    for (carry = 0; carry < states.size() && ++states[carry] == plan_.group_of(named_[carry]).states; ++carry)
      states[carry] = 0;
  }
}

Expr Counter::ways(std::span<const int> states) {
  std::map<Expr, int> taken;
  std::vector<Expr> factors;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const Expr count = plan_.count(plan_.group_of(named_[i]), states[i]);
    factors.push_back(pool_.make(Op::max, {Expr::zero, pool_.plus(count, -taken[count]++)}));
  }
  return pool_.make(Op::multiply, factors);
}

}  // namespace peps
