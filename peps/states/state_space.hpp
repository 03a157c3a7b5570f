// The reachable states of a network, and their structure.
#pragma once

#include <string>
#include <vector>

#include "peps/model/skeleton.hpp"
#include "peps/states/explorer.hpp"

namespace peps {

/// The sets that a chain never leaves and within which every state leads to every other.
struct ClosedClasses {
  StateSet deadlocks = StateSet::empty;  ///< Each is a class of one state.
  std::vector<StateSet> cycles;          ///< The classes of several states.
  double count = 0;
};

/// A walk through the states: `events[i]` leads from `states[i]` to the next; it is -1 for a slot.
struct Path {
  std::vector<State> states;
  std::vector<int> events;
};

/// The states last found, for a later network that may have the same.
struct KnownStates {
  std::shared_ptr<DecisionDiagram> diagram;  ///< A later network with automata of the same sizes goes on using it.
  Skeleton skeleton;
  StateSet start = StateSet::empty;
  StateSet reachable = StateSet::empty;
  std::optional<ClosedClasses> classes;
};

/// The network and the resources must outlive it.
class StateSpace {
 public:
  /// Finds the reachable states. Throws `InputError` if one has a move with a bad rate or target. With
  /// `bytes_per_state`, a search soon gives up with `LimitError` once the states found would not fit the memory.
  StateSpace(const Network& network, const Resources& resources, double bytes_per_state = 0,
             const KnownStates* known = nullptr);

  [[nodiscard]] KnownStates known() const {
    return {shared_diagram_, skeleton_of(network_), start_, reachable_, classes_};
  }

  /// Throws `LimitError` if these states do not fit the memory.
  void require_room(StateSet states, double bytes_per_state) const;

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const DecisionDiagram& diagram() const { return diagram_; }
  [[nodiscard]] StateSet start() const { return start_; }
  [[nodiscard]] StateSet reachable() const { return reachable_; }
  [[nodiscard]] double size() const { return diagram_.count(reachable_); }
  DecisionDiagram& diagram() { return diagram_; }
  /// For what outlives the state space.
  [[nodiscard]] std::shared_ptr<const DecisionDiagram> shared_diagram() const { return shared_diagram_; }
  Explorer& explorer() { return explorer_; }

  /// How many states of the unlumped network a set stands for. Exact up to 2^53.
  [[nodiscard]] double unlumped_count(StateSet set) const;

  /// The first member of a set, for a message.
  [[nodiscard]] std::string witness(StateSet set) const { return network_.describe(diagram_.unrank(set, 0)); }

  /// The network's warnings, and one more if its claim about the reachable set is false.
  std::vector<std::string> warnings();

  const ClosedClasses& closed_classes();

  /// A shortest path from the start to `goal`, which must hold a reachable state.
  Path shortest_path(StateSet goal);

 private:
  ClosedClasses find_closed_classes();
  [[noreturn]] void report_fault(const State& state);

  const Network& network_;
  const Resources& resources_;
  std::shared_ptr<DecisionDiagram> shared_diagram_;
  DecisionDiagram& diagram_ = *shared_diagram_;
  Explorer explorer_;
  StateSet start_ = StateSet::empty;
  StateSet reachable_ = StateSet::empty;
  std::optional<ClosedClasses> classes_;
};

}  // namespace peps
