#include "peps/states/firing_rate.hpp"

#include <algorithm>
#include <map>

#include "peps/base/intern.hpp"
#include "peps/model/differentiation.hpp"
#include "peps/model/tangent.hpp"
#include "peps/states/transitions.hpp"

namespace peps {
namespace {

// An expression, and how many roundings part it from the exact function.
struct Rounded {
  Expr value;
  int roundings;
};

// A function of one automaton's state, as a sum of terms that each hold on a range. The terms on single states share
// one search tree, so an automaton with many arcs costs logarithmic time a state.
class RangeSum {
 public:
  RangeSum(Expressions& pool, Expr position) : pool_(pool), position_(position) {}

  void add(Range range, Expr term) {
    if (range.size() == 1) {
      points_[range.first].push_back(term);
      widest_ = std::max(widest_, points_[range.first].size());
    } else {
      ranges_.push_back(pool_.make(Op::select, {pool_.within(position_, range), term, Expr::zero}));
    }
  }

  [[nodiscard]] int roundings() const { return static_cast<int>(widest_ + ranges_.size()); }

  Expr total() {
    std::vector<Expressions::Piece> pieces{{0, Expr::zero}};
    for (const auto& [state, terms] : points_) {
      if (pieces.back().first == state) pieces.pop_back();
      pieces.push_back({state, pool_.make(Op::add, terms)});
      pieces.push_back({state + 1, Expr::zero});
    }
    std::vector<Expr> terms = ranges_;
    terms.push_back(pool_.piecewise(position_, pieces));
    return pool_.make(Op::add, terms);
  }

 private:
  Expressions& pool_;
  Expr position_;
  std::map<int, std::vector<Expr>> points_;
  std::vector<Expr> ranges_;
  std::size_t widest_ = 0;
};

Rounded continuous_rate(const Network& network, const Event& event, Expressions& pool) {
  std::vector<Expr> factors{event.rate};
  int roundings = 0;
  for (const Participant& participant : event.participants) {
    RangeSum weight(pool, pool.variable(participant.automaton, network.automata[participant.automaton].size));
    for (const Arc& arc : participant.arcs)
      weight.add(arc.from, pool.make(Op::select, {arc.guard, arc.weight, Expr::zero}));
    factors.push_back(weight.total());
    roundings += weight.roundings() + 1;
  }
  return {pool.guarded_product(factors), roundings};
}

// Adds up the slots in which one event fires.
class SlotSum {
 public:
  SlotSum(const Network& network, int event, Expressions& pool)
      : network_(network), pool_(pool), slots_(slot_transitions(network, Detail::rates, event)) {}

  Rounded total() {
    return choose(0, [&](int state) { return slots_->start(0, state); });
  }
  [[nodiscard]] bool saw_fault() const { return slots_->saw_fault(); }

 private:
  Rounded of(Term term, int level) {
    if (is_final(term)) return {Expr::one, 0};
    return known_.get({static_cast<std::uint32_t>(term)},
                      [&] { return choose(level, [&](int state) { return slots_->advance(term, level, state); }); });
  }

  template <class StepsAt>
  Rounded choose(int level, const StepsAt& steps_at) {
    std::vector<Expressions::Piece> pieces;
    int roundings = 0;
    for (int state = 0; state < network_.automata[level].size; ++state) {
      const Steps steps = steps_at(state);
      std::vector<Expr> terms;
      for (const Step& step : steps) {
        const Rounded rest = of(step.next, level + 1);
        terms.push_back(pool_.make(Op::multiply, {pool_.constant(step.rate.value), rest.value}));
        roundings = std::max(roundings, rest.roundings + step.rate.roundings + static_cast<int>(steps.size()));
      }
      const Expr sum = pool_.make(Op::add, terms);
      if (pieces.empty() || pieces.back().value != sum) pieces.push_back({state, sum});
    }
    return {pool_.piecewise(pool_.variable(level, network_.automata[level].size), pieces), roundings};
  }

  const Network& network_;
  Expressions& pool_;
  std::unique_ptr<Transitions> slots_;
  Memo<1, Rounded> known_;
};

// The sum is of numbers, so how it varies with a parameter is added to it, to first order.
Rounded slotted_rate(const Network& network, int event, std::span<const TangentTerm> tangent, Expressions& pool) {
  Rounded rate = SlotSum(network, event, pool).total();
  if (tangent.empty()) return rate;
  std::vector<Expr> terms;
  for (const auto& [coefficient, other] : tangent) {
    SlotSum sum(other, event, pool);
    const Expr share = sum.total().value;
    terms.push_back(pool.make(Op::multiply, {pool.constant(sum.saw_fault() ? undefined : coefficient), share}));
  }
  const Expr change = pool.plus(pool.parameter().value(), -parameter_of(pool));
  rate.value = pool.make(Op::add, {rate.value, pool.make(Op::multiply, {change, pool.make(Op::add, terms)})});
  return rate;
}

}  // namespace

std::optional<Confinement> confinement_of(const Event& event, const Network& network) {
  constexpr int few = 16;
  for (const auto& [automaton, arcs] : event.participants) {
    const int size = network.automata[automaton].size;
    if (size < few || std::ranges::any_of(arcs, [](const Arc& arc) { return arc.from.size() > few; })) continue;
    std::vector<Range> sources;
    for (const Arc& arc : arcs) sources.push_back(arc.from);
    Confinement found{automaton, {}};
    for (const Range range : merged(std::move(sources))) {
      for (int state = range.first; state <= range.last; ++state) found.states.push_back(state);
    }
    if (std::ssize(found.states) * few <= size) return found;
  }
  return std::nullopt;
}

Expr firing_rate(const Event& event, const Network& network, Expressions& pool) {
  return event.participants.empty() ? Expr::zero : continuous_rate(network, event, pool).value;
}

Measure firing_rate(const Network& network, std::span<const int> events, Expressions& pool) {
  std::vector<Expr> rates;
  int roundings = 0;
  const std::vector<TangentTerm> tangent = network.discrete ? tangent_of(network) : std::vector<TangentTerm>();
  std::map<int, RangeSum> confined;  // By automaton. Each state then evaluates only its own events.
  for (const int event : events) {
    if (network.events[event].participants.empty()) continue;
    const Rounded rate = network.discrete ? slotted_rate(network, event, tangent, pool)
                                          : continuous_rate(network, network.events[event], pool);
    roundings = std::max(roundings, rate.roundings);
    constexpr std::size_t many = 128;
    const std::optional<Confinement> found =
        events.size() > many && !network.discrete ? confinement_of(network.events[event], network) : std::nullopt;
    if (!found) {
      rates.push_back(rate.value);
      continue;
    }
    const Expr position = pool.variable(found->automaton, network.automata[found->automaton].size);
    RangeSum& sum = confined.try_emplace(found->automaton, pool, position).first->second;
    for (const int state : found->states) sum.add({state, state}, rate.value);
  }
  for (const int of_terms = roundings; auto& [automaton, sum] : confined) {
    rates.push_back(sum.total());
    roundings = std::max(roundings, of_terms + sum.roundings());
  }
  for (; rates.size() > 1; ++roundings) {  // Pairwise, so that roundings grow with the logarithm of the count.
    for (std::size_t i = 0; i < rates.size(); i += 2) {
      rates[i / 2] = i + 1 < rates.size() ? pool.make(Op::add, {rates[i], rates[i + 1]}) : rates[i];
    }
    rates.resize((rates.size() + 1) / 2);
  }
  return {.function = rates.empty() ? Expr::zero : rates[0], .roundings = roundings};
}

}  // namespace peps
