#include "peps/states/decision_diagram.hpp"

#include <unordered_map>

#include <fmt/format.h>

#include "peps/base/intern.hpp"

namespace peps {

DecisionDiagram::DecisionDiagram(const Network& network) {
  if (network.automata.size() > max_levels) {
    throw LimitError(fmt::format("the network has {} automata, and the states of at most {} can be explored",
                                 network.automata.size(), max_levels),
                     without_states);
  }
  for (const Automaton& automaton : network.automata) sizes_.push_back(automaton.size);
  nodes_ = {{levels(), {}, 0}, {levels(), {}, 1}};
}

std::size_t DecisionDiagram::bytes() const {
  return nodes_.capacity() * sizeof(Node) + edge_count_ * sizeof(Edge) + table_.bytes() + combined_.bytes();
}

void DecisionDiagram::append(std::vector<Edge>& edges, Range states, StateSet child) {
  if (child == StateSet::empty) return;
  if (!edges.empty() && edges.back().child == child && edges.back().states.last + 1 == states.first) {
    edges.back().states.last = states.last;
  } else {
    edges.push_back({states, child});
  }
}

StateSet DecisionDiagram::make(int level, std::span<const Edge> edges) {
  if (edges.empty()) return StateSet::empty;
  Hasher hasher;
  for (const Edge& edge : edges) hasher.add(edge.states.first, edge.states.last, edge.child);
  const auto equal = [&](std::uint32_t id) {
    return std::ranges::equal(nodes_[id].edges, edges,
                              [](const Edge& a, const Edge& b) { return a.states == b.states && a.child == b.child; });
  };
  return StateSet{table_.intern(hasher.value(), equal, [&] {
    Edge* const kept = static_cast<Edge*>(arena_.allocate(edges.size_bytes(), alignof(Edge)));
    double total = 0;
    for (std::size_t i = 0; i < edges.size(); ++i) {
      std::construct_at(kept + i, Edge{edges[i].states, edges[i].child, total});
      total += edges[i].states.size() * count(edges[i].child);
    }
    edge_count_ += edges.size();
    nodes_.push_back({level, {kept, edges.size()}, total});
    return nodes_.size() - 1;
  })};
}

StateSet DecisionDiagram::singleton(std::span<const int> state) {
  StateSet set = StateSet::unit;
  for (int level = levels() - 1; level >= 0; --level) set = make(level, {{{{state[level], state[level]}, set}}});
  return set;
}

StateSet DecisionDiagram::everything() {
  StateSet set = StateSet::unit;
  for (int level = levels() - 1; level >= 0; --level) set = make(level, {{{{0, sizes_[level] - 1}, set}}});
  return set;
}

StateSet DecisionDiagram::combine(Operation operation, StateSet a, StateSet b) {
  if (a == b) return operation == Operation::subtract ? StateSet::empty : a;
  if (a == StateSet::empty) return operation == Operation::unite ? b : a;
  if (b == StateSet::empty) return a;
  return combined_.get({word(operation), word(a), word(b)}, [&] {
    std::span<const Edge> left = edges(a);
    std::span<const Edge> right = edges(b);
    std::vector<Edge> result;
    for (int first = 0; !left.empty() || !right.empty();) {
      int last = INT_MAX;  // Neither side's child changes from `first` to here.
      const auto child_of = [&](std::span<const Edge> side) {
        if (side.empty()) return StateSet::empty;
        const bool inside = side[0].states.first <= first;
        last = std::min(last, inside ? side[0].states.last : side[0].states.first - 1);
        return inside ? side[0].child : StateSet::empty;
      };
      StateSet x = child_of(left);
      StateSet y = child_of(right);
      if (operation != Operation::subtract && y < x) std::swap(x, y);
      append(result, {first, last}, combine(operation, x, y));
      if (!left.empty() && left[0].states.last == last) left = left.subspan(1);
      if (!right.empty() && right[0].states.last == last) right = right.subspan(1);
      first = last + 1;
    }
    return make(level(a), result);
  });
}

std::vector<int> DecisionDiagram::members(StateSet set) const {
  std::vector<int> all;
  all.reserve(static_cast<std::size_t>(count(set)) * sizes_.size());
  for_each_member(set, [&](const State& state) { all.insert(all.end(), state.begin(), state.end()); });
  return all;
}

State DecisionDiagram::unrank(StateSet set, double rank) const {
  State state;
  while (set != StateSet::unit) {
    const std::span<const Edge> all = edges(set);
    const Edge& edge = *std::prev(std::ranges::upper_bound(all.begin() + 1, all.end(), rank, {}, &Edge::offset));
    rank -= edge.offset;
    const double steps = std::fmin(std::floor(rank / count(edge.child)), edge.states.size() - 1);
    if (steps > 0) rank = std::fmax(0, rank - steps * count(edge.child));
    state.push_back(edge.states.first + static_cast<int>(steps));
    set = edge.child;
  }
  return state;
}

std::vector<std::vector<StateSet>> DecisionDiagram::nodes_by_level(StateSet set) const {
  std::vector<std::vector<StateSet>> nodes{{set}};
  for (int level = 0; level < levels(); ++level) {
    std::vector<StateSet> children;
    for (const StateSet parent : nodes.back()) {
      for (const Edge& edge : edges(parent)) children.push_back(edge.child);
    }
    std::ranges::sort(children);
    children.erase(std::unique(children.begin(), children.end()), children.end());
    nodes.push_back(std::move(children));
  }
  return nodes;
}

std::vector<double> DecisionDiagram::count_prefixes(StateSet set) const {
  std::vector<double> counts(levels());
  std::unordered_map<StateSet, double> paths{{set, 1}};
  for (double& total : counts) {
    std::unordered_map<StateSet, double> longer;
    for (const auto& [node, count] : paths) {
      total += count;
      for (const Edge& edge : edges(node)) longer[edge.child] += count * edge.states.size();
    }
    paths = std::move(longer);
  }
  return counts;
}

}  // namespace peps
