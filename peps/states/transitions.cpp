#include "peps/states/transitions.hpp"

#include <algorithm>
#include <utility>

#include "peps/base/intern.hpp"

namespace peps {

Transitions::Transitions(const Network& network, Detail detail)
    : pool_(network.expressions), detail_(detail), wakes_(static_cast<std::size_t>(Term::first_open)) {
  for (const Automaton& automaton : network.automata) sizes_.push_back(automaton.size);
}

// The states of a very large automaton are each visited too seldom to repay remembering their steps.
template <class Compute>
Steps Transitions::cached(Memo<2, Range>& memo, std::uint32_t key, int level, int state, const Compute& compute) {
  constexpr int largest_remembered = 1 << 15;
  if (sizes_[level] > largest_remembered) return compute();
  const Range kept = memo.get({key, static_cast<std::uint32_t>(state)}, [&] {
    const Steps steps = compute();
    known_steps_.insert(known_steps_.end(), steps.begin(), steps.end());
    return Range{static_cast<int>(known_steps_.size() - steps.size()), static_cast<int>(known_steps_.size()) - 1};
  });
  return {known_steps_.begin() + kept.first, known_steps_.begin() + (kept.last + 1)};
}

Steps Transitions::start(int level, int state) {
  return cached(started_, level, level, state, [&] {
    Steps steps;
    expand_start({level, state, -1, steps});
    return steps;
  });
}

Steps Transitions::advance(Term term, int level, int state) {
  if (wakes_[static_cast<std::size_t>(term)].level > level) return {{state, term, {}, -1}};
  return cached(advanced_, static_cast<std::uint32_t>(term), level, state, [&] {
    Steps steps;
    expand(term, {level, state, -1, steps});
    return steps;
  });
}

bool Transitions::completes(Term term, const DecisionDiagram& diagram, StateSet set,
                            const std::function<void()>& tick) {
  if (is_final(term)) return true;
  return completes_.get({word(term), word(set)}, [&] {
    tick();
    const int level = diagram.level(set);
    bool found = false;
    diagram.for_each_child(set, support(term, level), [&](int state, const DecisionDiagram::Edge& edge) {
      found = found || std::ranges::any_of(advance(term, level, state), [&](const Step& step) {
                return completes(step.next, diagram, edge.child, tick);
              });
    });
    return found;
  });
}

Term Transitions::add_term(Wake wake, std::size_t bytes) {
  term_bytes_ += bytes + sizeof(Wake);
  wakes_.push_back(wake);
  return static_cast<Term>(wakes_.size() - 1);
}

Term Transitions::final_term(const Progress& progress) {
  saw_fault_ = saw_fault_ || progress.faulty;
  if (progress.faulty) return Term::faulty;
  return progress.moved ? Term::done : Term::stayed;
}

std::optional<double> Transitions::settle(Expr& e, const Cursor& at) {
  if (pool_[e].last_variable > at.level) e = pool_.bind(e, at.level, at.state);
  if (pool_.is_constant(e)) return pool_.value(e);
  if (pool_[e].last_variable > at.level) return std::nullopt;
  return evaluate_(e, [&](int) { return static_cast<double>(at.state); });
}

bool Transitions::multiply(Progress& progress, Rate& rate, Expr factor, const Cursor& at) {
  if (factor == Expr::one) return true;
  const std::optional<double> value = settle(factor, at);
  if (!value) {
    progress.factors.insert(std::ranges::lower_bound(progress.factors, factor), factor);
  } else if (*value > 0 && *value < infinity) {
    rate = rate * Rate{*value};
  } else {
    progress.faulty = true;
  }
  return value != 0.0;
}

bool Transitions::multiply_pending(Progress& progress, Rate& rate, const Cursor& at) {
  const Few<Expr> factors = std::exchange(progress.factors, {});
  return std::ranges::all_of(factors, [&](Expr factor) { return multiply(progress, rate, factor, at); });
}

std::size_t Transitions::bytes() const {
  return pool_.bytes() + term_bytes_ + known_steps_.capacity() * sizeof(Step) + started_.bytes() + advanced_.bytes() +
         completes_.bytes();
}

}  // namespace peps
