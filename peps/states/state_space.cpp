#include "peps/states/state_space.hpp"

#include <fmt/format.h>

#include <random>
#include <unordered_map>

#include "peps/model/fault.hpp"

namespace peps {

StateSpace::StateSpace(const Network& network, const Resources& resources, double bytes_per_state,
                       const KnownStates* known)
    : network_(network),
      resources_(resources),
      shared_diagram_(known != nullptr && known->diagram && known->diagram->suits(network)
                          ? known->diagram
                          : std::make_shared<DecisionDiagram>(network)),
      explorer_(network, diagram_, resources, bytes_per_state > 0 ? resources.memory / bytes_per_state : infinity) {
  if (known != nullptr && known->diagram == shared_diagram_ && known->skeleton == skeleton_of(network)) {
    std::tie(start_, reachable_, classes_) = std::tie(known->start, known->reachable, known->classes);
    return;
  }
  start_ = explorer_.start(network);
  reachable_ = explorer_.descendants(start_);
  if (const StateSet faulty = explorer_.faulty(reachable_); faulty != StateSet::empty)
    report_fault(diagram_.unrank(faulty, 0));
}

void StateSpace::require_room(StateSet states, double bytes_per_state) const {
  const double count = diagram_.count(states);
  resources_.require(count * bytes_per_state,
                     states == reachable_ ? fmt::format("the model has {} states{}, which", format_count(count),
                                                        network_.groups.empty() ? "" : " after lumping")
                                          : fmt::format("solving {} of the model's {} states", format_count(count),
                                                        format_count(size())),
                     without_states);
}

// Level by level from the last. All paths through a counter's node leave the same number of replicas to share out.
double StateSpace::unlumped_count(StateSet set) const {
  if (network_.groups.empty()) return diagram_.count(set);
  struct Below {
    double ways;
    int replicas;  // Counted by the rest of the group in hand.
  };
  std::vector<const ReplicaGroup*> group_at(diagram_.levels());
  for (const ReplicaGroup& group : network_.groups)
    std::fill_n(group_at.begin() + group.first_counter, group.states, &group);
  std::unordered_map<StateSet, Below> below{{StateSet::unit, {1, 0}}};
  const std::vector<std::vector<StateSet>> nodes = diagram_.nodes_by_level(set);
  for (int level = diagram_.levels() - 1; level >= 0; --level) {
    const ReplicaGroup* const group = group_at[level];
    for (const StateSet node : nodes[level]) {
      Below here{0, 0};
      for (const DecisionDiagram::Edge& edge : diagram_.edges(node)) {
        const Below child = below.at(edge.child);
        const int replicas = group != nullptr ? edge.states.first + child.replicas : 0;
        here.ways += child.ways * (group != nullptr ? apply(Op::choose, replicas, child.replicas) : edge.states.size());
        here.replicas = group != nullptr && level > group->first_counter ? replicas : 0;
      }
      if (here.ways == infinity) return infinity;
      below[node] = here;
    }
  }
  return below[set].ways;
}

const ClosedClasses& StateSpace::closed_classes() {
  if (classes_) return *classes_;
  classes_ = find_closed_classes();
  explorer_.shrink();
  return *classes_;
}

void StateSpace::report_fault(const State& state) {
  const int known = explorer_.event_between(state, {});
  refuse_move(network_, known < 0 ? std::span(network_.events) : std::span(network_.events).subspan(known, 1), state);
}

std::vector<std::string> StateSpace::warnings() {
  std::vector<std::string> warnings = network_.warnings;
  if (!network_.claim) return warnings;
  const StateSet claimed = explorer_.select(diagram_.everything(), network_.claim->holds);
  const StateSet left_out = diagram_.subtract(reachable_, claimed);
  if (claimed == reachable_) return warnings;
  const std::string example = left_out != StateSet::empty
                                  ? fmt::format("it leaves out {}", witness(left_out))
                                  : fmt::format("nothing leads to {}", witness(diagram_.subtract(claimed, reachable_)));
  warnings.push_back(
      diagnostic(network_.claim->place, "warning",
                 fmt::format("the reachability claim is false: it holds in {} states, but {} are reachable",
                             format_count(unlumped_count(claimed)), format_count(unlumped_count(reachable_))),
                 example + "; the results are for the reachable states"));
  return warnings;
}

// A state is in a closed class if all its descendants lead back to it. If not, those that do not are a smaller closed
// set to look in, and drawing from it at random halves a long transient stretch each time. Each search begins at the
// first state left, since random holes would make the diagram of what is left as wide as the classes are many.
ClosedClasses StateSpace::find_closed_classes() {
  constexpr std::size_t most_cycles = 100'000;
  ClosedClasses classes;
  StateSet seed = diagram_.singleton(diagram_.unrank(start_, 0));
  if (size() > 1 && explorer_.descendants(seed) == reachable_ && explorer_.ancestors(reachable_, seed) == reachable_) {
    return {.cycles = {reachable_}, .count = 1};
  }
  classes.deadlocks = diagram_.subtract(reachable_, explorer_.predecessors(reachable_, reachable_));
  StateSet unexplained = diagram_.subtract(reachable_, explorer_.ancestors(reachable_, classes.deadlocks));
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same order on every run.
  for (StateSet candidates = unexplained; candidates != StateSet::empty;) {
    const double rank = std::fmin(diagram_.count(candidates), 1e300) * std::generate_canonical<double, 32>(random);
    seed = diagram_.singleton(diagram_.unrank(candidates, candidates == unexplained ? 0 : std::floor(rank)));
    const StateSet ahead = explorer_.descendants(seed);
    candidates = diagram_.subtract(ahead, explorer_.ancestors(ahead, seed));
    if (candidates != StateSet::empty) continue;
    if (classes.cycles.size() == most_cycles) {
      throw LimitError(
          fmt::format("the model has more than {} closed classes of several states", format_count(most_cycles)),
          "start it from fewer states, with 'initial = ...;'");
    }
    classes.cycles.push_back(ahead);
    candidates = unexplained = diagram_.subtract(unexplained, explorer_.ancestors(unexplained, ahead));
  }
  classes.count = diagram_.count(classes.deadlocks) + static_cast<double>(classes.cycles.size());
  return classes;
}

Path StateSpace::shortest_path(StateSet goal) {
  std::vector<StateSet> layers{start_};
  for (StateSet seen = start_; diagram_.intersect(layers.back(), goal) == StateSet::empty;) {
    layers.push_back(diagram_.subtract(explorer_.successors(layers.back()), seen));
    seen = diagram_.unite(seen, layers.back());
  }
  Path path{{diagram_.unrank(diagram_.intersect(layers.back(), goal), 0)}, {}};
  for (layers.pop_back(); !layers.empty(); layers.pop_back()) {
    State before = diagram_.unrank(explorer_.predecessors(layers.back(), diagram_.singleton(path.states.back())), 0);
    path.events.push_back(explorer_.event_between(before, path.states.back()));
    path.states.push_back(std::move(before));
  }
  std::ranges::reverse(path.states);
  std::ranges::reverse(path.events);
  return path;
}

}  // namespace peps
