#include <fmt/format.h>

#include <ostream>

#include "parser/export/export.hpp"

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

}  // namespace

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
