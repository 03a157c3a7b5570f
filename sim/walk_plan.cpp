#include "walk_plan.hpp"

#include <map>

#include "../peps/firing_rate.hpp"

namespace peps {
namespace {

std::vector<Expr> with_rates(Network& network, std::vector<Expr> outputs) {
  for (const Event& event : network.events) {
    if (!network.discrete) outputs.push_back(firing_rate(event, network, network.expressions));
  }
  return outputs;
}

std::vector<WalkPlan::Party> parties_of(const Event& event, const Expressions& pool) {
  std::vector<WalkPlan::Party> parties;
  for (const Participant& participant : event.participants) {
    if (std::ranges::all_of(participant.arcs, [](const Arc& arc) { return arc.assignments.empty(); })) continue;
    WalkPlan::Party& party = parties.emplace_back(WalkPlan::Party{participant.automaton});
    for (const Arc& arc : participant.arcs) {
      WalkPlan::Way& way = (arc.from.size() == 1 && participant.arcs.size() > 1 ? party.single : party.wide)
                               .emplace_back(WalkPlan::Way{&arc});
      for (const auto& [automaton, target] : arc.assignments)
        way.changes.push_back({automaton, pool.shift_of(target, automaton), target});
    }
    std::ranges::stable_sort(party.single, {}, [](const WalkPlan::Way& way) { return way.arc->from.first; });
  }
  return parties;
}

}  // namespace

WalkPlan::WalkPlan(Network written, std::vector<Expr> outputs, const Resources& resources)
    : network(std::move(written)),
      start(network, resources),
      watched(outputs.size()),
      slots(network.discrete ? plan_slots(network) : SlotPlan()),
      wiring(network, with_rates(network, std::move(outputs))) {
  shapes = {{Shape::Base::exponential}};
  std::map<Shape, std::uint32_t> numbers;
  for (const Event& event : network.events) {
    parties.push_back(parties_of(event, network.expressions));
    if (event.delay && numbers.try_emplace(event.delay->shape, shapes.size()).second)
      shapes.push_back(event.delay->shape);
    shape_of.push_back(event.delay ? numbers[event.delay->shape] : 0);
  }
}

}  // namespace peps
