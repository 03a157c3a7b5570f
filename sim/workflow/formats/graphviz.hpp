// A graph in the DOT language, as Graphviz itself reads it.
#pragma once

#include <vector>

#include "peps/base/watchdog.hpp"
#include "sim/workflow/formats/readers.hpp"

namespace peps {

/// With defaults, subgraphs and repeated statements applied. Ports are dropped.
struct DotGraph {
  /// One for each attribute that was asked for, in any letter case; empty where it is not set.
  using Values = std::vector<std::string>;

  struct Node {
    std::string name;
    Values values;
  };
  struct Edge {
    std::size_t tail;
    std::size_t head;
    Values values;
  };

  std::vector<Node> nodes;  ///< In the order in which they are first named.
  std::vector<Edge> edges;
  Values node_defaults;  ///< Those last set outside any subgraph.
};

/// Throws `InputError` unless the text is one directed graph.
DotGraph parse_dot(const Text& text, std::span<const std::string_view> of_nodes,
                   std::span<const std::string_view> of_edges, Watchdog& watchdog);

}  // namespace peps
