#include "sim/trajectory/update_plan.hpp"

#include <map>
#include <set>

namespace peps {

// If the table is a straight line.
std::optional<double> RoutineWriter::slope(int automaton, std::uint32_t first) {
  const auto [known, is_new] = slopes_.try_emplace(first);
  if (!is_new) return known->second;
  const double* values = &wiring_.tables[first];
  for (int state = 2; state < wiring_.network.automata[automaton].size; ++state) {
    if (values[state] - values[state - 1] != values[1] - values[0]) return std::nullopt;
  }
  return known->second = values[1] - values[0];
}

std::optional<Routine> RoutineWriter::write(std::vector<Routine::Shift> shifts) {
  using enum Wiring::Kind;
  constexpr std::size_t most_work = 64;
  Routine routine{std::move(shifts)};
  std::map<std::uint32_t, double> amounts;
  std::set<std::uint32_t> reached;
  for (const auto [automaton, by] : routine.shifts) {
    if (wiring_.feeds[automaton].size() + wiring_.leaves[automaton].size() > most_work) return std::nullopt;
    for (const Wiring::Feed& feed : wiring_.feeds[automaton]) {
      const std::optional<double> step = slope(automaton, feed.first);
      if (!step) return std::nullopt;
      amounts[feed.sum] += by * *step;
    }
    reached.insert(wiring_.leaves[automaton].begin(), wiring_.leaves[automaton].end());
  }
  for (const auto& [gate, amount] : amounts) {
    if (amount != 0) reached.insert(routine.additions.emplace_back(Routine::Addition{gate, amount}).sum);
  }
  for (std::size_t work = 0; const std::uint32_t index : reached) {  // Users come later, so they are visited too.
    const Wiring::Gate& gate = wiring_.gates[index];
    work += 1 + wiring_.users[index].size() + wiring_.ends[index].size() + (gate.kind == truths ? gate.inputs : 0);
    if (work > most_work) return std::nullopt;
    if (gate.kind == table) routine.lookups.push_back({index, gate.first, gate.automaton});
    if (gate.kind != table && gate.kind != sum) routine.gates.push_back(index);
    routine.outputs.insert(routine.outputs.end(), wiring_.ends[index].begin(), wiring_.ends[index].end());
    for (const std::uint32_t user : wiring_.users[index]) {
      if (wiring_.gates[user].kind == sum) return std::nullopt;
      reached.insert(user);
    }
  }
  return routine;
}

}  // namespace peps
