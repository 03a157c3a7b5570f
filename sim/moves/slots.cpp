#include "sim/moves/slots.hpp"

namespace peps {
namespace {

// Whether the participant has an arc in the state where the slot begins.
Expr has_arc(Network& network, const Participant& party) {
  std::vector<int> sources;
  for (const Arc& arc : party.arcs) sources.push_back(arc.from.first);
  std::ranges::sort(sources);
  std::vector<Expressions::Piece> pieces{{-1, Expr::zero}};
  for (const int source : sources) {
    if (pieces.back().first < source)
      pieces.push_back({source, Expr::one});
    else if (pieces.size() > 1)
      pieces.pop_back();
    pieces.push_back({source + 1, Expr::zero});
  }
  return network.expressions.piecewise(network.variable(party.automaton), pieces);
}

bool covers(const Move& outer, const Move& inner, Box box) {
  return std::ranges::all_of(outer.parts, [&](const Part& part) {
    const Range range = narrowed(inner, box, part.automaton);
    return part.from.contains(range.first) && part.from.contains(range.last);
  });
}

bool meets(const Move& a, const Move& b, Box box) {
  return std::ranges::all_of(a.parts, [&](const Part& part) {
    const Range range = narrowed(b, box, part.automaton);
    return range.first <= part.from.last && range.last >= part.from.first;
  });
}

}  // namespace

SlotPlan plan_slots(Network& network) {
  std::vector<const Event*> events;
  for (const Event& event : network.events) events.push_back(&event);
  std::ranges::stable_sort(events, {}, [](const Event* event) { return event->priority.value_or(INT_MAX); });
  SlotPlan plan;
  for (const Event* event : events) {
    std::vector<Expr> needs;
    for (const Participant& party : event->participants) needs.push_back(has_arc(network, party));
    const Expr is_possible = network.expressions.make(Op::all, needs);
    for (Move& outcome : plan.emplace_back(outcomes_of(network, *event)))
      outcome.chance = network.expressions.make(Op::select, {is_possible, outcome.chance, Expr::zero});
  }
  return plan;
}

SlotMap::Seen SlotMap::apply(Box box, std::uint64_t seed, std::uint64_t sample, std::uint64_t step) {
  before_.assign(box.begin(), box.end());
  has_moved_.assign(box.size(), false);
  Seen seen;
  for (std::uint32_t event = 0; event < plan_.size(); ++event) {
    options_.clear();
    double total = 0;
    for (const Move& move : plan_[event]) {
      const int doubts = doubts_of(move, box);
      if (doubts == impossible) continue;
      bool is_exact = true;
      Interval chance = bound_(move.chance, [&](int automaton) {
        const Range range = has_moved_[automaton] ? before_[automaton] : narrowed(move, box, automaton);
        is_exact = is_exact && range.size() == 1;
        return interval_of(range);
      });
      total += chance.low;
      seen.is_faulty = seen.is_faulty || !(chance.low >= 0 && total <= 1 + 1e-14);
      // What is no probability counts as zero.
      chance = std::isnan(chance.low) ? Interval{0, is_exact ? 0 : infinity}
                                      : Interval{std::max(chance.low, 0.0), std::max(chance.high, 0.0)};
      if (chance.high > 0) options_.push_back({&move, chance, doubts});
      seen.may_move = seen.may_move || (chance.high > 0 && std::ranges::any_of(move.parts, [&](const Part& part) {
                                          return part.image(box[part.automaton].first) != box[part.automaton].first;
                                        }));
    }
    if (options_.empty()) continue;
    const Words words = words_at({seed, Purpose::chance, event}, sample, step);
    choose(box, uniform_of(words[0], words[1]));
  }
  return seen;
}

// In each state, the outcomes that it has lie end to end, and the one under the uniform number is taken.
void SlotMap::choose(Box box, double uniform) {
  chosen_.clear();
  const bool are_sure = std::ranges::all_of(options_, [](const Option& option) { return option.doubts == 0; });
  Interval before{0, 0};
  for (const Option& option : options_) {
    Interval start = are_sure ? before : Interval{0, 0};
    before = {before.low + option.chance.low, before.high + option.chance.high};
    for (const Option* earlier = options_.data(); earlier != &option && !are_sure; ++earlier) {
      if (covers(*earlier->move, *option.move, box)) start.low += earlier->chance.low;
      if (meets(*earlier->move, *option.move, box)) start.high += earlier->chance.high;
    }
    if (uniform < start.low || uniform >= start.high + option.chance.high) continue;
    const bool is_sure = uniform >= start.high && uniform < start.low + option.chance.low;
    chosen_.push_back({option.move, {}, option.doubts + (is_sure ? 0 : 1)});
  }
  for (const Option& option : chosen_) {
    peps::apply(*option.move, box, chosen_.size() == 1 ? option.doubts : INT_MAX);
    for (const Part& part : option.move->parts) has_moved_[part.automaton] = true;
  }
}

}  // namespace peps
