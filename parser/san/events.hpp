// From the arcs of each automaton to the events of the network.
#pragma once

#include "parser/san/expressions.hpp"

namespace peps::text {

/// Adds the events of the families that `scope` declares, and records in each family which they are.
void add_events(Scope& scope, ExpressionReader& reader, Network& network);

}  // namespace peps::text
