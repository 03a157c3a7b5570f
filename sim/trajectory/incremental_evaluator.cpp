#include "sim/trajectory/incremental_evaluator.hpp"

namespace peps {

IncrementalEvaluator::IncrementalEvaluator(const DependencyGraph& dependency_graph)
    : dependency_graph_(dependency_graph),
      evaluate_(dependency_graph.network.expressions),
      outputs_(dependency_graph.outputs) {
  for (const DependencyGraph::Gate& gate : dependency_graph.gates)
    cells_.push_back({gate, dependency_graph.users[cells_.size()], dependency_graph.ends[cells_.size()]});
  for (const std::size_t width : dependency_graph.widths) due_.push_back({std::vector<std::uint32_t>(width + 1)});
}

void IncrementalEvaluator::reset(const State& state) {
  if (!state_.empty()) {
    const auto ignore = [](std::uint32_t) {};
    for (std::size_t i = 0; i < state.size(); ++i) set(static_cast<int>(i), state[i], ignore);
    settle(ignore);
    return;
  }
  state_ = state;
  for (Cell& cell : cells_) {
    recount(cell);
    cell.value = compute(cell);
  }
}

void IncrementalEvaluator::recount(Cell& cell) {
  cell.total = 0;
  for (std::uint32_t i = 0; i < cell.gate.inputs; ++i)
    cell.total += cell.gate.kind == DependencyGraph::Kind::sum ? input(cell.gate, i)
                                                               : static_cast<double>(input(cell.gate, i) != 0);
}

double IncrementalEvaluator::evaluate(Expr e) {
  return evaluate_(e, [&](int automaton) { return static_cast<double>(state_[automaton]); });
}

double IncrementalEvaluator::compute_rare(const DependencyGraph::Gate& gate) {
  if (gate.kind == DependencyGraph::Kind::leaf) return evaluate(static_cast<Expr>(gate.first));
  if (gate.kind != DependencyGraph::Kind::plain)
    return dependency_graph_.tables[gate.first + (gate.automaton < 0 ? 0 : state_[gate.automaton])];
  if (gate.op == Op::select) return input(gate, input(gate, 0) != 0 ? 1 : 2);
  double value = gate.inputs == 1 ? apply(gate.op, input(gate, 0), 0) : input(gate, 0);
  for (std::uint32_t i = 1; i < gate.inputs; ++i) value = apply(gate.op, value, input(gate, i));
  return value;
}

}  // namespace peps
