#include "peps/rewrite/fusion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "peps/base/combinations.hpp"
#include "peps/model/substitution.hpp"

namespace peps {
namespace {

constexpr std::size_t most_states = 128;

// A replica, then its clocks.
struct Family {
  std::vector<int> members;
  std::span<const Clock> clocks;
  std::vector<State> states = {};  // In order.

  [[nodiscard]] bool runs(std::size_t clock, int state) const {
    return std::ranges::any_of(clocks[clock].runs_in, [&](Range range) { return range.contains(state); });
  }

  [[nodiscard]] int number_of(State state) const {
    for (std::size_t clock = 0; clock < clocks.size(); ++clock) state[clock + 1] *= runs(clock, state[0]) ? 1 : 0;
    return static_cast<int>(std::ranges::lower_bound(states, state) - states.begin());
  }

  [[nodiscard]] std::size_t rank_of(int automaton) const {
    return std::ranges::find(members, automaton) - members.begin();
  }
};

std::optional<Family> family_of(const Network& network, int host, std::span<const Clock> clocks) {
  Family family{{host}, clocks};
  for (const Clock& clock : clocks) family.members.push_back(clock.automaton);
  for (int state = 0; state < network.automata[host].size; ++state) {
    std::vector<std::vector<int>> choices{{state}};
    std::size_t count = 1;
    for (std::size_t clock = 0; clock < clocks.size(); ++clock) {
      std::vector<int>& phases = choices.emplace_back();
      for (int phase = 0; phase < (family.runs(clock, state) ? network.automata[clocks[clock].automaton].size : 1);
           ++phase)
        phases.push_back(phase);
      if (family.states.size() + (count *= phases.size()) > most_states) return std::nullopt;
    }
    State chosen;
    for_each_combination(choices, chosen, [&](const State& each) { family.states.push_back(each); });
  }
  return family;
}

// One member's next position, with its weight.
struct Choice {
  std::size_t rank;
  int target;
  Expr weight;
};

// The arcs of the members that take part in an event, as arcs of the whole from each of its states.
Participant join(Network& network, const Family& family, std::span<const Participant> parties) {
  Expressions& pool = network.expressions;
  const int host = family.members[0];
  Participant joined{host};
  for (int number = 0; const State& state : family.states) {
    Substitution here(pool, [&](int automaton) {
      const std::size_t rank = family.rank_of(automaton);
      return rank < state.size() ? std::optional(pool.constant(state[rank])) : std::nullopt;
    });
    std::vector<std::vector<Choice>> choices;
    for (const Participant& party : parties) {
      std::vector<Choice>& own = choices.emplace_back();
      const std::size_t rank = family.rank_of(party.automaton);
      for (const Arc& arc : party.arcs) {
        if (!arc.from.contains(state[rank])) continue;
        const Expr target = here(arc.assignments.at(0).target);
        // A clock either keeps its phase or goes back to the first.
        for (int to = 0; to < network.automata[party.automaton].size; ++to) {
          if (rank > 0 && !pool.is_constant(target) && to != 0 && to != state[rank]) continue;
          const Expr holds = pool.make(Op::all, {here(arc.guard), pool.within(target, {to, to})});
          if (holds != Expr::zero)
            own.push_back({rank, to, pool.make(Op::select, {holds, here(arc.weight), Expr::zero})});
        }
      }
    }
    std::vector<Choice> chosen;
    for_each_combination(choices, chosen, [&](const std::vector<Choice>& taken) {
      State next = state;
      std::vector<Expr> weights;
      for (const auto& [rank, target, weight] : taken) {
        next[rank] = target;
        weights.push_back(weight);
      }
      joined.arcs.push_back(
          {{number, number}, {{host, pool.constant(family.number_of(next))}}, pool.guarded_product(weights)});
    });
    ++number;
  }
  return joined;
}

Automaton automaton_of(const Network& network, const Family& family) {
  const Automaton& host = network.automata[family.members[0]];
  Automaton fused{host.name, static_cast<int>(family.states.size())};
  for (const State& state : family.states) {
    std::string name = host.state_name(state[0]);
    for (std::size_t clock = 0; clock < family.clocks.size(); ++clock)
      name += family.runs(clock, state[0]) ? fmt::format("/{}", state[clock + 1]) : "";
    fused.states.push_back({name, static_cast<int>(fused.states.size())});
  }
  return fused;
}

}  // namespace

std::vector<bool> fuse(Network& network, const std::vector<std::vector<Clock>>& clocks) {
  std::map<int, Family> families;  // By replica.
  std::vector<const Family*> family_by_member(network.automata.size());
  for (int host = 0; host < std::ssize(clocks); ++host) {
    std::optional<Family> found = clocks[host].empty() ? std::nullopt : family_of(network, host, clocks[host]);
    if (!found) continue;
    const Family& family = families[host] = std::move(*found);
    for (const int member : family.members) family_by_member[member] = &family;
  }
  for (Event& event : network.events) {
    std::map<int, std::vector<Participant>> parties;  // By replica.
    for (Participant& party : std::exchange(event.participants, {})) {
      const Family* const family = family_by_member[party.automaton];
      (family != nullptr ? parties[family->members[0]] : event.participants).push_back(std::move(party));
    }
    for (const auto& [host, members] : parties) event.participants.push_back(join(network, families.at(host), members));
  }
  std::vector<bool> is_fused(network.automata.size());
  std::vector<std::optional<Expr>> positions(network.automata.size());
  for (const auto& [host, family] : families) {
    network.automata[host] = automaton_of(network, family);
    for (std::size_t rank = 0; rank < family.members.size(); ++rank) {
      std::vector<Expressions::Piece> pieces;
      for (int number = 0; const State& state : family.states) {
        const Expr value = network.expressions.constant(state[rank]);
        if (pieces.empty() || pieces.back().value != value) pieces.push_back({number, value});
        ++number;
      }
      positions[family.members[rank]] = network.expressions.piecewise(network.variable(host), pieces);
      is_fused[family.members[rank]] = rank > 0;
    }
  }
  Substitution(network.expressions, [&](int automaton) { return positions[automaton]; }).apply_to(network);
  return is_fused;
}

}  // namespace peps
