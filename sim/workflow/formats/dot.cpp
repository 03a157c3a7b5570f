// Task graphs in DOT, with daggen's attributes. A node's `size` is in operations, and an edge's in bytes.
#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <set>

#include "input/law_text.hpp"
#include "input/parameters.hpp"
#include "sim/workflow/formats/graphviz.hpp"

namespace peps {
namespace {

constexpr double operations_per_second = 1e9;  // Of a processor of speed 1.

// After those that are read come others that people give for a time, or for an order.
enum Attribute : std::uint8_t { size, duration, law, cores, direction = law, tail_cluster, head_cluster };
constexpr std::array<std::string_view, 10> of_nodes{"size",    "duration", "law",  "cores", "time",
                                                    "runtime", "mean",     "work", "cost",  "weight"};
constexpr std::array<std::string_view, 10> of_edges{"size", "duration", "dir",   "ltail",   "lhead",
                                                    "time", "bytes",    "delay", "latency", "cost"};

class DotReader {
 public:
  DotReader(const Text& text, WorkflowBuilder& builder)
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

  // Beside a time that is the owner's own, such an attribute may be something else.
  template <class Describe>
  void check_unread(const DotGraph::Values& values, std::span<const std::string_view> names, std::size_t first,
                    bool has_own_time, const Describe& owner) {
    for (std::size_t i = first; i < names.size(); ++i) {
      if (values[i].empty()) continue;
      if (!has_own_time)
        builder_.refuse({}, fmt::format("the attribute '{}' of {} is not read", names[i], owner()),
                        "give a time as 'duration', and operations or bytes as 'size'");
      if (unread_.insert(names[i]).second) builder_.warn({}, fmt::format("the attribute '{}' is not read", names[i]));
    }
  }

  // A duration counts before a size, unless only the size is the task's own.
  void add_task(const DotGraph::Node& node) {
    const auto owner = [&] { return fmt::format("task '{}'", node.name); };
    const auto is_own = [&](Attribute attribute) { return node.values[attribute] != graph_.node_defaults[attribute]; };
    if (node.name.find_first_of("-.") == 0 && number_in(node.name))
      builder_.refuse({}, fmt::format("there is a task '{0}', as when DOT splits a name such as task{0}", node.name),
                      "put quotes round such names");
    const bool has_own_time = is_own(duration) || is_own(size) || is_own(law);
    check_unread(node.values, of_nodes, cores + 1, has_own_time, owner);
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
    if (!edge.values[tail_cluster].empty() || !edge.values[head_cluster].empty())
      builder_.refuse({}, fmt::format("{} is drawn to a cluster by ltail or lhead, so it has two readings", owner()),
                      "name the tasks that it links, as in {a b} -> {c d}");
    check_unread(edge.values, of_edges, head_cluster + 1, !edge.values[size].empty() || !edge.values[duration].empty(),
                 owner);
    builder_.add_dependency(parent, child, number(edge.values, size, owner).value_or(0),
                            number(edge.values, duration, owner).value_or(0));
  }

  DotGraph graph_;
  WorkflowBuilder& builder_;
  std::set<std::string_view> unread_;
};

}  // namespace

void read_dot(const Text& text, WorkflowBuilder& builder) { DotReader(text, builder).read(); }

}  // namespace peps
