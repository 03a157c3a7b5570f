// Expressions as a graph of gates. What reads one automaton is a table, and what only scales an output is no gate at
// all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "peps/model/network.hpp"

namespace peps {

/// A list for each key.
template <class Item>
class Lists {
 public:
  Lists() = default;
  Lists(std::size_t keys, const std::vector<std::pair<std::uint32_t, Item>>& pairs)
      : first_(keys + 1), items_(pairs.size()) {
    for (const auto& [key, item] : pairs) ++first_[key];
    for (std::size_t key = 0; key < keys; ++key) first_[key + 1] += first_[key];
    for (const auto& [key, item] : pairs) items_[--first_[key]] = item;
  }

  std::span<const Item> operator[](std::size_t key) const {
    return {items_.data() + first_[key], items_.data() + first_[key + 1]};
  }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<Item> items_;
};

/// All threads share it, and the network must outlive it. Outputs may differ from their expressions in the last bits,
/// as products are regrouped; whatever is compared or rounded is exact.
struct DependencyGraph {
  enum class Kind : std::uint8_t {
    constant,
    table,   ///< Of one automaton.
    leaf,    ///< The same, where a table would be too large.
    sum,     ///< Of whole numbers.
    truths,  ///< A conjunction or a disjunction.
    plain,
  };

  struct Gate {
    Kind kind;
    Op op = Op::constant;
    std::uint16_t depth = 0;
    std::uint32_t first = 0;  ///< Of its inputs, or of its values in `tables`. A leaf's expression.
    std::uint32_t inputs = 0;
    int automaton = -1;
  };
  struct Output {
    std::uint32_t gate;
    double scale;
  };
  /// A table that a sum takes in directly.
  struct Feed {
    std::uint32_t sum;
    std::uint32_t first;
  };

  DependencyGraph(const Network& wired, std::span<const Expr> expressions);

  const Network& network;
  std::vector<Gate> gates;  ///< Inputs first.
  std::vector<std::uint32_t> inputs;
  std::vector<double> tables;
  std::vector<Output> outputs;
  // These leave out the gates that no output needs.
  Lists<std::uint32_t> leaves;      ///< By automaton.
  Lists<Feed> feeds;                ///< By automaton.
  Lists<std::uint32_t> users;       ///< By gate.
  Lists<std::uint32_t> ends;        ///< By gate: its outputs.
  std::vector<std::size_t> widths;  ///< The gates at each depth.
};

}  // namespace peps
