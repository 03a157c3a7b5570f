#include "sim/trajectory/events_by_state.hpp"

#include <map>

#include "peps/base/watchdog.hpp"
#include "peps/states/firing_rate.hpp"

namespace peps {

// Every step consults every event list, and evaluating a rate costs as much as an evaluator spends on a dozen.
EventLists::EventLists(Network& network, const Resources& resources) {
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
    EventsByState& event_list = all.emplace_back(EventsByState{automaton});
    for (const auto& [event, states] : events) {
      const Expressions::Node& rate = network.expressions[rates[event]];
      event_list.reads_others = event_list.reads_others || rate.first_variable < rate.last_variable;
      is_listed[event] = true;
      for (const int state : states) event_list.events.add({state, state}, event);
    }
    event_list.events.finish();
  }
  for (int event = 0; event < std::ssize(rates); ++event) {
    if (!is_listed[event]) wired.push_back(event);
  }
}

}  // namespace peps
