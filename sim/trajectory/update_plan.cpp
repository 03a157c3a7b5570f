#include "sim/trajectory/update_plan.hpp"

#include <map>
#include <set>

namespace peps {

// If the table is a straight line.
std::optional<double> RoutineWriter::slope(int automaton, std::uint32_t first) {
  const auto [known, is_new] = slopes_.try_emplace(first);
  if (!is_new) return known->second;
  const double* values = &dependency_graph_.tables[first];
  for (int state = 2; state < dependency_graph_.network.automata[automaton].size; ++state) {
    if (values[state] - values[state - 1] != values[1] - values[0]) return std::nullopt;
  }
  return known->second = values[1] - values[0];
}

std::optional<UpdatePlan> RoutineWriter::write(std::vector<UpdatePlan::Shift> shifts) {
  using enum DependencyGraph::Kind;
  constexpr std::size_t most_work = 64;
  UpdatePlan update_plan{std::move(shifts)};
  std::map<std::uint32_t, double> amounts;
  std::set<std::uint32_t> reached;
  for (const auto [automaton, by] : update_plan.shifts) {
    if (dependency_graph_.feeds[automaton].size() + dependency_graph_.leaves[automaton].size() > most_work)
      return std::nullopt;
    for (const DependencyGraph::Feed& feed : dependency_graph_.feeds[automaton]) {
      const std::optional<double> step = slope(automaton, feed.first);
      if (!step) return std::nullopt;
      amounts[feed.sum] += by * *step;
    }
    reached.insert(dependency_graph_.leaves[automaton].begin(), dependency_graph_.leaves[automaton].end());
  }
  for (const auto& [gate, amount] : amounts) {
    if (amount != 0) reached.insert(update_plan.additions.emplace_back(UpdatePlan::Addition{gate, amount}).sum);
  }
  for (std::size_t work = 0; const std::uint32_t index : reached) {  // Users come later, so they are visited too.
    const DependencyGraph::Gate& gate = dependency_graph_.gates[index];
    work += 1 + dependency_graph_.users[index].size() + dependency_graph_.ends[index].size() +
            (gate.kind == truths ? gate.inputs : 0);
    if (work > most_work) return std::nullopt;
    if (gate.kind == table) update_plan.lookups.push_back({index, gate.first, gate.automaton});
    if (gate.kind != table && gate.kind != sum) update_plan.gates.push_back(index);
    update_plan.outputs.insert(update_plan.outputs.end(), dependency_graph_.ends[index].begin(),
                               dependency_graph_.ends[index].end());
    for (const std::uint32_t user : dependency_graph_.users[index]) {
      if (dependency_graph_.gates[user].kind == sum) return std::nullopt;
      reached.insert(user);
    }
  }
  return update_plan;
}

}  // namespace peps
