// The arcs of a SAN, gathered by the event that they carry.
#pragma once

#include "parser/san/expressions.hpp"

namespace peps::text {

/// An arc that carries an event.
struct Use {
  int automaton;
  Arc arc;
  Context context;
  const Syntax* label;
  int source;  ///< The first, even if the arc is dropped there.
};

using Indices = std::vector<int>;
using Uses = std::map<std::pair<const EventFamily*, Indices>, std::vector<Use>>;

/// Those of one event come in the order of their automata.
Uses read_arcs(const Scope& scope, ExpressionReader& reader, Network& network);

}  // namespace peps::text
