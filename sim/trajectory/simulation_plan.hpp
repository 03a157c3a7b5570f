// A network made ready for trajectories: what all threads share.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/moves/slots.hpp"
#include "sim/moves/start.hpp"
#include "sim/trajectory/events_by_state.hpp"
#include "sim/trajectory/update_plan.hpp"

namespace peps {

struct SimulationPlan {
  struct Change {
    int automaton;
    std::optional<int> shift;  ///< If the target is no more than that.
    Expr target;
  };
  struct Way {
    const Arc* arc;
    std::vector<Change> changes;
  };
  /// A participant that may change something.
  struct Party {
    int automaton;
    std::vector<Way> single;  ///< The arcs from one state, in its order.
    std::vector<Way> wide;
  };

  /// The evaluator's outputs are the `watched` expressions, and then in continuous time each event's rate, which
  /// for one on an event list is put there.
  SimulationPlan(Network written, std::vector<Expr> outputs, const Resources& resources);
  SimulationPlan(const SimulationPlan&) = delete;
  SimulationPlan& operator=(const SimulationPlan&) = delete;
  ~SimulationPlan() = default;

  Network network;
  Start start;
  std::size_t watched;
  SlotPlan slots;
  std::vector<std::vector<Party>> parties;              ///< By event.
  std::vector<std::optional<UpdatePlan>> update_plans;  ///< By event.
  std::vector<Shape> shapes;                            ///< The first is the exponential.
  std::vector<std::uint32_t> shape_of;                  ///< By event: that of its delay, or 0 if it has none.
  EventLists event_lists;
  DependencyGraph dependency_graph;
};

}  // namespace peps
