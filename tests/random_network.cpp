#include "random_network.hpp"

#include <cmath>
#include <numeric>

namespace peps::test {

RandomNetwork::RandomNetwork(unsigned seed, Size shape) : random_(seed), shape_(shape) {
  network.discrete = shape.discrete;
  const int count = between(std::min(2, shape.most_automata), shape.most_automata);
  for (int i = 0; i < count; ++i) network.automata.push_back({"A" + std::to_string(i), between(2, shape.most_states)});
  const bool all_turn = between(0, 1) == 0;
  for (int i = 0; i < count; ++i) {
    if (all_turn || between(0, 3) == 0) add_ring(i);
  }
  for (int events = between(count, 2 * count + 2); events > 0; --events) {
    Event event{"e" + std::to_string(events), rate()};
    std::vector<int> free(count);
    std::iota(free.begin(), free.end(), 0);
    for (int parties = between(1, 3); parties > 0 && !free.empty(); --parties) {
      const int automaton = free[between(0, static_cast<int>(free.size()) - 1)];
      std::erase(free, automaton);
      event.participants.push_back(shape.discrete ? slotted_participant(automaton) : participant(automaton, free));
    }
    if (shape.discrete) event.priority = between(1, 1000);
    network.events.push_back(event);
  }
  if (between(0, 2) == 0) {
    Expressions& pool = network.expressions;
    network.start = {pool.make(Op::any, {condition(), pool.negation(network.variable(0))})};
  }
}

Expr RandomNetwork::condition() {
  Expressions& pool = network.expressions;
  switch (between(0, 3)) {
    case 0: return pool.make(Op::equal, {variable(), constant(between(0, 2))});
    case 1: return pool.make(Op::less_equal, {variable(), variable()});
    case 2:
      return pool.make(Op::less, {pool.make(Op::add, {variable(), variable(), variable()}), constant(between(1, 6))});
    default: return pool.make(Op::unequal, {variable(), constant(between(0, 2))});
  }
}

// In discrete time they are multiples of 1/64, so that the chance of not firing is computed exactly.
Expr RandomNetwork::fraction() {
  Expressions& pool = network.expressions;
  const auto share = [&] { return constant(shape_.discrete ? between(1, 64) / 64.0 : uniform()); };
  switch (between(0, shape_.discrete ? 3 : 4)) {
    case 0: return pool.make(Op::select, {condition(), share(), share()});
    case 1: return pool.make(Op::multiply, {condition(), share()});
    case 4: return pool.make(Op::divide, {share(), pool.make(Op::add, {Expr::one, variable(), variable()})});
    default: return share();
  }
}

Expr RandomNetwork::rate() {
  if (shape_.discrete) return between(0, 4) == 0 ? Expr::one : fraction();
  const Expr scale = constant(std::pow(10, shape_.spread * (uniform() - 0.5)));
  return between(0, 1) == 0 ? scale : network.expressions.make(Op::multiply, {scale, fraction()});
}

void RandomNetwork::add_ring(int automaton) {
  const int size = network.automata[automaton].size;
  const int stride = shape_.discrete ? 1 : between(1, size);
  for (int first = 0; first < size; first += stride) {
    const Range from{first, std::min(size, first + stride) - 1};
    Expressions& pool = network.expressions;
    const Expr source = shape_.discrete ? constant(first) : network.variable(automaton);
    const Expr next = pool.make(Op::modulo, {pool.plus(source, 1), constant(size)});
    Event event{"turn", constant(shape_.discrete ? 0.25 : std::pow(10, shape_.spread * (uniform() - 0.5)))};
    event.participants.push_back({automaton, {{from, {{automaton, next}}}}});
    network.events.push_back(event);
  }
}

// It may also assign one of the `free` automata.
Participant RandomNetwork::participant(int automaton, std::vector<int>& free) {
  Expressions& pool = network.expressions;
  const auto target = [&](int of) {
    const Expr last = constant(network.automata[of].size - 1);
    const Expr own = network.variable(of);
    switch (between(0, 4)) {
      case 0: return pool.make(Op::min, {pool.plus(own, 1), last});
      case 1: return pool.make(Op::max, {pool.plus(own, -1), Expr::zero});
      case 2: return pool.make(Op::min, {pool.make(Op::add, {own, variable()}), last});
      default: return constant(between(0, network.automata[of].size - 1));
    }
  };
  std::optional<int> other;
  if (!free.empty() && between(0, 5) == 0) {
    other = free.front();
    free.erase(free.begin());
  }
  Participant party{automaton};
  for (int arcs = between(1, 3); arcs > 0; --arcs) {
    const int last = network.automata[automaton].size - 1;
    const int first = between(0, 1) == 0 ? 0 : between(0, last);
    Arc arc{{first, between(first, last)}, {{automaton, target(automaton)}}};
    if (other) arc.assignments.push_back({*other, target(*other)});
    if (between(0, 1) == 0) arc.weight = fraction();
    if (between(0, 4) == 0) arc.guard = condition();
    party.arcs.push_back(arc);
  }
  return party;
}

Participant RandomNetwork::slotted_participant(int automaton) {
  Expressions& pool = network.expressions;
  const int last = network.automata[automaton].size - 1;
  const bool only_permits = between(0, 6) == 0;
  Participant party{automaton};
  for (int state = 0; state <= last; ++state) {
    const auto add = [&](Expr weight) {
      party.arcs.push_back({{state, state}, {{automaton, constant(only_permits ? state : between(0, last))}}, weight});
    };
    const int arcs = between(0, 4);
    const Expr share = arcs > 2 ? fraction() : Expr::one;
    if (arcs > 0) add(share);
    if (arcs == 4) add(pool.plus(pool.make(Op::negate, {share}), 1));
  }
  return party;
}

}  // namespace peps::test
