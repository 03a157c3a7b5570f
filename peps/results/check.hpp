// What a network is like, and what looks wrong with it, found without enumerating its states.
#pragma once

#include <string>
#include <vector>

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"

namespace peps {

struct Findings {
  /// Some states of one automaton, by name. A run of them is written `n[3]..n[9]`.
  struct LocalStates {
    std::string automaton;
    std::vector<std::string> states;
  };
  /// The states that are entered, and in which an automaton has no arc for a synchronised event.
  struct Blockers {
    std::string event;
    std::vector<LocalStates> automata;
  };
  struct Move {
    std::string event;
    std::string changes;  ///< As `A=busy, Q=n[2]`.
  };
  /// A shortest path from the start to a deadlock.
  struct Deadlock {
    std::string start;
    std::vector<Move> moves;
    std::string state;
  };

  std::size_t automata = 0;
  std::size_t events = 0;
  double product_states = 0;
  double states = 0;
  double solved_states = 0;  ///< After lumping.
  std::vector<ReplicaGroup> groups;
  std::vector<std::string> obstacles;  ///< Diagnostics: what keeps apart replicas that were declared together.
  double closed_classes = 0;
  double transient_states = 0;
  double deadlocks = 0;  ///< States that no event leaves.
  std::optional<Deadlock> nearest_deadlock;
  std::vector<std::string> dead_events;
  std::vector<std::string> truth_value_rates;  ///< Events.
  std::vector<LocalStates> never_entered;
  std::vector<Blockers> blockers;
  std::vector<std::string> warnings;
};

struct CheckOptions {
  bool lumping = true;
  Resources resources = {};
};

Findings check(const Network& original, const CheckOptions& options = {});

}  // namespace peps
