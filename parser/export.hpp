// A network in other tools' formats.
#pragma once

#include <iosfwd>

#include "../peps/network.hpp"
#include "../peps/resources.hpp"

namespace peps {

/// The generator over the reachable states, or a discrete network's transition matrix, as a Matrix Market file. States
/// are numbered from 1 in lexicographic order, with the first automaton varying slowest.
void export_matrix_market(const Network& network, std::ostream& out, const Resources& resources = {});

/// The automata and their arcs as a Graphviz graph.
void export_dot(const Network& network, std::ostream& out, const Resources& resources = {});

}  // namespace peps
