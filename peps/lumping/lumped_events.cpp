// An event names a few replicas, and may move all the others of a group, its *crowd*, alike. For each choice of a state
// and an arc for the named ones there is one lumped event, whose rate carries the number of ways to find them. Every
// factor is a participant of its own, so that the descriptor sees each product and counts its rounding.
#include "peps/lumping/lumped_events.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <map>
#include <utility>

#include "peps/base/combinations.hpp"

namespace peps {
namespace {

// What a replica does from one state.
struct Choice {
  int target;
  Expr weight;

  bool operator==(const Choice&) const = default;
};

// The replicas of a crowd that have the same choices, whichever states they are in.
struct Cohort {
  std::vector<Choice> choices;
  Expr size;
};

std::vector<Expr> expressions_of(const Participant& participant) {
  std::vector<Expr> all;
  for (const Arc& arc : participant.arcs) {
    all.insert(all.end(), {arc.guard, arc.weight});
    for (const Assignment& assignment : arc.assignments) all.push_back(assignment.target);
  }
  return all;
}

class EventLumper {
 public:
  EventLumper(const Event& event, const Regrouping& plan, Counter& base)
      : event_(event), plan_(plan), pool_(plan.to.expressions), base_(base) {}

  void run() && {
    std::vector<int> named = find_crowds();
    if (named.size() > Counter::most_named) throw Uncountable{named[0]};
    const auto is_far = [&](int member) { return plan_.slots[member].index >= static_cast<int>(Counter::most_named); };
    if (std::ranges::any_of(named, is_far)) return;
    for (std::size_t before = SIZE_MAX; named.size() != before;) {
      if (named.size() > Counter::most_named) throw Uncountable{named.back()};
      before = named.size();
      counter_.emplace(base_, named);
      add_strays(named);
    }
    // Each set of replicas is met once for each order of them, and this event stands for all sets.
    std::map<int, int> in_group;
    for (const int member : named) orders_ *= ++in_group[plan_.slots[member].group];
    for (const int member : named) {
      if (plan_.slots[member].index >= in_group[plan_.slots[member].group]) return;
    }
    const std::size_t first = plan_.to.events.size();
    counter_->for_each_choice([&](std::span<const int> states) { add_events(states); });
    if (plan_.to.events.size() == first) plan_.to.events.push_back({event_.name, Expr::one, {}, event_.place});
  }

 private:
  [[nodiscard]] bool is_member(int automaton) const { return plan_.slots[automaton].group != Regrouping::no_group; }

  // Where a whole group takes part and most of it alike, those are its crowd. Returns the other replicas that take
  // part.
  std::vector<int> find_crowds() {
    std::map<int, std::vector<const Participant*>> by_group;
    for (const Participant& participant : event_.participants) {
      const int own = participant.automaton;
      if (is_member(own)) by_group[plan_.slots[own].group].push_back(&participant);
      for (const Arc& arc : participant.arcs) {
        for (const auto& [automaton, target] : arc.assignments) {
          if (automaton != own && (is_member(own) || is_member(automaton)))
            throw Uncountable{is_member(own) ? own : automaton};
        }
      }
    }
    std::vector<int> named;
    for (const auto& [group, parties] : by_group) {
      std::map<std::vector<std::uint64_t>, std::vector<const Participant*>> alike;
      for (const Participant* party : parties)
        alike[parties.size() == plan_.members[group].size() ? shape(*party) : Shape()].push_back(party);
      for (const auto& [key, same] : alike) {
        if (!key.empty() && 2 * same.size() > parties.size()) {
          crowds_[group] = same;
          continue;
        }
        for (const Participant* party : same) {
          if (std::ranges::count(named, party->automaton) > 0) throw Uncountable{party->automaton};
          add_members(named, {&party->automaton, 1});
        }
      }
    }
    return named;
  }

  // The same for participants that differ only in which replica they are; empty for one that reads another replica.
  using Shape = std::vector<std::uint64_t>;
  Shape shape(const Participant& participant) {
    Shape words{participant.arcs.size()};
    for (const Arc& arc : participant.arcs)
      words.insert(words.end(), {std::bit_cast<std::uint64_t>(arc.from), arc.assignments.size()});
    for (const Expr e : expressions_of(participant)) {
      const Counter::Rewritten& rewritten = base_.rewrite(e);
      if (std::ranges::any_of(rewritten.strays, [&](int stray) { return stray != participant.automaton; })) return {};
      words.push_back(static_cast<std::uint64_t>(rewritten.e));
    }
    return words;
  }

  [[nodiscard]] bool in_crowd(const Participant& participant) const {
    const auto crowd = crowds_.find(plan_.slots[participant.automaton].group);
    return crowd != crowds_.end() && std::ranges::count(counter_->named(), participant.automaton) == 0;
  }

  void add_strays(std::vector<int>& named) {
    add_members(named, counter_->rewrite(event_.rate).strays);
    for (const Participant& participant : event_.participants) {
      if (in_crowd(participant)) continue;
      for (const Expr e : expressions_of(participant)) add_members(named, counter_->rewrite(e).strays);
    }
  }

  template <class Bind>
  std::vector<Choice> choices_of(const Participant& participant, int state, const Bind& bound) {
    std::vector<Choice> choices;
    for (const Arc& arc : participant.arcs) {
      const Expr weight = arc.from.contains(state)
                              ? pool_.make(Op::select, {bound(arc.guard), bound(arc.weight), Expr::zero})
                              : Expr::zero;
      if (weight == Expr::zero) continue;
      const Expr target = arc.assignments.empty() ? pool_.constant(state) : bound(arc.assignments[0].target);
      if (!pool_.is_constant(target) || !pool_[target].whole ||
          pool_.within(target, {0, plan_.group_of(participant.automaton).states - 1}) != Expr::one) {
        throw Uncountable{participant.automaton};
      }
      choices.push_back({static_cast<int>(pool_.value(target)), weight});
    }
    return choices;
  }

  void add_factor(Event& event, int counter, Expr factor) const {
    if (factor != Expr::one)
      event.participants.push_back({counter, {{{0, plan_.to.automata[counter].size - 1}, {}, factor}}});
  }

  // For the named replicas in these states.
  void add_events(std::span<const int> states) {
    const auto bound = [&](Expr e) { return counter_->bind(counter_->rewrite(e).e, states); };
    const std::vector<int>& named = counter_->named();
    Event common{event_.name, bound(event_.rate), {}, event_.place, event_.rate_is_truth_value};
    std::vector<std::vector<Choice>> choices;
    for (const int state : states) choices.push_back({{state, Expr::one}});
    for (const Participant& participant : event_.participants) {
      if (!is_member(participant.automaton)) {
        Participant& kept =
            common.participants.emplace_back(Participant{plan_.slots[participant.automaton].index, participant.arcs});
        for (Arc& arc : kept.arcs) {
          arc = {arc.from, arc.assignments, bound(arc.weight), bound(arc.guard)};
          for (Assignment& assignment : arc.assignments)
            assignment = {plan_.slots[assignment.automaton].index, bound(assignment.target)};
        }
      } else if (const auto found = std::ranges::find(named, participant.automaton); found != named.end()) {
        const auto i = found - named.begin();
        choices[i] = choices_of(participant, states[i], bound);
      }
    }
    if (!named.empty())
      add_factor(common, plan_.group_of(named[0]).first_counter + states[0], pool_.constant(1.0 / orders_));
    common.tags = event_.tags;
    common.roundings = orders_ == 6 ? 1 : 0;
    std::vector<Choice> chosen;
    for_each_combination(choices, chosen, [&](const std::vector<Choice>& taken) { add_event(common, states, taken); });
  }

  void add_event(Event event, std::span<const int> states, std::span<const Choice> taken) {
    struct Change {
      int leaving = 0;
      int arriving = 0;
    };
    std::map<int, Change> changes;  // By counter.
    for (std::size_t i = 0; i < states.size(); ++i) {
      const int first = plan_.group_of(counter_->named()[i]).first_counter;
      const int counter = first + states[i];
      const int before = changes[counter].leaving++;
      ++changes[first + taken[i].target].arriving;
      const Range enough{before + 1, plan_.to.automata[counter].size - 1};
      event.participants.push_back({counter, {{enough, {}, pool_.plus(plan_.to.variable(counter), -before)}}});
      add_factor(event, counter, taken[i].weight);
    }
    for (const auto& [group, crowd] : crowds_) {
      const ReplicaGroup& counted = plan_.to.groups[group];
      std::vector<Expr> left;
      std::vector<std::vector<Expr>> arrivals;
      for (int state = 0; state < counted.states; ++state) {
        const Change change = std::exchange(changes[counted.first_counter + state], {});
        left.push_back(pool_.plus(plan_.count(counted, state), -change.leaving));
        arrivals.push_back({pool_.constant(change.arriving)});
      }
      event.participants.push_back(move_crowd(*crowd[0], left, arrivals, event.roundings));
    }
    for (const auto& [counter, change] : changes) {
      const int shift = change.arriving - change.leaving;
      const Range from{std::max(0, -shift), plan_.to.automata[counter].size - 1 - std::max(0, shift)};
      if (shift != 0)
        event.participants.push_back({counter, {{from, {{counter, pool_.plus(plan_.to.variable(counter), shift)}}}}});
    }
    plan_.to.events.push_back(std::move(event));
  }

  std::vector<Cohort> cohorts_of(const Participant& model, const std::vector<Expr>& left) {
    std::vector<Cohort> cohorts;
    for (int state = 0; state < std::ssize(left); ++state) {
      std::vector<Choice> choices =
          choices_of(model, state, [&](Expr e) { return base_.bind_stray(base_.rewrite(e).e, state); });
      const auto same = std::ranges::find(cohorts, choices, &Cohort::choices);
      if (same == cohorts.end()) {
        cohorts.push_back({std::move(choices), left[state]});
      } else {
        same->size = pool_.make(Op::add, {same->size, left[state]});
      }
    }
    return cohorts;
  }

  // Every arc of a crowd is followed from every count, as a long expression. That takes as long as about a thousand
  // moves of the unlumped chain, whose states are at most the product of the automata's.
  [[nodiscard]] bool is_worth_listing(const Participant& model, double arcs) const {
    constexpr double most_arcs = 1e6;
    constexpr double moves_per_arc = 1000;
    constexpr double always_cheap = 1e8;
    const ReplicaGroup& group = plan_.group_of(model.automaton);
    const double cost = moves_per_arc * arcs * apply(Op::choose, group.replicas + group.states - 1, group.replicas);
    double moves = 0;
    for (const Arc& arc : model.arcs) moves += arc.from.size();
    double unlumped = std::pow(moves / group.states, group.replicas);
    for (const Automaton& automaton : plan_.from.automata) unlumped *= automaton.size;
    return arcs <= most_arcs && cost <= std::max(always_cheap, unlumped);
  }

  // Of the replicas of a cohort, those that take each arc but the last are chosen in turn, and the rest take the last.
  // There is one lumped arc for each set of such numbers.
  Participant move_crowd(const Participant& model, const std::vector<Expr>& left,
                         const std::vector<std::vector<Expr>>& arrivals, int& roundings) {
    const ReplicaGroup& group = plan_.group_of(model.automaton);
    const std::vector<Cohort> cohorts = cohorts_of(model, left);
    int branches = 0;
    for (const auto& [choices, size] : cohorts) {
      branches += std::max(0, static_cast<int>(choices.size()) - 1);
      for (const Choice& choice : choices) roundings += choice.weight != Expr::one || choices.size() > 1 ? 8 : 0;
    }
    const double arcs = apply(Op::choose, group.replicas + branches, branches);
    if (!is_worth_listing(model, arcs)) throw Uncountable{model.automaton};
    Participant party{group.first_counter};
    std::vector<int> numbers(branches);
    for (int total = 0;;) {
      party.arcs.push_back(crowd_arc(group, cohorts, numbers, arrivals));
      std::size_t carry = 0;
      for (; carry < numbers.size() && total == group.replicas; ++carry) total -= std::exchange(numbers[carry], 0);
      if (carry == numbers.size()) return party;
      ++numbers[carry];
      ++total;
    }
  }

  Arc crowd_arc(const ReplicaGroup& group, std::span<const Cohort> cohorts, std::span<const int> numbers,
                std::vector<std::vector<Expr>> arrivals) {
    std::vector<Expr> conditions;
    std::vector<Expr> factors;
    for (const auto& [choices, size] : cohorts) {
      Expr left = size;
      if (choices.empty()) conditions.push_back(pool_.negation(left));
      for (const Choice& choice : choices) {
        Expr takers = left;
        if (&choice != &choices.back()) {
          takers = pool_.constant(numbers.front());
          conditions.push_back(pool_.make(Op::less_equal, {takers, left}));
          factors.push_back(pool_.make(Op::choose, {left, takers}));
          left = pool_.plus(left, -numbers.front());
          numbers = numbers.subspan(1);
        }
        factors.push_back(power(choice.weight, takers));
        arrivals[choice.target].push_back(takers);
      }
    }
    // A product too small for a double must not pass for zero: this one is refused when the descriptor is built.
    const Expr product = pool_.guarded_product(factors);
    const Expr lost = pool_[product].reads_parameter
                          ? Expr::zero
                          : pool_.make(Op::all, {pool_.negation(product), pool_.make(Op::all, factors)});
    Arc arc{{0, group.replicas},
            {},
            pool_.make(Op::select, {lost, pool_.constant(DBL_MIN), product}),
            pool_.make(Op::all, conditions)};
    std::vector<Expr> counts;
    counts.reserve(arrivals.size());
    for (const std::vector<Expr>& terms : arrivals) counts.push_back(pool_.make(Op::add, terms));
    for (int state = 0; state < group.states; ++state) {
      // The counts add up to the whole group, so each can be found from the others, if those are known sooner.
      std::vector<Expr> rest{pool_.constant(group.replicas)};
      for (int other = 0; other < group.states; ++other)
        rest.push_back(other == state ? Expr::zero : pool_.make(Op::negate, {counts[other]}));
      arc.assignments.push_back(
          {group.first_counter + state, std::min({counts[state], pool_.make(Op::add, rest)}, [&](Expr a, Expr b) {
             return pool_[a].last_variable < pool_[b].last_variable;
           })});
    }
    return arc;
  }

  // A bad weight stays bad, however many replicas take it, and a good one stays positive. One that is to be
  // differentiated has passed these guards as a number, and they would put corners in it.
  Expr power(Expr weight, Expr takers) {
    if (weight == Expr::one) return weight;
    if (pool_[weight].reads_parameter) return pool_.make(Op::power, {weight, takers});
    const Expr raised = pool_.make(Op::max, {pool_.make(Op::power, {weight, takers}), pool_.constant(DBL_MIN)});
    return pool_.make(
        Op::select,
        {takers, pool_.make(Op::select, {pool_.make(Op::less, {Expr::zero, weight}), raised, weight}), Expr::one});
  }

  const Event& event_;
  const Regrouping& plan_;
  Expressions& pool_;
  Counter& base_;
  std::optional<Counter> counter_;
  std::map<int, std::vector<const Participant*>> crowds_;  // By group.
  int orders_ = 1;
};

}  // namespace

void lump_event(const Event& event, const Regrouping& plan, Counter& counter) {
  EventLumper(event, plan, counter).run();
}

}  // namespace peps
