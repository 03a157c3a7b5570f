#include "reference.hpp"

#include <algorithm>
#include <numeric>

#include <utility>

namespace peps::test {
namespace {

std::vector<Move> event_moves(const Network& network, int index, const State& state) {
  const Event& event = network.events[index];
  const auto value = [&](Expr e) { return evaluate(network.expressions, e, state); };
  std::vector<Move> moves{{state, value(event.rate), {index}}};
  for (const Participant& participant : event.participants) {
    for (const Move& move : std::exchange(moves, {})) {
      for (const Arc& arc : participant.arcs) {
        if (!arc.from.contains(state[participant.automaton]) || value(arc.guard) == 0) continue;
        Move next = move;
        next.rate *= value(arc.weight);
        for (const auto& [automaton, target] : arc.assignments)
          next.target[automaton] = static_cast<int>(value(target));
        if (next.rate != 0) moves.push_back(next);
      }
    }
  }
  return event.participants.empty() ? std::vector<Move>() : moves;
}

// The outcomes of one event from `now`, in a slot that began in `before`.
std::vector<Move> slot_branches(const Network& network, int index, const State& before, const Move& now) {
  const Event& event = network.events[index];
  const auto value = [&](Expr e) { return evaluate(network.expressions, e, before); };
  std::vector<Move> fired{now};
  fired[0].rate *= value(event.rate);
  fired[0].events.insert(index);
  for (const auto& [automaton, arcs] : event.participants) {
    bool possible = false;
    bool ever_moves = false;
    bool moves_now = false;
    for (const Arc& arc : arcs) {
      const bool moves = value(arc.assignments[0].target) != arc.from.first;
      possible = possible || arc.from.contains(before[automaton]);
      ever_moves = ever_moves || moves;
      moves_now = moves_now || (moves && arc.from.contains(now.target[automaton]));
    }
    if (!possible || (ever_moves && !moves_now)) return {now};
    for (const Move& move : std::exchange(fired, {})) {
      for (const Arc& arc : arcs) {
        if (!arc.from.contains(now.target[automaton])) continue;
        fired.push_back(move);
        fired.back().rate *= value(arc.weight);
        fired.back().target[automaton] = static_cast<int>(value(arc.assignments[0].target));
      }
    }
  }
  Move rest = now;
  for (const Move& move : fired) rest.rate -= move.rate;
  fired.push_back(rest);
  std::erase_if(fired, [](const Move& move) { return move.rate == 0; });
  return fired;
}

}  // namespace

double evaluate(const Expressions& pool, Expr e, const State& state) {
  const Op op = pool[e].op;
  if (op == Op::constant) return pool.value(e);
  if (op == Op::variable) return state[pool[e].index];
  std::vector<double> values;
  for (const Expr operand : pool.operands(e)) values.push_back(evaluate(pool, operand, state));
  if (op == Op::select) return values[values[0] != 0 ? 1 : 2];
  if (is_unary(op)) return apply(op, values[0], 0);
  return std::accumulate(values.begin() + 1, values.end(), values[0],
                         [op](double a, double b) { return apply(op, a, b); });
}

std::vector<Move> moves_from(const Network& network, const State& state) {
  std::vector<int> order(network.events.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int event) { return network.events[event].priority.value_or(INT_MAX); });
  std::vector<Move> moves;
  if (network.discrete) moves.push_back({state, 1, {}});
  for (const int event : order) {
    if (!network.discrete) {
      std::ranges::copy(event_moves(network, event, state), std::back_inserter(moves));
    } else if (!network.events[event].participants.empty()) {
      for (const Move& move : std::exchange(moves, {})) {
        std::ranges::copy(slot_branches(network, event, state, move), std::back_inserter(moves));
      }
    }
  }
  return moves;
}

std::vector<State> all_states(const Network& network) {
  std::vector<State> states(1);
  for (const Automaton& automaton : network.automata) {
    for (const State& prefix : std::exchange(states, {})) {
      for (int state = 0; state < automaton.size; ++state) states.emplace_back(prefix).push_back(state);
    }
  }
  return states;
}

ReferenceChain::ReferenceChain(const Network& network) {
  std::vector<State> first{State(network.automata.size())};
  if (network.start) {
    first = all_states(network);
    std::erase_if(first,
                  [&](const State& state) { return evaluate(network.expressions, network.start->holds, state) == 0; });
  }
  std::set<State> seen(first.begin(), first.end());
  for (std::vector<State> open = first; !open.empty();) {
    const State state = open.back();
    open.pop_back();
    for (const Move& move : moves_from(network, state)) {
      if (seen.insert(move.target).second) open.push_back(move.target);
    }
  }
  states.assign(seen.begin(), seen.end());
  const auto index = [&](const State& state) -> std::size_t {
    return std::ranges::lower_bound(states, state) - states.begin();
  };
  for (const State& state : first) start.push_back(index(state));
  for (const State& state : states) {
    auto& row = rates.emplace_back();
    for (const Move& move : moves_from(network, state)) {
      if (move.target != state) row[index(move.target)] += move.rate;
    }
  }
}

std::set<std::size_t> ReferenceChain::descendants(std::size_t state) const {
  std::set<std::size_t> seen{state};
  for (std::vector<std::size_t> open{state}; !open.empty();) {
    const std::size_t next = open.back();
    open.pop_back();
    for (const auto& [target, rate] : rates[next]) {
      if (seen.insert(target).second) open.push_back(target);
    }
  }
  return seen;
}

}  // namespace peps::test
