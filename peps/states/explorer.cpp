#include "peps/states/explorer.hpp"

#include <fmt/format.h>

#include <utility>

namespace peps {

Explorer::Explorer(const Network& network, DecisionDiagram& diagram, const Resources& resources, double most_states)
    : diagram_(diagram),
      resources_(resources),
      transitions_(make_transitions(network, Detail::moves)),
      pool_(network.expressions),
      events_(network.events.size()),
      most_states_(most_states),
      drafts_(network.automata.size()),
      links_(network.automata.size()),
      everything_(diagram.everything()) {
  for (const std::vector<StateSet>& nodes : diagram.nodes_by_level(everything_)) full_.push_back(nodes[0]);
}

void Explorer::tick() {
  constexpr std::uint64_t period = 1 << 14;
  constexpr std::uint64_t grace = 1 << 23;
  if (++ticks_ % period != 0) return;
  resources_.report("exploring");
  resources_.require_growing(bytes(), "exploring the states further", without_states);
  if (found_ > most_states_ && (ticks_over_ += period) > grace) {
    resources_.require(found_ / most_states_ * resources_.memory,
                       fmt::format("the model has at least {} states; those alone", format_count(found_)),
                       without_states);
  }
}

double Explorer::bytes() const {
  std::size_t bytes = diagram_.bytes() + transitions_->bytes() + pool_.bytes() + selected_.bytes() + forward_.bytes() +
                      backward_.bytes() + fired_.bytes() + unfired_.bytes();
  for (const Links& links : links_)
    bytes += links.all.size() * sizeof(Links::Link) + links.unlinked.size() * (sizeof(int) + sizeof(std::size_t));
  for (const Draft& draft : drafts_) bytes += draft.children.size() * (sizeof(StateSet) + 2 * sizeof(int));
  return static_cast<double>(bytes);
}

void Explorer::shrink() {
  drafts_ = std::vector<Draft>(drafts_.size());
  links_ = std::vector<Links>(links_.size());
  linked_.clear();
}

StateSet Explorer::start(const Network& network) {
  const std::optional<Predicate>& given = network.start ? network.start : network.claim;
  const StateSet states =
      given ? select(everything_, given->holds) : diagram_.singleton(State(network.automata.size()));
  if (states == StateSet::empty) throw InputError(given->place, "no state satisfies this, so the network has no start");
  return states;
}

StateSet Explorer::select(StateSet set, Expr condition) {
  if (pool_.is_constant(condition)) return condition == Expr::zero ? StateSet::empty : set;
  if (set == StateSet::empty) return set;
  return selected_.get({word(set), word(condition)}, [&] {
    const int level = diagram_.level(set);
    std::vector<DecisionDiagram::Edge> kept;
    for (const DecisionDiagram::Edge& edge : diagram_.edges(set)) select(level, edge, condition, kept);
    return diagram_.make(level, kept);
  });
}

// A long edge is halved until interval arithmetic settles the condition on each part.
void Explorer::select(int level, const DecisionDiagram::Edge& edge, Expr condition,
                      std::vector<DecisionDiagram::Edge>& kept) {
  tick();
  const auto [first, last] = edge.states;
  if (pool_[condition].first_variable > level) {
    DecisionDiagram::append(kept, edge.states, select(edge.child, condition));
  } else if (edge.states.size() > 8) {
    const Interval range = bound_(condition, [&](int automaton) {
      const Range states = automaton == level ? edge.states : Range{0, diagram_.size_of_level(automaton) - 1};
      return Interval{1.0 * states.first, 1.0 * states.last};
    });
    if (range.excludes_zero()) DecisionDiagram::append(kept, edge.states, edge.child);
    if (range.excludes_zero() || range.is_zero()) return;
    select(level, {{first, (first + last) / 2}, edge.child}, condition, kept);
    select(level, {{(first + last) / 2 + 1, last}, edge.child}, condition, kept);
  } else {
    for (int state = first; state <= last; ++state) {
      if (pool_[condition].last_variable > level) {
        DecisionDiagram::append(kept, {state, state}, select(edge.child, pool_.bind(condition, level, state)));
      } else if (evaluate_(condition, [state](int) { return static_cast<double>(state); }) != 0) {
        DecisionDiagram::append(kept, {state, state}, edge.child);
      }
    }
  }
}

void Explorer::add(int level, int state, StateSet child) {
  tick();
  if (child == StateSet::empty) return;
  Draft& draft = drafts_[level];
  if (draft.children.size() <= static_cast<std::size_t>(state)) {
    draft.children.resize(state + 1);
    draft.waiting.resize(state + 1);
    draft.turns.resize(state + 1);
  }
  const StateSet before = draft.children[state];
  draft.children[state] = diagram_.unite(before, child);
  if (before == StateSet::empty) draft.used.push_back(state);
  if (draft.children[state] != before && !draft.waiting[state]) {
    draft.waiting[state] = true;
    draft.queue.push_back(state);
  }
}

// Makes the draft a node. For a closure, `extend(state)` first adds to it whatever that state's child leads to.
// The state that grew last goes first, which follows a long path in one go. But a cycle of states could then starve the
// others, and meet exponentially many sets, so past a few turns a state gets one for each time that the queue empties.
template <class Extend>
StateSet Explorer::finish(int level, Mode mode, const Extend& extend) {
  Draft& draft = drafts_[level];
  std::vector<int> later;
  for (int most_turns = 32; !draft.queue.empty(); ++most_turns, draft.queue.swap(later)) {
    while (!draft.queue.empty()) {
      const int state = draft.queue.back();
      draft.queue.pop_back();
      if (draft.turns[state] == most_turns) {
        later.push_back(state);
        continue;
      }
      ++draft.turns[state];
      draft.waiting[state] = false;
      if (mode != Mode::once) extend(state);
    }
    if (later.empty()) break;
  }
  std::ranges::sort(draft.used);
  std::vector<DecisionDiagram::Edge> edges;
  for (const int state : draft.used) {
    DecisionDiagram::append(edges, {state, state}, std::exchange(draft.children[state], {}));
    draft.turns[state] = 0;
  }
  draft.used.clear();
  return diagram_.make(level, edges);
}

StateSet Explorer::finish_forward(StateSet within, Mode mode) {
  const int level = diagram_.level(within);
  const StateSet set = finish(level, mode, [&](int state) {
    for (const Step& step : transitions_->start(level, state))
      follow(step, within, drafts_[level].children[state], mode);
  });
  found_ = std::max(found_, diagram_.count(set));
  return set;
}

void Explorer::follow(const Step& step, StateSet within, StateSet child, Mode mode) {
  add(diagram_.level(within), step.target, fire(step.next, diagram_.child(within, step.target), child, mode));
}

StateSet Explorer::fire(Term term, StateSet within, StateSet set, Mode mode) {
  if (within == StateSet::empty) return within;
  if (term == Term::done) return mode == Mode::confined ? saturate(within, set, mode) : set;
  if (is_final(term)) return StateSet::empty;
  return fired_.get({word(term), word(within), word(set), word(mode)}, [&] {
    const int level = diagram_.level(set);
    diagram_.for_each_child(set, transitions_->support(term, level), [&](int state, const DecisionDiagram::Edge& edge) {
      for (const Step& step : transitions_->advance(term, level, state)) follow(step, within, edge.child, mode);
    });
    return finish_forward(within, mode);
  });
}

StateSet Explorer::successors(StateSet set) {
  if (set <= StateSet::unit) return StateSet::empty;
  const int level = diagram_.level(set);
  return forward_.get({word(full_[level]), word(set), word(Mode::once)}, [&] {
    diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
      add(level, state, successors(edge.child));
      for (const Step& step : transitions_->start(level, state)) follow(step, full_[level], edge.child, Mode::once);
    });
    return finish_forward(full_[level], Mode::once);
  });
}

StateSet Explorer::saturate(StateSet within, StateSet set, Mode mode) {
  set = diagram_.intersect(within, set);
  if (set <= StateSet::unit) return set;
  return forward_.get({word(within), word(set), word(mode)}, [&] {
    diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
      add(diagram_.level(set), state, saturate(diagram_.child(within, state), edge.child, mode));
    });
    return finish_forward(within, mode);
  });
}

void Explorer::link(StateSet within) {
  const int level = diagram_.level(within);
  Links& links = links_[level];
  const auto reach = [&](int state) {
    while (std::ssize(links.unlinked) <= state) links.unlinked.push_back(static_cast<int>(links.unlinked.size()));
    links.last_into.resize(links.unlinked.size(), Links::none);
  };
  const auto next_unlinked = [&, &unlinked = links.unlinked](int state) {
    while (unlinked[state] != state) state = unlinked[state] = unlinked[unlinked[state]];
    return state;
  };
  reach(diagram_.edges(within).back().states.last + 1);
  for (const DecisionDiagram::Edge& edge : diagram_.edges(within)) {
    for (int state = edge.states.first; (state = next_unlinked(state)) <= edge.states.last;) {
      tick();
      links.unlinked[state] = state + 1;
      for (const Step& step : transitions_->start(level, state)) {
        reach(step.target);
        const std::size_t before = std::exchange(links.last_into[step.target], links.all.size());
        links.all.push_back({state, step.next, before});
      }
    }
  }
}

StateSet Explorer::finish_backward(StateSet within, Mode mode) {
  const int level = diagram_.level(within);
  if (mode == Mode::closure && !drafts_[level].queue.empty() && linked_.insert(within).second) link(within);
  return finish(level, mode, [&](int state) {
    const Links& links = links_[level];
    for (std::size_t i = links.last_into[state]; i != Links::none; i = links.all[i].before) {
      const Links::Link& link = links.all[i];
      const StateSet sources = diagram_.child(within, link.source);
      const std::vector<StateSet>& known = drafts_[level].children;
      if (sources == (link.source < std::ssize(known) ? known[link.source] : StateSet::empty)) continue;
      add(level, link.source, unfire(link.next, sources, known[state], mode));
    }
  });
}

StateSet Explorer::unfire(Term term, StateSet within, StateSet set, Mode mode) {
  if (term == Term::done) return mode == Mode::closure ? ancestors(within, set) : diagram_.intersect(within, set);
  if (is_final(term) || set == StateSet::empty) return StateSet::empty;
  return unfired_.get({word(term), word(within), word(set), word(mode)}, [&] {
    const int level = diagram_.level(within);
    diagram_.for_each_child(
        within, transitions_->support(term, level), [&](int state, const DecisionDiagram::Edge& edge) {
          for (const Step& step : transitions_->advance(term, level, state)) {
            add(level, state, unfire(step.next, edge.child, diagram_.child(set, step.target), mode));
          }
        });
    return finish_backward(within, mode);
  });
}

StateSet Explorer::predecessors(StateSet within, StateSet set) {
  if (within <= StateSet::unit || set == StateSet::empty) return StateSet::empty;
  return backward_.get({word(within), word(set), word(Mode::once)}, [&] {
    const int level = diagram_.level(within);
    diagram_.for_each_child(within, [&](int state, const DecisionDiagram::Edge& edge) {
      StateSet found = predecessors(edge.child, diagram_.child(set, state));
      if (found != edge.child) {
        for (const Step& step : transitions_->start(level, state)) {
          found = diagram_.unite(found, unfire(step.next, edge.child, diagram_.child(set, step.target), Mode::once));
          if (found == edge.child) break;
        }
      }
      add(level, state, found);
    });
    return finish_backward(within, Mode::once);
  });
}

StateSet Explorer::ancestors(StateSet within, StateSet set) {
  set = diagram_.intersect(within, set);
  if (set == StateSet::empty || set == within) return set;
  return backward_.get({word(within), word(set), word(Mode::closure)}, [&] {
    const int level = diagram_.level(within);
    diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
      add(level, state, ancestors(diagram_.child(within, state), edge.child));
    });
    return finish_backward(within, Mode::closure);
  });
}

StateSet Explorer::faulty(StateSet set) {
  return transitions_->saw_fault() ? find_faults(Term::done, set) : StateSet::empty;
}

// Here `Term::done` stands for no event yet: any may start.
StateSet Explorer::find_faults(Term term, StateSet set) {
  if (term == Term::faulty) return set;
  if (set == StateSet::unit || term == Term::stayed) return StateSet::empty;
  return faulty_.get({word(term), word(set)}, [&] {
    const int level = diagram_.level(set);
    const bool idle = term == Term::done;
    diagram_.for_each_child(set, [&](int state, const DecisionDiagram::Edge& edge) {
      if (idle) add(level, state, find_faults(term, edge.child));
      for (const Step& step : idle ? transitions_->start(level, state) : transitions_->advance(term, level, state)) {
        if (step.next != Term::done) add(level, state, find_faults(step.next, edge.child));
      }
    });
    return finish_forward(set, Mode::once);
  });
}

std::vector<bool> Explorer::fires(StateSet set) {
  std::vector<bool> found(events_);
  const std::vector<std::vector<StateSet>> nodes = diagram_.nodes_by_level(set);
  for (int level = 0; level < diagram_.levels(); ++level) {
    for (const StateSet node : nodes[level]) {
      diagram_.for_each_child(node, [&](int state, const DecisionDiagram::Edge& edge) {
        for (const Step& step : transitions_->start(level, state)) {
          tick();
          found[step.event] =
              found[step.event] || transitions_->completes(step.next, diagram_, edge.child, [this] { tick(); });
        }
      });
    }
  }
  return found;
}

bool Explorer::leads(Term term, int level, const State& from, const State& to) {
  if (level == diagram_.levels()) return term == (to.empty() ? Term::faulty : Term::done);
  return std::ranges::any_of(transitions_->advance(term, level, from[level]), [&](const Step& step) {
    return (to.empty() || step.target == to[level]) && leads(step.next, level + 1, from, to);
  });
}

int Explorer::event_between(const State& from, const State& to) {
  for (int level = 0; level < diagram_.levels(); ++level) {
    for (const Step& step : transitions_->start(level, from[level])) {
      if ((to.empty() || step.target == to[level]) && leads(step.next, level + 1, from, to)) return step.event;
    }
    if (!to.empty() && from[level] != to[level]) break;
  }
  throw std::logic_error("no event joins these states");
}

}  // namespace peps
