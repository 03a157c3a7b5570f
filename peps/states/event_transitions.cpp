// Continuous time: a move is one event, with one arc of each participant.
#include <algorithm>
#include <deque>
#include <unordered_map>

#include "peps/base/intern.hpp"
#include "peps/states/transitions.hpp"

namespace peps {
namespace {

class EventTransitions final : public Transitions {
 public:
  EventTransitions(const Network& network, Detail detail)
      : Transitions(network, detail), roots_(network.events.size()), starts_(network.automata.size()) {
    for (std::size_t i = 0; i < network.events.size(); ++i) add_event(network.events[i], static_cast<int>(i));
    for (RangeIndex& index : starts_) index.finish();
  }

 private:
  // A participant, whose arc is chosen at `level`.
  struct Party {
    int level = 0;
    bool is_last = false;
    std::vector<Arc> arcs;
    RangeIndex index;
    std::unordered_map<Expr, int>
        early;  // Its expressions that read earlier automata, and their place among the slots.
  };

  static constexpr int no_party = -1;

  struct Residual : Progress {
    int party = no_party;  // The next to choose an arc.
    Few<Expr> slots;  // What remains of the early expressions of the parties still to choose, the next party's last.
    Few<Assignment> assignments;

    bool operator==(const Residual&) const = default;
  };

  Party make_party(const Participant& participant) {
    Party party;
    party.level = participant.automaton;
    party.arcs = participant.arcs;
    for (const Arc& arc : party.arcs) {
      for (const Assignment& assignment : arc.assignments) party.level = std::min(party.level, assignment.automaton);
    }
    for (Arc& arc : party.arcs) {
      if (party.level != participant.automaton) {
        const Expr position = pool_.variable(participant.automaton, sizes_[participant.automaton]);
        arc.guard = pool_.make(Op::all, {arc.guard, pool_.within(position, arc.from)});
        arc.from = {0, sizes_[party.level] - 1};
      }
      arc.guard = pool_.truth(arc.guard);
      arc.weight = weight(arc.weight);
      party.index.add(arc.from, static_cast<int>(&arc - party.arcs.data()));
    }
    party.index.finish();
    return party;
  }

  void add_event(const Event& event, int index) {
    roundings_.push_back(event.roundings);
    if (event.participants.empty()) return;
    Residual root;
    root.party = static_cast<int>(parties_.size());
    root.factors = {weight(event.rate)};
    for (const Participant& participant : event.participants) parties_.push_back(make_party(participant));
    const std::span<Party> parties = std::span(parties_).subspan(root.party);
    std::ranges::stable_sort(parties, {}, &Party::level);
    parties.back().is_last = true;
    for (auto party = parties.rbegin(); party != parties.rend(); ++party) {
      const auto track = [&](Expr e) {
        if (pool_[e].first_variable < party->level && party->early.emplace(e, root.slots.size()).second)
          root.slots.push_back(e);
      };
      for (const Arc& arc : party->arcs) {
        track(arc.guard);
        track(arc.weight);
        for (const Assignment& assignment : arc.assignments) track(assignment.target);
      }
    }
    roots_[index] = intern(root);
    const Wake wake = wake_of(root);
    std::vector<Range> sources{wake.states};
    if (wake.level == parties[0].level && parties[0].arcs.size() > 1) {
      sources.clear();
      for (const Arc& arc : parties[0].arcs) sources.push_back(arc.from);
    }
    for (const Range states : merged(std::move(sources))) starts_[wake.level].add(states, index);
  }

  [[nodiscard]] Wake wake_of(const Residual& residual) const {
    const int choice = residual.party == no_party ? INT_MAX : parties_[residual.party].level;
    int level = choice;
    for (const Expr e : residual.slots) level = std::min(level, pool_[e].first_variable);
    for (const Expr e : residual.factors) level = std::min(level, pool_[e].first_variable);
    for (const Assignment& assignment : residual.assignments) {
      level = std::min({level, assignment.automaton, pool_[assignment.target].first_variable});
    }
    return {level, level == choice ? parties_[residual.party].index.hull() : Range{0, sizes_[level] - 1}};
  }

  Term intern(const Residual& residual) {
    Hasher hasher;
    hasher.add(residual.party, residual.moved, residual.faulty);
    for (const Expr e : residual.slots) hasher.add(e);
    for (const Expr e : residual.factors) hasher.add(e);
    for (const Assignment& assignment : residual.assignments) hasher.add(assignment.automaton, assignment.target);
    const auto equal = [&](std::uint32_t id) { return terms_[index_of(Term{id})] == residual; };
    return Term{table_.intern(hasher.value(), equal, [&] {
      terms_.push_back(residual);
      return add_term(wake_of(residual), sizeof(Residual) + residual.slots.size() * sizeof(Expr));
    })};
  }

  void expand_start(const Cursor& at) override {
    for (const int event : starts_[at.level].at(at.state)) expand(roots_[event], {at.level, at.state, event, at.steps});
    for (Step& step : at.steps) step.rate.roundings += roundings_[step.event];
  }

  void expand(Term term, const Cursor& at) override {
    Residual residual = terms_[index_of(term)];
    Rate rate;
    if (!multiply_pending(residual, rate, at)) return;
    for (Expr& slot : residual.slots) slot = pool_.bind(slot, at.level, at.state);
    choose_arcs(residual, rate, at);
  }

  void choose_arcs(Residual& residual, Rate rate, const Cursor& at) {
    if (residual.party == no_party || parties_[residual.party].level != at.level) {
      assign(residual, rate, at);
      return;
    }
    const Party& party = parties_[residual.party];
    const auto current = [&](Expr e) {
      return pool_[e].first_variable < at.level ? residual.slots[party.early.at(e)] : e;
    };
    for (const int index : party.index.at(at.state)) {
      const Arc& arc = party.arcs[index];
      Residual next = residual;
      Rate product = rate;
      if (!multiply(next, product, current(arc.guard), at) || !multiply(next, product, current(arc.weight), at))
        continue;
      for (const Assignment& assignment : arc.assignments) {
        next.assignments.push_back({assignment.automaton, current(assignment.target)});
      }
      next.party = party.is_last ? no_party : residual.party + 1;
      next.slots.resize(residual.slots.size() - party.early.size());
      choose_arcs(next, product, at);
    }
  }

  void assign(Residual& residual, Rate rate, const Cursor& at) {
    const auto own = std::ranges::find(residual.assignments, at.level, &Assignment::automaton);
    if (own == residual.assignments.end()) {
      emit(residual, rate, at.state, at);
      return;
    }
    Expr target = own->target;
    residual.assignments.erase(own);
    const Range states{0, sizes_[at.level] - 1};
    if (const std::optional<double> value = settle(target, at)) {
      const bool valid = *value >= 0 && *value <= states.last && *value == static_cast<int>(*value);
      residual.faulty = residual.faulty || !valid;
      emit(residual, rate, valid ? static_cast<int>(*value) : at.state, at);
      return;
    }
    // The target depends on later automata: guess each value, and leave a factor that checks the guess.
    const auto guess = [&](Expr check, int state) {
      Residual next = residual;
      Rate product = rate;
      if (multiply(next, product, check, at)) emit(next, product, state, at);
    };
    const Interval range = pool_[target].range;
    const int first = static_cast<int>(std::fmin(std::fmax(range.low, 0), states.last));
    const int last = static_cast<int>(std::fmax(std::fmin(range.high, states.last), 0));
    for (int state = first; state <= last; ++state) guess(pool_.within(target, {state, state}), state);
    const Expr floor = pool_.make(Op::floor, {target});
    const Expr whole = floor == target ? Expr::one : pool_.make(Op::equal, {target, floor});
    residual.faulty = true;
    guess(pool_.negation(pool_.make(Op::all, {pool_.within(target, states), whole})), at.state);
  }

  void emit(Residual& residual, Rate rate, int target, const Cursor& at) {
    residual.moved = residual.moved || target != at.state;
    for (Assignment& assignment : residual.assignments)
      assignment.target = pool_.bind(assignment.target, at.level, at.state);
    const bool is_whole = residual.party == no_party && residual.factors.empty() && residual.assignments.empty();
    at.steps.push_back({target, is_whole ? final_term(residual) : intern(residual), rate, at.event});
  }

  std::vector<Party> parties_;
  std::vector<Term> roots_;         // By event.
  std::vector<int> roundings_;      // By event.
  std::vector<RangeIndex> starts_;  // By level: the events that start there.
  std::deque<Residual> terms_;
  InternTable table_;
};

}  // namespace

std::unique_ptr<Transitions> event_transitions(const Network& network, Detail detail) {
  return std::make_unique<EventTransitions>(network, detail);
}

}  // namespace peps
