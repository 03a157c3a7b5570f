// Task graphs in DOT, with daggen's attributes. A node's `size` is in operations, and an edge's in bytes.
#include <fmt/core.h>

#include <boost/algorithm/string/trim.hpp>

#include "../../input/law_text.hpp"
#include "../../input/parameters.hpp"
#include "graphviz.hpp"

namespace peps {
namespace {

constexpr double operations_per_second = 1e9;  // Of a processor of speed 1.

enum Attribute : std::uint8_t { size, duration, law, cores, direction = law };
constexpr std::array<std::string_view, 4> of_nodes{"size", "duration", "law", "cores"};
constexpr std::array<std::string_view, 3> of_edges{"size", "duration", "dir"};

class Reader {
 public:
  Reader(const Text& text, WorkflowBuilder& builder)
      : graph_(parse_dot(text, of_nodes, of_edges, builder.watchdog())), builder_(builder) {}

  void read() && {
    for (const DotGraph::Node& node : graph_.nodes) add_task(node);
    for (const DotGraph::Edge& edge : graph_.edges) add_dependency(edge);
  }

 private:
  template <class Describe>
  [[nodiscard]] std::optional<double> number(const DotGraph::Values& values, Attribute attribute,
                                             const Describe& owner) const {
    if (values[attribute].empty()) return std::nullopt;
    const std::optional<double> value = number_in(boost::trim_copy(values[attribute]));
    if (!value)
      builder_.refuse(
          {}, fmt::format("the {} '{}' of {} is not a number", of_nodes[attribute], values[attribute], owner()));
    return value;
  }

  // A duration counts before a size, unless only the size is the task's own.
  void add_task(const DotGraph::Node& node) {
    const auto owner = [&] { return fmt::format("task '{}'", node.name); };
    const auto is_own = [&](Attribute attribute) { return node.values[attribute] != graph_.node_defaults[attribute]; };
    std::optional<double> time = number(node.values, duration, owner);
    if (!node.values[size].empty() && (!time || (is_own(size) && !is_own(duration))))
      time = number(node.values, size, owner).value() / operations_per_second;
    if (!time && node.values[law].empty()) builder_.refuse({}, owner() + " has no size or duration");
    builder_.add_task(node.name, time,
                      node.values[law].empty() ? std::nullopt : std::optional(parse_law(node.values[law])), {}, {},
                      number(node.values, cores, owner).value_or(1));
  }

  void add_dependency(const DotGraph::Edge& edge) {
    const std::string& parent = graph_.nodes[edge.tail].name;
    const std::string& child = graph_.nodes[edge.head].name;
    const auto owner = [&] { return fmt::format("the edge from '{}' to '{}'", parent, child); };
    if (edge.values[direction] == "back" || edge.values[direction] == "both")
      builder_.refuse({}, fmt::format("{} has dir={}, so it has two readings", owner(), edge.values[direction]),
                      "write it from the task that comes first, without dir");
    builder_.add_dependency(parent, child, number(edge.values, size, owner).value_or(0),
                            number(edge.values, duration, owner).value_or(0));
  }

  DotGraph graph_;
  WorkflowBuilder& builder_;
};

}  // namespace

void read_dot(const Text& text, WorkflowBuilder& builder) { Reader(text, builder).read(); }

}  // namespace peps
