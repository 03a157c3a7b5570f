#include "peps/model/substitution.hpp"

#include <algorithm>
#include <unordered_set>

namespace peps {

Expr Substitution::operator()(Expr e) {
  if (!pool_.reads_state(e)) return e;
  if (pool_[e].op == Op::variable) return replace_(pool_[e].index).value_or(e);
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  std::vector<Expr> operands(pool_.operands(e).begin(), pool_.operands(e).end());
  for (Expr& operand : operands) operand = (*this)(operand);
  return known_[e] = std::ranges::equal(operands, pool_.operands(e)) ? e : pool_.make(pool_[e].op, std::move(operands));
}

void Substitution::apply_to(Network& network) { rewrite_expressions(network, std::ref(*this)); }

void rewrite_expressions(Network& network, const std::function<Expr(Expr)>& replace) {
  const auto rewrite = [&](auto&... expressions) { ((expressions = replace(expressions)), ...); };
  for (Event& event : network.events) {
    rewrite(event.rate);
    for (Participant& party : event.participants) {
      for (Arc& arc : party.arcs) {
        rewrite(arc.weight, arc.guard);
        for (Assignment& to : arc.assignments) rewrite(to.target);
      }
    }
  }
  if (network.start) rewrite(network.start->holds);
  if (network.claim) rewrite(network.claim->holds);
  for (Measure& measure : network.measures) rewrite(measure.function, measure.goal, measure.during);
}

Network reorder(Network network, std::span<const int> order) {
  std::vector<int> place(network.automata.size());
  std::vector<Automaton> automata;
  for (const int automaton : order) {
    place[automaton] = static_cast<int>(automata.size());
    automata.push_back(std::move(network.automata[automaton]));
  }
  network.automata = std::move(automata);
  Substitution(network.expressions, [&](int automaton) {
    return network.variable(place[automaton]);
  }).apply_to(network);
  for (Event& event : network.events) {
    for (Participant& party : event.participants) {
      party.automaton = place[party.automaton];
      for (Arc& arc : party.arcs) {
        for (Assignment& to : arc.assignments) to.automaton = place[to.automaton];
        std::ranges::sort(arc.assignments, {}, &Assignment::automaton);
      }
    }
  }
  for (ReplicaGroup& group : network.groups) group.first_counter = place[group.first_counter];
  std::ranges::sort(network.groups, {}, &ReplicaGroup::first_counter);
  return network;
}

std::vector<int> automata_read(const Expressions& pool, Expr e) {
  std::vector<int> automata;
  std::unordered_set<Expr> seen;
  for (std::vector<Expr> open{e}; !open.empty();) {
    const Expr next = open.back();
    open.pop_back();
    if (!pool.reads_state(next) || !seen.insert(next).second) continue;
    if (pool[next].op == Op::variable) automata.push_back(pool[next].index);
    open.insert(open.end(), pool.operands(next).begin(), pool.operands(next).end());
  }
  std::ranges::sort(automata);
  return automata;
}

}  // namespace peps
