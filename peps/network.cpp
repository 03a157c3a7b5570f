#include "network.hpp"

#include <fmt/core.h>

#include <algorithm>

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

std::string Network::describe(std::span<const int> state) const {
  std::string text;
  for (std::size_t i = 0; i < automata.size(); ++i) {
    text += fmt::format("{}{}={}", i == 0 ? "" : ", ", automata[i].name, automata[i].state_name(state[i]));
  }
  return text;
}

void add_marginals(Network& network) {
  constexpr int most_states_listed = 1000;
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
