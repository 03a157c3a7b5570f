// Where a large automaton has many events, each in a few of its states, only those of its current state are looked at.
#pragma once

#include "peps/base/resources.hpp"
#include "peps/model/network.hpp"
#include "peps/model/range_index.hpp"

namespace peps {

struct EventsByState {
  int automaton;
  RangeIndex events = {};
  bool reads_others = false;  ///< Whether any of their rates reads another automaton.
};

/// The events that are on no event list are wired into an evaluator.
struct EventLists {
  /// Builds the rates in the network's pool.
  EventLists(Network& network, const Resources& resources);

  std::vector<EventsByState> all;
  std::vector<Expr> rates;  ///< By event; empty in discrete time.
  std::vector<int> wired;
};

}  // namespace peps
