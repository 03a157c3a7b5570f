#include "sim/trajectory/incremental_evaluator.hpp"

namespace peps {

Circuit::Circuit(const Wiring& wiring)
    : wiring_(wiring), evaluate_(wiring.network.expressions), outputs_(wiring.outputs) {
  for (const Wiring::Gate& gate : wiring.gates)
    cells_.push_back({gate, wiring.users[cells_.size()], wiring.ends[cells_.size()]});
  for (const std::size_t width : wiring.widths) due_.push_back({std::vector<std::uint32_t>(width + 1)});
}

void Circuit::reset(const State& state) {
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

void Circuit::recount(Cell& cell) {
  cell.total = 0;
  for (std::uint32_t i = 0; i < cell.gate.inputs; ++i)
    cell.total +=
        cell.gate.kind == Wiring::Kind::sum ? input(cell.gate, i) : static_cast<double>(input(cell.gate, i) != 0);
}

double Circuit::evaluate(Expr e) {
  return evaluate_(e, [&](int automaton) { return static_cast<double>(state_[automaton]); });
}

double Circuit::compute_rare(const Wiring::Gate& gate) {
  if (gate.kind == Wiring::Kind::leaf) return evaluate(static_cast<Expr>(gate.first));
  if (gate.kind != Wiring::Kind::plain)
    return wiring_.tables[gate.first + (gate.automaton < 0 ? 0 : state_[gate.automaton])];
  if (gate.op == Op::select) return input(gate, input(gate, 0) != 0 ? 1 : 2);
  double value = gate.inputs == 1 ? apply(gate.op, input(gate, 0), 0) : input(gate, 0);
  for (std::uint32_t i = 1; i < gate.inputs; ++i) value = apply(gate.op, value, input(gate, i));
  return value;
}

}  // namespace peps
