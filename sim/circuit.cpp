#include "circuit.hpp"

#include <numeric>

namespace peps {
namespace {

constexpr std::uint32_t unknown = UINT32_MAX;

}  // namespace

Wiring::Lists::Lists(std::size_t keys, const std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs)
    : first(keys + 1), items(pairs.size()) {
  for (const auto& [key, item] : pairs) ++first[key];
  std::partial_sum(first.begin(), first.end(), first.begin());
  for (const auto& [key, item] : pairs) items[--first[key]] = item;
}

Wiring::Wiring(const Network& network, std::span<const Expr> outputs) : network_(network) {
  std::vector<std::uint32_t> known(network.expressions.size(), unknown);
  Evaluator<double> evaluate(network.expressions);
  std::vector<std::pair<std::uint32_t, std::uint32_t>> leaves;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> users;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ends;
  for (const Expr e : outputs) ends.emplace_back(gate_of_output_.emplace_back(add(e, known, evaluate)), ends.size());
  for (std::uint32_t index = 0; const Gate& gate : gates_) {
    if (gate.kind == Kind::table || gate.kind == Kind::leaf)
      leaves.emplace_back(network.expressions[gate.e].first_variable, index);
    for (std::uint32_t i = 0; i < gate.inputs; ++i) users.emplace_back(inputs_[gate.first + i], index);
    depths_ = std::max<std::size_t>(depths_, gate.depth + 1);
    ++index;
  }
  leaves_ = {network.automata.size(), leaves};
  users_ = {gates_.size(), users};
  outputs_ = {gates_.size(), ends};
}

std::uint32_t Wiring::add(Expr e, std::vector<std::uint32_t>& known, Evaluator<double>& evaluate) {
  constexpr std::size_t most_in_a_table = 1U << 15U;
  constexpr std::size_t most_in_tables = 1U << 22U;
  if (known[static_cast<std::size_t>(e)] != unknown) return known[static_cast<std::size_t>(e)];
  const Expressions& pool = network_.expressions;
  const Expressions::Node& node = pool[e];
  Gate gate{.kind = Kind::constant, .op = node.op, .e = e};
  if (node.first_variable == node.last_variable) {
    const int size = network_.automata[node.first_variable].size;
    gate.kind =
        std::cmp_less_equal(size, most_in_a_table) && tables_.size() < most_in_tables ? Kind::table : Kind::leaf;
    gate.first = static_cast<std::uint32_t>(tables_.size());
    for (int state = 0; state < size && gate.kind == Kind::table; ++state)
      tables_.push_back(evaluate(e, [&](int) { return 1.0 * state; }));
  } else if (pool.reads_state(e)) {
    std::vector<std::uint32_t> inputs;
    for (const Expr operand : pool.operands(e)) {
      const std::uint32_t input = inputs.emplace_back(add(operand, known, evaluate));
      gate.depth = std::max<std::uint16_t>(gate.depth, gates_[input].depth + 1);
    }
    gate.kind = node.op == Op::add && node.whole           ? Kind::sum
                : node.op == Op::all || node.op == Op::any ? Kind::truths
                                                           : Kind::plain;
    gate.first = static_cast<std::uint32_t>(inputs_.size());
    gate.inputs = static_cast<std::uint32_t>(inputs.size());
    inputs_.insert(inputs_.end(), inputs.begin(), inputs.end());
  }
  gates_.push_back(gate);
  return known[static_cast<std::size_t>(e)] = static_cast<std::uint32_t>(gates_.size() - 1);
}

Circuit::Circuit(const Wiring& wiring)
    : wiring_(wiring), evaluate_(wiring.network_.expressions), cells_(wiring.gates_.size()), due_(wiring.depths_) {}

void Circuit::reset(const State& state) {
  if (!state_.empty()) {
    for (std::size_t i = 0; i < state.size(); ++i) set(static_cast<int>(i), state[i]);
    settle();
    return;
  }
  state_ = state;
  for (std::uint32_t index = 0; const Wiring::Gate& gate : wiring_.gates_) {
    for (std::uint32_t i = 0; i < gate.inputs; ++i) {
      const double input = cells_[wiring_.inputs_[gate.first + i]].value;
      cells_[index].total += gate.kind == Wiring::Kind::sum ? input : static_cast<double>(input != 0);
    }
    cells_[index].value = compute(index);
    ++index;
  }
}

inline double Circuit::compute(std::uint32_t index) {
  using enum Wiring::Kind;
  const Wiring::Gate& gate = wiring_.gates_[index];
  if (gate.kind == sum) return cells_[index].total;
  if (gate.kind == truths)
    return static_cast<double>(gate.op == Op::all ? cells_[index].total == gate.inputs : cells_[index].total > 0);
  if (gate.kind != plain) return evaluate(gate.e);
  const auto input = [&](std::uint32_t i) { return cells_[wiring_.inputs_[gate.first + i]].value; };
  if (gate.op == Op::select) return input(input(0) != 0 ? 1 : 2);
  double value = gate.inputs == 1 ? apply(gate.op, input(0), 0) : input(0);
  for (std::uint32_t i = 1; i < gate.inputs; ++i) value = apply(gate.op, value, input(i));
  return value;
}

inline void Circuit::update(std::uint32_t gate, double value) {
  const double old = std::exchange(cells_[gate].value, value);
  if (old == value) return;
  for (const std::uint32_t output : wiring_.outputs_[gate]) changed_.push_back(output);
  const double in_truths = static_cast<double>(value != 0) - static_cast<double>(old != 0);
  for (const std::uint32_t index : wiring_.users_[gate]) {
    const Wiring::Gate& user = wiring_.gates_[index];
    if (user.kind == Wiring::Kind::truths && in_truths == 0) continue;
    cells_[index].total += user.kind == Wiring::Kind::sum ? value - old : in_truths;
    if (std::exchange(cells_[index].is_due, true)) continue;
    due_[user.depth].push_back(index);
    deepest_due_ = std::max<std::size_t>(deepest_due_, user.depth);
  }
}

void Circuit::set(int automaton, int position) {
  if (std::exchange(is_settled_, false)) changed_.clear();
  if (std::exchange(state_[automaton], position) == position) return;
  for (const std::uint32_t index : wiring_.leaves_[automaton]) {
    const Wiring::Gate& gate = wiring_.gates_[index];
    update(index, gate.kind == Wiring::Kind::table ? wiring_.tables_[gate.first + position] : evaluate(gate.e));
  }
}

std::span<const std::uint32_t> Circuit::settle() {
  if (std::exchange(is_settled_, true)) changed_.clear();
  for (std::size_t depth = 1; depth <= deepest_due_; ++depth) {
    for (const std::uint32_t index : due_[depth]) {
      cells_[index].is_due = false;
      update(index, compute(index));
    }
    due_[depth].clear();
  }
  deepest_due_ = 0;
  return changed_;
}

}  // namespace peps
