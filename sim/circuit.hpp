// Expressions kept up to date as the state changes. A change is passed on only as far as it changes anything, and a
// count or a conjunction takes in the difference without reading its other operands; so its cost is that of what it
// touches.
#pragma once

#include <span>
#include <vector>

#include "../peps/evaluator.hpp"
#include "../peps/network.hpp"

namespace peps {

/// The gates that some expressions, its outputs, are made of. All threads share it, and the network must outlive it.
class Wiring {
 public:
  Wiring(const Network& network, std::span<const Expr> outputs);

 private:
  friend class Circuit;

  enum class Kind : std::uint8_t {
    constant,
    table,   // Of one automaton.
    leaf,    // The same, where a table would be too large.
    sum,     // Of whole numbers.
    truths,  // A conjunction or a disjunction.
    plain,
  };

  struct Gate {
    Kind kind;
    Op op;
    std::uint16_t depth = 0;
    Expr e;
    std::uint32_t first = 0;  // Of its inputs, or in its table.
    std::uint32_t inputs = 0;
  };

  // A list of numbers for each key.
  struct Lists {
    std::vector<std::uint32_t> first;
    std::vector<std::uint32_t> items;

    Lists() = default;
    Lists(std::size_t keys, const std::vector<std::pair<std::uint32_t, std::uint32_t>>& pairs);
    std::span<const std::uint32_t> operator[](std::size_t key) const {
      return {items.data() + first[key], items.data() + first[key + 1]};
    }
  };

  std::uint32_t add(Expr e, std::vector<std::uint32_t>& known, Evaluator<double>& evaluate);

  const Network& network_;
  std::vector<Gate> gates_;  // Inputs first.
  std::vector<std::uint32_t> inputs_;
  std::vector<double> tables_;
  std::vector<std::uint32_t> gate_of_output_;
  Lists leaves_;   // By automaton.
  Lists users_;    // By gate.
  Lists outputs_;  // By gate.
  std::size_t depths_ = 1;
};

class Circuit {
 public:
  explicit Circuit(const Wiring& wiring);

  void reset(const State& state);

  /// Changes one automaton. The outputs are stale until `settle`.
  void set(int automaton, int position);

  /// Returns the outputs that have changed.
  std::span<const std::uint32_t> settle();

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] double operator[](std::size_t output) const { return cells_[wiring_.gate_of_output_[output]].value; }

  /// Any expression, from scratch.
  double evaluate(Expr e) {
    return evaluate_(e, [&](int automaton) { return static_cast<double>(state_[automaton]); });
  }

 private:
  struct Cell {
    double value = 0;
    double total = 0;  // Of a sum's inputs, or the number of a conjunction's that hold.
    bool is_due = false;
  };

  double compute(std::uint32_t index);
  void update(std::uint32_t gate, double value);

  const Wiring& wiring_;
  Evaluator<double> evaluate_;
  State state_;
  std::vector<Cell> cells_;
  std::vector<std::vector<std::uint32_t>> due_;  // By depth.
  std::size_t deepest_due_ = 0;
  std::vector<std::uint32_t> changed_;
  bool is_settled_ = false;
};

}  // namespace peps
