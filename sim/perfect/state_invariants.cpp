#include "sim/perfect/state_invariants.hpp"

#include <fmt/format.h>

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <utility>

#include "sim/moves/start.hpp"

namespace peps {

StateInvariants::StateInvariants(const Network& network, std::span<const Move> moves, Resources resources)
    : resources_(std::move(resources)) {
  for (const Automaton& automaton : network.automata) box_.push_back({0, automaton.size - 1});
  for (const ReplicaGroup& group : network.groups) {
    Conservation& law = laws_.emplace_back(Conservation{{}, group.replicas});
    for (int state = 0; state < group.states; ++state) law.automata.push_back(group.first_counter + state);
  }
  explore(network);
  if (network.discrete) return;
  if (space_) {
    find_laws(network, moves, space_->diagram().unrank(recurrent_, 0));
  } else if (const Start start(network, resources_); start.is_single()) {
    find_laws(network, moves, start.first());
  }
}

void StateInvariants::explore(const Network& network) {
  constexpr double most_bytes = 32e6;
  const double memory = std::exchange(resources_.memory, most_bytes);
  try {
    space_ = std::make_unique<StateSpace>(network, resources_);
    space_->closed_classes();
  } catch (const LimitError&) {
    space_.reset();  // Coalescence will then be the proof that there is one closed class.
  }
  resources_.memory = memory;
  if (!space_) return;
  const ClosedClasses& classes = space_->closed_classes();
  if (classes.count > 1) {
    throw LimitError(fmt::format("the model has {} closed classes, so trajectories from different starts never meet",
                                 format_count(classes.count)),
                     "'solve' and 'simulate' give the long run from the model's own start");
  }
  recurrent_ = classes.cycles.empty() ? classes.deadlocks : classes.cycles[0];
  const std::vector<std::vector<StateSet>> nodes = space_->diagram().nodes_by_level(recurrent_);
  for (std::size_t level = 0; level < box_.size(); ++level) {
    box_[level] = {INT_MAX, 0};
    for (const StateSet node : nodes[level]) {
      const std::span<const DecisionDiagram::Edge> edges = space_->diagram().edges(node);
      box_[level] = {std::min(box_[level].first, edges.front().states.first),
                     std::max(box_[level].last, edges.back().states.last)};
    }
  }
}

// Automata that hand customers to each other are grouped, and a group is a law if no move changes its sum.
void StateInvariants::find_laws(const Network& network, std::span<const Move> moves, const State& start) {
  const auto change = [](const Part& part) { return part.image(part.from.first) - part.from.first; };
  std::vector<bool> is_counter(start.size());
  for (const ReplicaGroup& group : network.groups)
    std::fill_n(is_counter.begin() + group.first_counter, group.states, true);
  boost::disjoint_sets_with_storage<> groups(start.size());
  for (const Move& move : moves) {
    std::vector<const Part*> changed;
    for (const Part& part : move.parts) {
      if (change(part) != 0 && !is_counter[part.automaton]) changed.push_back(&part);
    }
    if (changed.size() == 2 && change(*changed[0]) == -change(*changed[1]))
      groups.union_set(changed[0]->automaton, changed[1]->automaton);
  }
  std::map<std::size_t, Conservation> found;
  for (std::size_t automaton = 0; automaton < start.size(); ++automaton) {
    Conservation& law = found[groups.find_set(automaton)];
    law.automata.push_back(static_cast<int>(automaton));
    law.total += start[automaton];
  }
  for (const Move& move : moves) {
    std::map<std::size_t, double> sums;
    for (const Part& part : move.parts)
      sums[groups.find_set(part.automaton)] += part.is_translation() ? change(part) : undefined;
    for (const auto& [group, sum] : sums) {
      if (sum != 0) found.erase(group);
    }
  }
  for (auto& [group, law] : found) {
    if (!is_counter[law.automata[0]]) laws_.push_back(std::move(law));
  }
}

bool StateInvariants::tighten(Box box) const {
  for (const Conservation& law : laws_) {
    long unplaced = law.total;
    long spare = -law.total;
    for (const int automaton : law.automata) {
      unplaced -= box[automaton].first;
      spare += box[automaton].last;
    }
    if (unplaced < 0 || spare < 0) return false;
    for (const int automaton : law.automata) {
      const auto [low, high] = box[automaton];
      box[automaton] = {static_cast<int>(std::max<long>(low, high - spare)),
                        static_cast<int>(std::min<long>(high, low + unplaced))};
    }
  }
  return true;
}

bool StateInvariants::list(std::span<const Range> box, std::size_t most, std::vector<Range>& points) const {
  if (box.size() > DecisionDiagram::max_levels) return false;

  std::vector<Range> point(box.size());
  std::size_t visits = 16 * most * box.size();
  const auto descend = [&](const auto& self, std::size_t level, StateSet node) -> bool {
    if (visits-- == 0) return false;
    if (level == box.size()) {
      if (space_ || tighten(point)) points.insert(points.end(), point.begin(), point.end());
      return points.size() <= most * box.size();
    }
    const DecisionDiagram::Edge anywhere{box[level], node};
    for (const DecisionDiagram::Edge& edge : space_ ? space_->diagram().edges(node) : std::span(&anywhere, 1)) {
      const int last = std::min(edge.states.last, box[level].last);
      for (int state = std::max(edge.states.first, box[level].first); state <= last; ++state) {
        point[level] = {state, state};
        if (!self(self, level + 1, edge.child)) return false;
      }
    }
    return true;
  };
  return descend(descend, 0, recurrent_);
}

}  // namespace peps
