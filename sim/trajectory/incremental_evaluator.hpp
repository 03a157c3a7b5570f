// Expressions kept up to date as the state changes. A change is passed on only as far as it changes anything, and a
// count or a conjunction takes in the difference without reading its other operands; so its cost is that of what it
// touches.
#pragma once

#include <cstdint>
#include <utility>

#include "peps/model/evaluator.hpp"
#include "sim/trajectory/update_plan.hpp"

namespace peps {

/// `tell(output)` is called once for each output that a change alters, as soon as its value is final.
class IncrementalEvaluator {
 public:
  explicit IncrementalEvaluator(const DependencyGraph& dependency_graph);

  void reset(const State& state);

  /// Changes one automaton, and says whether it has moved. The outputs that read others too are stale until `settle`.
  template <class Tell>
  bool set(int automaton, int position, const Tell& tell) {
    const int old = std::exchange(state_[automaton], position);
    if (old == position) return false;
    const double* tables = dependency_graph_.tables.data();
    for (const auto [sum, first] : dependency_graph_.feeds[automaton]) {
      cells_[sum].total += tables[first + position] - tables[first + old];
      make_due(sum);
    }
    for (const std::uint32_t index : dependency_graph_.leaves[automaton]) {
      const DependencyGraph::Gate& gate = cells_[index].gate;
      update(index, gate.kind == DependencyGraph::Kind::table ? tables[gate.first + position] : compute_rare(gate),
             tell);
    }
    return true;
  }

  template <class Tell>
  void settle(const Tell& tell) {
    for (std::size_t depth = 1; depth <= deepest_due_; ++depth) {
      Due& due = due_[depth];
      for (const std::uint32_t index : std::span(due.gates.data(), std::exchange(due.count, 0))) {
        cells_[index].is_due = false;
        update(index, compute(cells_[index]), tell);
      }
    }
    deepest_due_ = 0;
  }

  /// The same as setting each automaton and settling. The shifts must keep within their automata.
  void run(const UpdatePlan& update_plan) {
    for (const auto [automaton, by] : update_plan.shifts) state_[automaton] += by;
    for (const auto [gate, first, automaton] : update_plan.lookups)
      cells_[gate].value = dependency_graph_.tables[first + state_[automaton]];
    for (const auto [sum, amount] : update_plan.additions) cells_[sum].value = cells_[sum].total += amount;
    for (const std::uint32_t index : update_plan.gates) {
      Cell& cell = cells_[index];
      if (cell.gate.kind == DependencyGraph::Kind::truths) recount(cell);
      cell.value = compute(cell);
    }
  }

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] double operator[](std::size_t output) const {
    const auto [gate, scale] = outputs_[output];
    return scale * cells_[gate].value + 0.0;
  }

  /// Gives a value to an output that was wired as zero.
  void put(std::size_t output, double value) { outputs_[output].scale = value; }

  /// Any expression, from scratch.
  double evaluate(Expr e);

 private:
  struct Cell {
    DependencyGraph::Gate gate;
    std::span<const std::uint32_t> users;
    std::span<const std::uint32_t> ends;
    double value = 0;
    double total = 0;  // Of a sum's inputs, or the number of a conjunction's that hold.
    bool is_due = false;
  };
  struct Due {
    std::vector<std::uint32_t> gates;  // With room for one more than there are.
    std::size_t count = 0;
  };

  void make_due(std::uint32_t index) {
    Cell& cell = cells_[index];
    Due& due = due_[cell.gate.depth];
    due.gates[due.count] = index;
    due.count += std::exchange(cell.is_due, true) ? 0 : 1;
    deepest_due_ = std::max<std::size_t>(deepest_due_, cell.gate.depth);
  }

  [[nodiscard]] double input(const DependencyGraph::Gate& gate, std::uint32_t i) const {
    return cells_[dependency_graph_.inputs[gate.first + i]].value;
  }

  double compute(const Cell& cell) {
    const DependencyGraph::Gate& gate = cell.gate;
    if (gate.kind == DependencyGraph::Kind::sum) return cell.total;
    if (gate.op == Op::multiply) {
      double product = input(gate, 0);
      for (std::uint32_t i = 1; i < gate.inputs; ++i) product *= input(gate, i);
      return product + 0.0;
    }
    if (gate.kind == DependencyGraph::Kind::truths)
      return static_cast<double>(gate.op == Op::all ? cell.total == gate.inputs : cell.total > 0);
    return compute_rare(gate);
  }
  double compute_rare(const DependencyGraph::Gate& gate);
  void recount(Cell& cell);

  template <class Tell>
  void update(std::uint32_t gate, double value, const Tell& tell) {
    Cell& cell = cells_[gate];
    const double old = std::exchange(cell.value, value);
    if (old == value) return;
    for (const std::uint32_t output : cell.ends) tell(output);
    for (const std::uint32_t index : cell.users) {
      Cell& user = cells_[index];
      if (user.gate.kind == DependencyGraph::Kind::sum) user.total += value - old;
      if (user.gate.kind == DependencyGraph::Kind::truths) {
        if ((value != 0) == (old != 0)) continue;
        user.total += value != 0 ? 1 : -1;
      }
      make_due(index);
    }
  }

  const DependencyGraph& dependency_graph_;
  Evaluator<double> evaluate_;
  std::vector<DependencyGraph::Output> outputs_;
  State state_;
  std::vector<Cell> cells_;
  std::vector<Due> due_;  // By depth.
  std::size_t deepest_due_ = 0;
};

}  // namespace peps
