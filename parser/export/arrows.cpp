// An automaton's arcs, gathered for drawing.
#include <fmt/format.h>

#include <map>

#include "parser/export/export.hpp"
#include "peps/model/evaluator.hpp"

namespace peps {
namespace {

constexpr std::size_t most_arrows = 100'000;

using Arrows = std::map<std::pair<int, int>, Arrow>;  // By source and target.

void add_arrows(const Network& network, const Event& event, const Participant& participant, int states,
                Arrows& arrows) {
  Evaluator<Interval> evaluate(network.expressions);
  for (const Arc& arc : participant.arcs) {
    const auto own = std::ranges::find(arc.assignments, participant.automaton, &Assignment::automaton);
    for (int state = arc.from.first; state <= arc.from.last && state < states; ++state) {
      const auto range = [&](Expr e) {  // Over all states of the other automata.
        return evaluate(e, [&](int i) {
          return i == participant.automaton ? Interval{1.0 * state, 1.0 * state}
                                            : Interval{0, network.automata[i].size - 1.0};
        });
      };
      const Interval weight = range(arc.weight);
      if (range(arc.guard).is_zero() || weight.is_zero()) continue;
      std::string label = event.name;
      if (weight.low != 1 || weight.high != 1) label += weight.is_point() ? fmt::format("({:.6g})", weight.low) : "(f)";
      const Interval targets = own != arc.assignments.end() ? range(own->target) : Interval{1.0 * state, 1.0 * state};
      const double last = std::fmin(targets.high, states - 1);
      for (auto target = static_cast<int>(std::fmin(std::fmax(targets.low, 0), states)); target <= last; ++target) {
        Arrow& arrow = arrows.try_emplace({state, target}, Arrow{state, target, {}, false}).first->second;
        arrow.label += (arrow.label.empty() ? "" : ", ") + label;
        arrow.synchronises = arrow.synchronises || event.participants.size() > 1;
      }
      if (arrows.size() > most_arrows) {
        throw LimitError(fmt::format("{} has more than {} arrows to draw", network.automata[participant.automaton].name,
                                     format_count(most_arrows)),
                         "draw a smaller instance of the model");
      }
    }
  }
}

}  // namespace

std::vector<std::vector<Arrow>> arrows_of(const Network& network, std::span<const int> states) {
  std::vector<Arrows> found(network.automata.size());
  for (const Event& event : network.events) {
    for (const Participant& party : event.participants)
      add_arrows(network, event, party, states[party.automaton], found[party.automaton]);
  }
  std::vector<std::vector<Arrow>> arrows(found.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (auto& [ends, arrow] : found[i]) arrows[i].push_back(std::move(arrow));
  }
  return arrows;
}

}  // namespace peps
