#include <fmt/format.h>

#include <map>
#include <ostream>

#include "../peps/evaluator.hpp"
#include "export.hpp"

namespace peps {
namespace {

constexpr int most_states = 10'000;

std::string quoted(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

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
      for (auto target = static_cast<int>(std::fmin(std::fmax(targets.low, 0), most_states)); target <= last;
           ++target) {
        Arrow& arrow = arrows.try_emplace({state, target}, Arrow{state, target, {}, false}).first->second;
        arrow.label += (arrow.label.empty() ? "" : ", ") + label;
        arrow.synchronises = arrow.synchronises || event.participants.size() > 1;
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

void export_dot(const Network& network, std::ostream& out, const Resources& resources) {
  double states = 0;
  for (const Automaton& automaton : network.automata) states += automaton.size;
  if (states > most_states) {
    throw LimitError(fmt::format("the automata have {} states, and a drawing holds at most {}", format_count(states),
                                 format_count(most_states)),
                     "draw a smaller instance of the model");
  }
  resources.report("exporting");
  std::vector<int> sizes;
  for (const Automaton& automaton : network.automata) sizes.push_back(automaton.size);
  const std::vector<std::vector<Arrow>> arrows = arrows_of(network, sizes);
  out << fmt::format("digraph {} {{\n  rankdir=LR;\n", quoted(network.name));
  for (std::size_t i = 0; i < network.automata.size(); ++i) {
    const Automaton& automaton = network.automata[i];
    out << fmt::format("  subgraph cluster_{} {{\n    label={};\n", i, quoted(automaton.name));
    for (int state = 0; state < automaton.size; ++state) {
      out << fmt::format("    a{}_{} [label={}];\n", i, state, quoted(automaton.state_name(state)));
    }
    for (const Arrow& arrow : arrows[i]) {
      out << fmt::format("    a{0}_{1} -> a{0}_{2} [label={3}{4}];\n", i, arrow.source, arrow.target,
                         quoted(arrow.label), arrow.synchronises ? ", style=bold" : "");
    }
    out << "  }\n";
  }
  out << "}\n";
}

}  // namespace peps
