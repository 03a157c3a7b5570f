#include "sim/trajectory/simulation_plan.hpp"

#include <map>

namespace peps {
namespace {

// A count of replicas cannot leave its range on a real trajectory, so rates need not read it for that.
Network& with_trusted_counters(Network& network) {
  std::vector<bool> is_counter(network.automata.size());
  for (const ReplicaGroup& group : network.groups)
    std::fill_n(is_counter.begin() + group.first_counter, group.states, true);
  for (Event& event : network.events) {
    for (auto& [automaton, arcs] : event.participants) {
      if (is_counter[automaton] && arcs.size() == 1 && !arcs[0].assignments.empty())
        arcs[0].from = {0, network.automata[automaton].size - 1};
    }
  }
  return network;
}

std::vector<Expr> with_rates(const EventLists& event_lists, std::vector<Expr> outputs) {
  const std::size_t watched = outputs.size();
  outputs.resize(watched + event_lists.rates.size(), Expr::zero);
  for (const int event : event_lists.wired) outputs[watched + event] = event_lists.rates[event];
  return outputs;
}

std::vector<SimulationPlan::Party> parties_of(const Event& event, const Expressions& pool) {
  std::vector<SimulationPlan::Party> parties;
  for (const Participant& participant : event.participants) {
    if (std::ranges::all_of(participant.arcs, [](const Arc& arc) { return arc.assignments.empty(); })) continue;
    SimulationPlan::Party& party = parties.emplace_back(SimulationPlan::Party{participant.automaton});
    for (const Arc& arc : participant.arcs) {
      SimulationPlan::Way& way = (arc.from.size() == 1 && participant.arcs.size() > 1 ? party.single : party.wide)
                                     .emplace_back(SimulationPlan::Way{&arc});
      for (const auto& [automaton, target] : arc.assignments)
        way.changes.push_back({automaton, pool.shift_of(target, automaton), target});
    }
    std::ranges::stable_sort(party.single, {}, [](const SimulationPlan::Way& way) { return way.arc->from.first; });
  }
  return parties;
}

std::optional<UpdatePlan> update_plan_of(const std::vector<SimulationPlan::Party>& parties, RoutineWriter& writer) {
  std::vector<UpdatePlan::Shift> shifts;
  for (const SimulationPlan::Party& party : parties) {
    if (party.wide.size() != 1 || !party.single.empty()) return std::nullopt;
    for (const SimulationPlan::Change& change : party.wide[0].changes) {
      if (change.shift.value_or(0) == 0) return std::nullopt;
      shifts.push_back({change.automaton, *change.shift});
    }
  }
  return shifts.empty() ? std::nullopt : writer.write(std::move(shifts));
}

}  // namespace

SimulationPlan::SimulationPlan(Network written, std::vector<Expr> outputs, const Resources& resources)
    : network(std::move(written)),
      start(network, resources),
      watched(outputs.size()),
      slots(network.discrete ? plan_slots(network) : SlotPlan()),
      event_lists(with_trusted_counters(network), resources),
      dependency_graph(network, with_rates(event_lists, std::move(outputs))) {
  shapes = {{Shape::Base::exponential}};
  std::map<Shape, std::uint32_t> numbers;
  RoutineWriter writer(dependency_graph);
  for (const Event& event : network.events) {
    update_plans.push_back(update_plan_of(parties.emplace_back(parties_of(event, network.expressions)), writer));
    if (event.delay && numbers.try_emplace(event.delay->shape, shapes.size()).second)
      shapes.push_back(event.delay->shape);
    shape_of.push_back(event.delay ? numbers[event.delay->shape] : 0);
  }
}

}  // namespace peps
