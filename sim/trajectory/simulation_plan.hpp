// A network made ready for trajectories: what all threads share.
#pragma once

#include <optional>

#include "sim/moves/slots.hpp"
#include "sim/moves/start.hpp"
#include "sim/trajectory/events_by_state.hpp"
#include "sim/trajectory/update_plan.hpp"

namespace peps {

struct WalkPlan {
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

  /// The circuit's outputs are the `watched` expressions, and then in continuous time each event's rate, which
  /// for one on a roster is put there.
  WalkPlan(Network written, std::vector<Expr> outputs, const Resources& resources);
  WalkPlan(const WalkPlan&) = delete;
  WalkPlan& operator=(const WalkPlan&) = delete;
  ~WalkPlan() = default;

  Network network;
  Start start;
  std::size_t watched;
  SlotPlan slots;
  std::vector<std::vector<Party>> parties;       ///< By event.
  std::vector<std::optional<Routine>> routines;  ///< By event.
  std::vector<Shape> shapes;                     ///< The first is the exponential.
  std::vector<std::uint32_t> shape_of;           ///< By event: that of its delay, or 0 if it has none.
  Rosters rosters;
  Wiring wiring;
};

}  // namespace peps
