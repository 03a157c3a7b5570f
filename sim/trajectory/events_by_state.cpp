#include "sim/trajectory/events_by_state.hpp"

#include <map>

#include "peps/states/firing_rate.hpp"

namespace peps {

// Every step consults every roster, and evaluating a rate costs as much as a circuit spends on a dozen.
Rosters::Rosters(Network& network, const Resources& resources) {
  if (network.discrete) return;
  Watchdog watchdog(resources, "preparing the simulation");
  const Expressions::Watch watch(network.expressions, watchdog);
  std::map<int, std::vector<std::pair<int, std::vector<int>>>> by_automaton;
  for (int event = 0; event < std::ssize(network.events); ++event) {
    rates.push_back(firing_rate(network.events[event], network, network.expressions));
    std::optional<Confinement> confinement = confinement_of(network.events[event], network);
    if (confinement) by_automaton[confinement->automaton].emplace_back(event, std::move(confinement->states));
  }
  std::vector<bool> is_listed(rates.size());
  for (const auto& [automaton, events] : by_automaton) {
    double per_state = 0;
    for (const auto& [event, states] : events)
      per_state += static_cast<double>(states.size()) / network.automata[automaton].size;
    if (static_cast<double>(events.size()) < 64 + 12 * static_cast<double>(by_automaton.size()) * (1 + per_state))
      continue;
    Roster& roster = all.emplace_back(Roster{automaton});
    for (const auto& [event, states] : events) {
      const Expressions::Node& rate = network.expressions[rates[event]];
      roster.reads_others = roster.reads_others || rate.first_variable < rate.last_variable;
      is_listed[event] = true;
      for (const int state : states) roster.events.add({state, state}, event);
    }
    roster.events.finish();
  }
  for (int event = 0; event < std::ssize(rates); ++event) {
    if (!is_listed[event]) wired.push_back(event);
  }
}

}  // namespace peps
