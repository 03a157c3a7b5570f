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

// By source and target: the events on the arc, and whether any of them synchronises.
using Arrows = std::map<std::pair<int, int>, std::pair<std::vector<std::string>, bool>>;

void add_arrows(const Network& network, const Event& event, const Participant& participant, Arrows& arrows) {
  Evaluator<Interval> evaluate(network.expressions);
  for (const Arc& arc : participant.arcs) {
    const auto own = std::ranges::find(arc.assignments, participant.automaton, &Assignment::automaton);
    for (int state = arc.from.first; state <= arc.from.last; ++state) {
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
      const double last = std::fmin(targets.high, network.automata[participant.automaton].size - 1);
      for (auto target = static_cast<int>(std::fmin(std::fmax(targets.low, 0), most_states)); target <= last;
           ++target) {
        auto& [labels, synchronises] = arrows[{state, target}];
        labels.push_back(label);
        synchronises = synchronises || event.participants.size() > 1;
      }
    }
  }
}

}  // namespace

void export_dot(const Network& network, std::ostream& out, const Resources& resources) {
  double states = 0;
  for (const Automaton& automaton : network.automata) states += automaton.size;
  if (states > most_states) {
    throw LimitError(fmt::format("the automata have {} states, and a drawing holds at most {}", format_count(states),
                                 format_count(most_states)),
                     "draw a smaller instance of the model");
  }
  std::vector<Arrows> arrows(network.automata.size());
  for (const Event& event : network.events) {
    resources.report("exporting");
    for (const Participant& participant : event.participants)
      add_arrows(network, event, participant, arrows[participant.automaton]);
  }
  out << fmt::format("digraph {} {{\n  rankdir=LR;\n", quoted(network.name));
  for (std::size_t i = 0; i < network.automata.size(); ++i) {
    const Automaton& automaton = network.automata[i];
    out << fmt::format("  subgraph cluster_{} {{\n    label={};\n", i, quoted(automaton.name));
    for (int state = 0; state < automaton.size; ++state) {
      out << fmt::format("    a{}_{} [label={}];\n", i, state, quoted(automaton.state_name(state)));
    }
    for (const auto& [ends, arrow] : arrows[i]) {
      out << fmt::format("    a{0}_{1} -> a{0}_{2} [label={3}{4}];\n", i, ends.first, ends.second,
                         quoted(fmt::format("{}", fmt::join(arrow.first, ", "))), arrow.second ? ", style=bold" : "");
    }
    out << "  }\n";
  }
  out << "}\n";
}

}  // namespace peps
