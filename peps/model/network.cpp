#include "peps/model/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "peps/base/resources.hpp"

namespace peps {

std::string Automaton::state_name(int position) const {
  if (states.empty()) return std::to_string(position);
  const StateNames& names = *std::prev(std::ranges::upper_bound(states, position, {}, &StateNames::position));
  if (names.name.empty()) return std::to_string(names.indices.value().first + position - names.position);
  return names.indices ? fmt::format("{}[{}]", names.name, names.indices->first + position - names.position)
                       : names.name;
}

Expr Network::add_measure(Measure measure) {
  measures.push_back(std::move(measure));
  return expressions.measure(static_cast<int>(measures.size()) - 1);
}

std::vector<int> Network::measures_of(std::span<const Query> asked) const {
  std::vector<int> used;
  std::set<Expr> seen;
  std::vector<Expr> open;
  for (const Query& query : asked) open.push_back(query.formula);
  while (!open.empty()) {
    const Expr e = open.back();
    open.pop_back();
    if (!expressions[e].reads_measure || !seen.insert(e).second) continue;
    if (expressions[e].op == Op::measure) used.push_back(expressions[e].index);
    for (const Expr operand : expressions.operands(e)) open.push_back(operand);
  }
  std::ranges::sort(used);
  return used;
}

bool Network::is_long_run(double time) const {
  return time == infinity &&
         std::ranges::all_of(measures_of(queries), [&](int i) { return measures[i].until.value_or(time) == infinity; });
}

void Network::require_long_run() const {
  for (const int index : measures_of(queries)) {
    if (!measures[index].needs_time) continue;
    throw InputError(measures[index].place, "this needs a time or a goal to accumulate up to",
                     "solve at a time (--time), or write accumulated(e, goal)");
  }
}

void Network::require_times(std::span<const double> times) const {
  for (const double time : times) {
    if (!(time >= 0 && time < infinity))
      throw InputError(fmt::format("a time must be finite and not negative, and {} is not", time));
    if (discrete && time != std::trunc(time))
      throw InputError(fmt::format("a discrete network is solved after whole slots, and {} is not whole", time));
  }
}

std::string Network::describe(std::span<const int> state) const {
  std::string text;
  for (std::size_t i = 0; i < automata.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : ", ", automata[i].name, automata[i].state_name(state[i]));
  }
  return text;
}

// It is measured with an offset, so that a solver proves it to within the tolerance and no further, however small it
// is.
void add_boundary(Network& network, std::string name, std::string range, Expr share, const Place& place) {
  constexpr double offset = 0x1p-4;
  const Expr measure =
      network.add_measure({.function = network.expressions.plus(share, offset), .roundings = 2, .place = place});
  network.queries.push_back({std::move(name), network.expressions.plus(measure, -offset), place, std::move(range)});
}

void add_marginals(Network& network) {
  constexpr int most_states_listed = 1000;
  constexpr double most_marginals = 1e6;
  double count = 0;
  for (const Automaton& automaton : network.automata) count += automaton.size > most_states_listed ? 1 : automaton.size;
  if (count > most_marginals) {
    throw LimitError(fmt::format("the automata have {} states, and at most {} get marginals", format_count(count),
                                 format_count(most_marginals)),
                     "give the model results");
  }
  for (int i = 0; i < static_cast<int>(network.automata.size()); ++i) {
    const Automaton& automaton = network.automata[i];
    if (automaton.size > most_states_listed) {
      network.queries.push_back({"st " + automaton.name, network.add_measure({.function = network.variable(i)})});
      continue;
    }
    for (int state = 0; state < automaton.size; ++state) {
      const Expr there = network.expressions.within(network.variable(i), {state, state});
      network.queries.push_back({fmt::format("st {} == {}", automaton.name, automaton.state_name(state)),
                                 network.add_measure({.function = there})});
    }
  }
}

}  // namespace peps
