// The reachable states of a network, and their structure.
#pragma once

#include <string>
#include <vector>

#include "peps/model/skeleton.hpp"
#include "peps/states/explorer.hpp"

namespace peps {

/// The sets that a chain never leaves and within which every state leads to every other.
struct ClosedClasses {
  Set deadlocks = Set::empty;  ///< Each is a class of one state.
  std::vector<Set> cycles;     ///< The classes of several states.
  double count = 0;
};

/// A walk through the states: `events[i]` leads from `states[i]` to the next; it is -1 for a slot.
struct Path {
  std::vector<State> states;
  std::vector<int> events;
};

/// The states last found, for a later network that may have the same.
struct KnownStates {
  std::shared_ptr<Diagram> diagram;  ///< A later network with automata of the same sizes goes on using it.
  Skeleton skeleton;
  Set start = Set::empty;
  Set reachable = Set::empty;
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
  void require_room(Set states, double bytes_per_state) const;

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Diagram& diagram() const { return diagram_; }
  [[nodiscard]] Set start() const { return start_; }
  [[nodiscard]] Set reachable() const { return reachable_; }
  [[nodiscard]] double size() const { return diagram_.count(reachable_); }
  Diagram& diagram() { return diagram_; }
  /// For what outlives the state space.
  [[nodiscard]] std::shared_ptr<const Diagram> shared_diagram() const { return shared_diagram_; }
  Explorer& explorer() { return explorer_; }

  /// How many states of the unlumped network a set stands for. Exact up to 2^53.
  [[nodiscard]] double unlumped_count(Set set) const;

  /// The first member of a set, for a message.
  [[nodiscard]] std::string witness(Set set) const { return network_.describe(diagram_.unrank(set, 0)); }

  /// The network's warnings, and one more if its claim about the reachable set is false.
  std::vector<std::string> warnings();

  const ClosedClasses& closed_classes();

  /// A shortest path from the start to `goal`, which must hold a reachable state.
  Path shortest_path(Set goal);

 private:
  ClosedClasses find_closed_classes();
  [[noreturn]] void report_fault(const State& state);

  const Network& network_;
  const Resources& resources_;
  std::shared_ptr<Diagram> shared_diagram_;
  Diagram& diagram_ = *shared_diagram_;
  Explorer explorer_;
  Set start_ = Set::empty;
  Set reachable_ = Set::empty;
  std::optional<ClosedClasses> classes_;
};

}  // namespace peps
