// What a move by fixed steps does to an evaluator, worked out beforehand, so that nothing is decided while it is made.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "sim/trajectory/dependency_graph.hpp"

namespace peps {

struct UpdatePlan {
  struct Shift {
    int automaton;
    int by;
  };
  struct Lookup {
    std::uint32_t gate;
    std::uint32_t first;
    int automaton;
  };
  struct Addition {
    std::uint32_t sum;
    double amount;
  };

  std::vector<Shift> shifts;
  std::vector<Lookup> lookups = {};
  std::vector<Addition> additions = {};
  std::vector<std::uint32_t> gates = {};  ///< The others that it may change, inputs first.
  std::vector<std::uint32_t> outputs = {};
};

class RoutineWriter {
 public:
  explicit RoutineWriter(const DependencyGraph& dependency_graph) : dependency_graph_(dependency_graph) {}

  /// None if the move reaches many gates, as it is then quicker to follow only those that do change.
  std::optional<UpdatePlan> write(std::vector<UpdatePlan::Shift> shifts);

 private:
  std::optional<double> slope(int automaton, std::uint32_t first);

  const DependencyGraph& dependency_graph_;
  std::unordered_map<std::uint32_t, std::optional<double>> slopes_;  // By table.
};

}  // namespace peps
