// Sets of states as a decision diagram with offsets: one level an automaton, and states in lexicographic order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "peps/base/intern.hpp"
#include "peps/model/network.hpp"

namespace peps {

/// The advice for a model whose states are too many.
constexpr std::string_view without_states =
    "'peps sample' and 'peps simulate' estimate its results without holding the states";

/// A node of a diagram: a set of states of the automata from its level on. Equal sets are the same node.
enum class StateSet : std::uint32_t {
  empty,
  unit,  ///< Below the last level: the set that holds the empty tuple.
};

class DecisionDiagram {
 public:
  struct Edge {
    Range states;
    StateSet child;
    double offset = 0;  ///< How many of the node's states come before this edge's.
  };

  /// The most automata that the recursions over a diagram have stack for.
  static constexpr int max_levels = 2000;

  explicit DecisionDiagram(const Network& network);

  [[nodiscard]] bool suits(const Network& network) const {
    return std::ranges::equal(sizes_, network.automata, {}, {}, &Automaton::size);
  }
  [[nodiscard]] int levels() const { return static_cast<int>(sizes_.size()); }
  [[nodiscard]] int size_of_level(int level) const { return sizes_[level]; }
  [[nodiscard]] int level(StateSet set) const { return node(set).level; }
  /// Sorted and disjoint. They stay valid as the diagram grows.
  [[nodiscard]] std::span<const Edge> edges(StateSet set) const { return node(set).edges; }
  /// Exact up to 2^53.
  [[nodiscard]] double count(StateSet set) const { return node(set).count; }
  [[nodiscard]] std::size_t bytes() const;

  /// The edge that holds `state`, or null.
  [[nodiscard]] const Edge* find(StateSet set, int state) const {
    const std::span<const Edge> all = edges(set);
    const auto edge =
        std::partition_point(all.begin(), all.end(), [&](const Edge& e) { return e.states.last < state; });
    return edge != all.end() && edge->states.first <= state ? &*edge : nullptr;
  }
  [[nodiscard]] StateSet child(StateSet set, int state) const {
    const Edge* edge = find(set, state);
    return edge != nullptr ? edge->child : StateSet::empty;
  }
  /// How many of a node's states come before those that start with `state`, which `edge` holds.
  [[nodiscard]] std::size_t offset(const Edge& edge, int state) const {
    return static_cast<std::size_t>(edge.offset + (state - edge.states.first) * count(edge.child));
  }

  /// Calls `visit(state, edge)` for each first state of the set's members that lies in `range`.
  template <class Visit>
  void for_each_child(StateSet set, Range range, const Visit& visit) const {
    const std::span<const Edge> all = edges(set);
    auto edge =
        std::partition_point(all.begin(), all.end(), [&](const Edge& e) { return e.states.last < range.first; });
    for (; edge != all.end() && edge->states.first <= range.last; ++edge) {
      const int last = std::min(edge->states.last, range.last);
      for (int state = std::max(edge->states.first, range.first); state <= last; ++state) visit(state, *edge);
    }
  }
  template <class Visit>
  void for_each_child(StateSet set, const Visit& visit) const {
    for_each_child(set, {0, INT_MAX}, visit);
  }

  /// Calls `visit(first, size)`, in order, for runs of ranks in `set` that together hold `part`, a subset of it.
  template <class Visit>
  void for_each_run(StateSet set, StateSet part, const Visit& visit, std::size_t first = 0) const {
    if (part == set) {
      visit(first, static_cast<std::size_t>(count(set)));
      return;
    }
    for_each_child(part, [&](int state, const Edge& edge) {
      const Edge& whole = *find(set, state);
      for_each_run(whole.child, edge.child, visit, first + offset(whole, state));
    });
  }

  /// Calls `visit(state)` for each member of a set of whole states, in order.
  template <class Visit>
  void for_each_member(StateSet set, const Visit& visit) const {
    State state(levels());
    for_each_member(set, state, visit);
  }
  /// All of them, one after another.
  [[nodiscard]] std::vector<int> members(StateSet set) const;

  /// Adds states after those that `edges` holds, keeping the list canonical.
  static void append(std::vector<Edge>& edges, Range states, StateSet child);
  StateSet make(int level, std::span<const Edge> edges);
  StateSet singleton(std::span<const int> state);
  /// The whole product space.
  StateSet everything();

  StateSet unite(StateSet a, StateSet b) { return combine(Operation::unite, std::min(a, b), std::max(a, b)); }
  StateSet intersect(StateSet a, StateSet b) { return combine(Operation::intersect, std::min(a, b), std::max(a, b)); }
  StateSet subtract(StateSet a, StateSet b) { return combine(Operation::subtract, a, b); }

  /// The member at this position in the set's order.
  [[nodiscard]] State unrank(StateSet set, double rank) const;

  /// The nodes that make up a set, by level, down to the one that holds `StateSet::unit`.
  [[nodiscard]] std::vector<std::vector<StateSet>> nodes_by_level(StateSet set) const;
  /// By level: in how many ways the set's members can begin before it.
  [[nodiscard]] std::vector<double> count_prefixes(StateSet set) const;

 private:
  enum class Operation : std::uint32_t { unite, intersect, subtract };
  struct Node {
    int level;
    std::span<const Edge> edges;
    double count;
  };

  [[nodiscard]] const Node& node(StateSet set) const { return nodes_[static_cast<std::size_t>(set)]; }
  StateSet combine(Operation operation, StateSet a, StateSet b);

  template <class Visit>
  void for_each_member(StateSet set, State& state, const Visit& visit) const {
    if (set == StateSet::unit) visit(state);
    for_each_child(set, [&](int local, const Edge& edge) {
      state[level(set)] = local;
      for_each_member(edge.child, state, visit);
    });
  }

  std::vector<int> sizes_;
  std::vector<Node> nodes_;
  std::pmr::monotonic_buffer_resource arena_;
  std::size_t edge_count_ = 0;
  InternTable table_;
  Memo<3, StateSet> combined_;
};

/// The word that stands for a set, a term or an expression in a memo's key.
template <class Id>
constexpr std::uint32_t word(Id id) {
  return static_cast<std::uint32_t>(id);
}

}  // namespace peps
