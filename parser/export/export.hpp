// A network in other tools' formats.
#pragma once

#include <iosfwd>

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"

namespace peps {

/// The generator over the reachable states, or a discrete network's transition matrix, as a Matrix Market file. States
/// are numbered from 1 in lexicographic order, with the first automaton varying slowest.
void export_matrix_market(const Network& written, std::ostream& out, const Resources& resources = {});

/// A continuous-time SAN in PRISM's language, with its results as rewards and, in comments, as properties.
void export_prism(const Network& network, std::ostream& out, const Resources& resources = {});

/// The export called `prism`, `mtx` or `dot`. Throws `InputError` if there is none such.
using Exporter = void (*)(const Network&, std::ostream&, const Resources&);
Exporter exporter(std::string_view format);

/// All the arcs from one state of an automaton to another.
struct Arrow {
  int source;
  int target;
  std::string label;  ///< The events, each with its routing factor: a number, or `f` if it depends on other automata.
  bool synchronises;
};

/// For each automaton, those among its first so many states.
std::vector<std::vector<Arrow>> arrows_of(const Network& network, std::span<const int> states);

/// The automata and their arcs as a Graphviz graph.
void export_dot(const Network& network, std::ostream& out, const Resources& resources = {});

}  // namespace peps
