// From an event's arcs to its outcomes: one for each choice of a piece of every participant.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "peps/base/combinations.hpp"
#include "peps/model/evaluator.hpp"
#include "sim/moves/moves.hpp"

namespace peps {
namespace {

constexpr int most_tabulated = 1 << 16;

struct Piece {
  std::vector<Part> parts;  // The participant's own automaton first.
  Expr weight;
};

// Makes `part` also send `state`, the one after its last, to `target`, if it can stay of its form.
bool extend(Part& part, int state, int target) {
  if (part.computed || state != part.from.last + 1) return false;
  const int last = part.image(part.from.last);
  const bool is_flat = part.image(part.from.first) == last;
  if (target == last + 1 && (is_flat || last == part.from.last + part.shift)) {
    part.shift = target - state;
  } else if (target != last) {
    return false;
  }
  part.from.last = state;
  part.to.last = target;
  return true;
}

Part point_part(int automaton, int state, int target) {
  return {automaton, {state, state}, target - state, {target, target}};
}

class PieceFinder {
 public:
  explicit PieceFinder(Network& network) : network_(network), pool_(network.expressions) {}

  std::vector<Piece> find(const Participant& party) {
    std::vector<Piece> pieces;
    std::map<std::pair<Expr, int>, std::vector<std::size_t>>
        open;  // Pieces by weight, and the state that would extend them.
    const auto add_point = [&](Expr weight, int state, int target) {
      std::vector<std::size_t>& ending = open[{weight, state}];
      auto found =
          std::ranges::find_if(ending, [&](std::size_t i) { return extend(pieces[i].parts[0], state, target); });
      open[{weight, state + 1}].push_back(found != ending.end() ? *found : pieces.size());
      if (found == ending.end()) pieces.push_back({{point_part(party.automaton, state, target)}, weight});
    };
    for (const Arc* arc : firing_arcs(party)) {
      const Expr weight = pool_.make(Op::select, {arc->guard, arc->weight, Expr::zero});
      Piece piece{{{party.automaton, arc->from}}, weight};
      for (const Assignment& to : arc->assignments) {
        const Range from = to.automaton == party.automaton ? arc->from : all_states(to.automaton);
        (to.automaton == party.automaton ? piece.parts[0] : piece.parts.emplace_back()) = part_for(to, from);
      }
      const Part& own = piece.parts[0];
      const bool is_local = own.computed && pool_[*own.computed].first_variable == own.automaton &&
                            pool_[*own.computed].last_variable == own.automaton;
      if (arc->assignments.empty() || piece.parts.size() > 1 ||
          (own.computed ? !is_local || own.from.size() > most_tabulated : own.from.size() > 1)) {
        pieces.push_back(std::move(piece));
        continue;
      }
      for (int state = own.from.first; state <= own.from.last; ++state) {
        const double target =
            own.computed ? evaluate_(*own.computed, [&](int) { return 1.0 * state; }) : own.image(state);
        if (target >= 0 && target < network_.automata[own.automaton].size)
          add_point(weight, state, static_cast<int>(target));
      }
    }
    return pieces;
  }

 private:
  [[nodiscard]] Range all_states(int automaton) const { return {0, network_.automata[automaton].size - 1}; }

  // In order of their sources. In a slot, a self-loop fires only beside a real arc, or if the automaton has none.
  [[nodiscard]] std::vector<const Arc*> firing_arcs(const Participant& party) const {
    std::vector<const Arc*> arcs;
    std::vector<int> moving;
    for (const Arc& arc : party.arcs) {
      arcs.push_back(&arc);
      if (network_.discrete && pool_.value(arc.assignments[0].target) != arc.from.first)
        moving.push_back(arc.from.first);
    }
    std::ranges::sort(moving);
    if (!moving.empty())
      std::erase_if(arcs, [&](const Arc* arc) { return !std::ranges::binary_search(moving, arc->from.first); });
    std::ranges::stable_sort(arcs, {}, [](const Arc* arc) { return arc->from.first; });
    return arcs;
  }

  Part part_for(const Assignment& to, Range from) {
    const Range all = all_states(to.automaton);
    if (const std::optional<int> shift = pool_.shift_of(to.target, to.automaton))
      return {to.automaton, from, std::clamp(*shift, -all.last, all.last), all};
    if (!pool_.is_constant(to.target) || !(pool_.value(to.target) >= 0 && pool_.value(to.target) <= all.last))
      return {to.automaton, from, 0, all, to.target};
    const auto target = static_cast<int>(pool_.value(to.target));
    return {to.automaton, from, 0, {target, target}};
  }

  const Network& network_;
  Expressions& pool_;
  Evaluator<double> evaluate_{pool_};
};

// Several participants may test one automaton, and at most one of them moves it.
std::optional<Move> join(const Network& network, std::span<const Piece> pieces) {
  std::map<int, Part> parts;
  for (const Piece& piece : pieces) {
    for (const Part& part : piece.parts) {
      Part& held = parts.try_emplace(part.automaton, part).first->second;
      const Range from{std::max(held.from.first, part.from.first), std::min(held.from.last, part.from.last)};
      if (from.size() <= 0) return std::nullopt;
      if (part.to.last != INT_MAX) held = part;
      held.from = from;
    }
  }
  Move move;
  for (auto& [automaton, part] : parts) {
    part.to.last = std::min(part.to.last, network.automata[automaton].size - 1);
    move.parts.push_back(part);
  }
  return move;
}

}  // namespace

std::vector<Move> outcomes_of(Network& network, const Event& event) {
  constexpr double most_outcomes = 1e6;
  if (event.participants.empty()) return {};
  PieceFinder finder(network);
  std::vector<std::vector<Piece>> pieces;
  double count = 1;
  for (const Participant& party : event.participants)
    count *= static_cast<double>(pieces.emplace_back(finder.find(party)).size());
  if (count * static_cast<double>(pieces.size()) > 10 * most_outcomes) {
    throw LimitError(event.place, fmt::format("event '{}' has {} outcomes, which are too many to list", event.name,
                                              format_count(count)));
  }
  std::vector<Move> outcomes;
  std::vector<Piece> chosen;
  for_each_combination(pieces, chosen, [&](const std::vector<Piece>& taken) {
    std::optional<Move> move = join(network, taken);
    if (!move) return;
    std::vector<Expr> factors{event.rate};
    for (const Piece& piece : taken) factors.push_back(piece.weight);
    move->chance = network.expressions.guarded_product(factors);
    if (move->chance != Expr::zero) outcomes.push_back(std::move(*move));
  });
  return outcomes;
}

}  // namespace peps
