#include "peps/results/check.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "peps/lumping/lumping.hpp"
#include "peps/rewrite/phases.hpp"
#include "peps/states/firing_rate.hpp"
#include "peps/states/state_space.hpp"

namespace peps {
namespace {

using Ranges = std::vector<Range>;

// What is left of sorted, disjoint `ranges` outside `removed`, which may be in any order and overlap.
Ranges without(const Ranges& ranges, Ranges removed) {
  std::ranges::sort(removed, {}, &Range::first);
  Ranges left;
  auto cut = removed.begin();
  int covered = -1;
  for (Range range : ranges) {
    range.first = std::max(range.first, covered + 1);
    for (; cut != removed.end() && cut->first <= range.last; ++cut) {
      if (cut->first > range.first) left.push_back({range.first, cut->first - 1});
      covered = std::max(covered, cut->last);
      range.first = std::max(range.first, covered + 1);
    }
    if (range.size() > 0) left.push_back(range);
  }
  return left;
}

Findings::LocalStates name_states(const Automaton& automaton, const Ranges& ranges) {
  constexpr int longest_listed = 4;
  Findings::LocalStates named{automaton.name, {}};
  for (const Range range : ranges) {
    if (range.size() > longest_listed) {
      named.states.push_back(
          fmt::format("{}..{}", automaton.state_name(range.first), automaton.state_name(range.last)));
      continue;
    }
    for (int state = range.first; state <= range.last; ++state) named.states.push_back(automaton.state_name(state));
  }
  return named;
}

Findings::Deadlock describe(const Network& network, const Path& path) {
  Findings::Deadlock deadlock{network.describe(path.states.front()), {}, network.describe(path.states.back())};
  for (std::size_t step = 0; step < path.events.size(); ++step) {
    std::string changes;
    for (std::size_t i = 0; i < network.automata.size(); ++i) {
      const Automaton& automaton = network.automata[i];
      if (path.states[step][i] == path.states[step + 1][i]) continue;
      changes += fmt::format("{}{}={}", changes.empty() ? "" : ", ", automaton.name,
                             automaton.state_name(path.states[step + 1][i]));
    }
    deadlock.moves.push_back({network.discrete ? "slot" : network.events[path.events[step]].name, changes});
  }
  return deadlock;
}

// The states of a participant's automaton in which it has an arc that is not plainly shut.
Ranges open_states(const Participant& participant, const Expressions& pool) {
  Evaluator<double> evaluate(pool);
  Ranges open;
  for (const Arc& arc : participant.arcs) {
    const Expressions::Node& guard = pool[arc.guard];
    if (guard.first_variable != participant.automaton || guard.last_variable != participant.automaton) {
      open.push_back(arc.from);
      continue;
    }
    for (int state = arc.from.first; state <= arc.from.last; ++state) {
      if (evaluate(arc.guard, [state](int) { return static_cast<double>(state); }) != 0) open.push_back({state, state});
    }
  }
  return open;
}

std::vector<bool> events_that_fire(StateSpace& space) {
  Explorer& explorer = space.explorer();
  if (!space.network().discrete) return explorer.fires(space.reachable());
  std::vector<bool> fires;
  for (int event = 0; event < std::ssize(space.network().events); ++event) {
    const Expr chance = firing_rate(space.network(), {&event, 1}, explorer.expressions()).function;
    fires.push_back(explorer.select(space.reachable(), explorer.expressions().truth(chance)) != StateSet::empty);
  }
  return fires;
}

// Events of one name, such as the copies of a local event in each replica, are reported together.
void check_events(const Network& network, StateSpace& space, const std::vector<Ranges>& entered, Findings& findings) {
  const std::vector<bool> fires = events_that_fire(space);
  std::map<std::string_view, bool> any_fires;
  for (std::size_t i = 0; i < network.events.size(); ++i) any_fires[network.events[i].name] |= fires[i];

  std::set<std::string_view> seen;
  for (const Event& event : network.events) {
    if (!seen.insert(event.name).second) continue;
    if (!any_fires[event.name]) findings.dead_events.push_back(event.name);
    if (event.rate_is_truth_value && !network.discrete) findings.truth_value_rates.push_back(event.name);
    if (event.participants.size() < 2) continue;
    Findings::Blockers blockers{event.name, {}};
    for (const Participant& participant : event.participants) {
      const Ranges shut = without(entered[participant.automaton], open_states(participant, network.expressions));
      if (!shut.empty()) blockers.automata.push_back(name_states(network.automata[participant.automaton], shut));
    }
    if (!blockers.automata.empty()) findings.blockers.push_back(std::move(blockers));
  }
}

}  // namespace

Findings check(const Network& original, const CheckOptions& options) {
  if (has_delays(original)) {
    Findings findings = check(expand_delays(original, {1, options.lumping}), options);
    if (needs_fitting(original))
      findings.warnings.push_back(
          diagnostic({}, "warning", "delays that are not made of phases are checked as if they were exponential"));
    return findings;
  }
  constexpr std::size_t most_told_apart = 64;  // Beyond it, findings are about the lumped network.
  Lumping lumping = options.lumping ? lump(original, options.resources) : Lumping();
  const Network& network = lumping.network && original.automata.size() > most_told_apart ? *lumping.network : original;
  StateSpace space(network, options.resources);
  const DecisionDiagram& diagram = space.diagram();
  Findings findings;
  findings.automata = original.automata.size();
  std::set<std::string_view> names;
  for (const Event& event : original.events) names.insert(event.name);
  findings.events = names.size();
  findings.product_states = 1;
  for (const Automaton& automaton : original.automata) findings.product_states *= automaton.size;
  findings.states = lumping.states ? *lumping.states : space.unlumped_count(space.reachable());
  findings.solved_states =
      lumping.network && &network == &original ? StateSpace(*lumping.network, options.resources).size() : space.size();
  if (lumping.network) findings.groups = lumping.network->groups;
  findings.obstacles = std::move(lumping.obstacles);
  findings.warnings = space.warnings();

  const ClosedClasses& classes = space.closed_classes();
  findings.closed_classes = classes.count;
  findings.deadlocks = space.unlumped_count(classes.deadlocks);
  StateSet transient = space.diagram().subtract(space.reachable(), classes.deadlocks);
  for (const StateSet cycle : classes.cycles) transient = space.diagram().subtract(transient, cycle);
  findings.transient_states = space.unlumped_count(transient);
  if (findings.deadlocks > 0) findings.nearest_deadlock = describe(network, space.shortest_path(classes.deadlocks));

  std::vector<Ranges> entered;
  const std::vector<std::vector<StateSet>> nodes = diagram.nodes_by_level(space.reachable());
  for (const Automaton& automaton : network.automata) {
    Ranges seen;
    for (const StateSet node : nodes[entered.size()]) {
      for (const DecisionDiagram::Edge& edge : diagram.edges(node)) seen.push_back(edge.states);
    }
    const Ranges all{{0, automaton.size - 1}};
    const Ranges missing = without(all, seen);
    // Of a counter, all that matters is whether it is ever above zero; and it is no part of what blocks an event.
    const bool counts = std::ranges::any_of(network.groups, [&](const ReplicaGroup& group) {
      return Range{group.first_counter, group.first_counter + group.states - 1}.contains(
          static_cast<int>(entered.size()));
    });
    if (counts ? missing == Ranges{{1, automaton.size - 1}} : !missing.empty())
      findings.never_entered.push_back(name_states(automaton, missing));
    entered.push_back(counts ? Ranges() : without(all, missing));
  }
  check_events(network, space, entered, findings);
  return findings;
}

}  // namespace peps
