// Each delay gets a clock, an automaton that holds its phase. A clock must start afresh once its event has been
// disabled. The event can only be enabled again by a move from a state where it is not, so that move sets the clock
// back.
#include "peps/rewrite/phases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "peps/model/evaluator.hpp"
#include "peps/model/substitution.hpp"
#include "peps/rewrite/fusion.hpp"
#include "peps/states/firing_rate.hpp"

namespace peps {
namespace {

class Expander {
 public:
  explicit Expander(Network& network)
      : network_(network), pool_(network.expressions), written_(network.automata.size()), movers_(written_) {
    for (int index = 0; const Event& event : network.events) {
      for (const Participant& party : event.participants)
        movers_[party.automaton].push_back({index, static_cast<int>(&party - event.participants.data())});
      ++index;
    }
    followers_.resize(written_);
    clocks_.resize(written_);
  }

  void run(const Expansion& expansion) && {
    std::vector<std::pair<int, Expr>> delayed;  // With the sum of each one's weights, before any clock joins it.
    for (int index = 0; index < std::ssize(network_.events); ++index) {
      if (network_.events[index].delay)
        delayed.emplace_back(index,
                             firing_rate({.participants = network_.events[index].participants}, network_, pool_));
    }
    std::vector<bool> needs_resets;
    for (const auto& [index, weight] : delayed) needs_resets.push_back(may_be_disabled(index));
    for (std::size_t i = 0; i < delayed.size(); ++i) {
      const auto [index, weight] = delayed[i];
      add_clock(index, phases_of(network_.events[index], expansion), weight, needs_resets[i]);
    }
    for (Measure& measure : network_.measures) count_firings(measure, delayed);
    start_clocks();
    std::vector<int> order;
    const std::vector<bool> is_fused =
        expansion.for_lumping ? fuse(network_, clocks_) : std::vector<bool>(network_.automata.size());
    for (int automaton = 0; std::cmp_less(automaton, written_); ++automaton) {
      order.push_back(automaton);
      std::ranges::copy_if(followers_[automaton], std::back_inserter(order),
                           [&](int clock) { return !is_fused[clock]; });
    }
    network_ = reorder(std::move(network_), order);
  }

 private:
  struct Mover {
    int event;
    int participant;
  };

  static std::vector<Phase> phases_of(const Event& event, const Expansion& expansion) {
    if (std::optional<std::vector<Phase>> exact = exact_phases(event.delay.value())) return std::move(*exact);
    if (expansion.phases) return fitted_phases(*event.delay, *expansion.phases);
    throw LimitError(
        event.place,
        fmt::format("the delay of event '{}' is not made of exponential phases, so no Markov chain is exact for it",
                    event.name),
        "use 'peps simulate', or --phases N for an approximation with no bound");
  }

  // Whether another event may take away some participant's arcs.
  bool may_be_disabled(int index) {
    Evaluator<Interval> bound(pool_);
    for (const Participant& party : network_.events[index].participants) {
      const Expr weight = firing_rate({.participants = {party}}, network_, pool_);
      if (pool_.is_constant(weight)) continue;
      if (automata_read(pool_, weight) != std::vector{party.automaton}) return true;
      const auto over = [&](Expr e, Interval own) {
        return bound(e, [&](int i) {
          return i == party.automaton ? own : Interval{0, network_.automata[i].size - 1.0};
        });
      };
      for (const auto [event, participant] : movers_[party.automaton]) {
        for (const Arc& arc : network_.events[event].participants[participant].arcs) {
          for (int state = arc.from.first; state <= arc.from.last && event != index; ++state) {
            const Interval here{1.0 * state, 1.0 * state};
            if (!over(weight, here).is_zero() &&
                !over(weight, over(arc.assignments.at(0).target, here)).excludes_zero())
              return true;
          }
        }
      }
    }
    return false;
  }

  // The one replica that takes part, if there is just one.
  [[nodiscard]] std::optional<int> host_of(const Event& event) const {
    std::optional<int> host;
    for (const Participant& party : event.participants) {
      if (!network_.automata[party.automaton].name.ends_with(']') || std::cmp_greater_equal(party.automaton, written_))
        continue;
      if (std::exchange(host, party.automaton)) return std::nullopt;
    }
    return host;
  }

  void add_clock(int index, const std::vector<Phase>& phases, Expr weight, bool needs_resets) {
    Event& event = network_.events[index];
    event.delay.reset();
    if (event.participants.empty()) return;
    // Routing factors choose among the arcs, and do not change the delay.
    const bool is_unit = pool_[weight].whole && pool_[weight].range.low >= 0 && pool_[weight].range.high <= 1;
    const Expr pace = event.rate;
    if (!is_unit)
      event.rate =
          pool_.make(Op::select, {weight, pool_.make(Op::divide, {pace, pool_.make(Op::abs, {weight})}), Expr::zero});
    const auto size = static_cast<int>(phases.size());
    if (size == 1) {
      event.rate = pool_.make(Op::multiply, {event.rate, pool_.constant(phases[0].ending)});
      return;
    }
    const auto clock = static_cast<int>(network_.automata.size());
    const int first = event.participants[0].automaton;
    const bool is_shared = event.participants.size() > 1 || !network_.automata[first].name.ends_with(']');
    network_.automata.push_back(
        {fmt::format("phase of {}{}", event.name, is_shared ? "" : " in " + network_.automata[first].name), size});
    followers_[first].push_back(clock);
    if (const std::optional<int> host = host_of(event)) {
      Clock& own = clocks_[*host].emplace_back(Clock{clock});
      for (const Arc& arc : std::ranges::find(event.participants, *host, &Participant::automaton)->arcs)
        own.runs_in.push_back(arc.from);
    }
    Participant ending{clock};
    Participant going_on{clock};
    for (int phase = 0; phase < size; ++phase) {
      if (phases[phase].ending > 0)
        ending.arcs.push_back({{phase, phase}, {{clock, Expr::zero}}, pool_.constant(phases[phase].ending)});
      if (phases[phase].going_on > 0)
        going_on.arcs.push_back(
            {{phase, phase}, {{clock, pool_.constant(phase + 1)}}, pool_.constant(phases[phase].going_on)});
    }
    event.participants.push_back(std::move(ending));
    const Expr is_enabled = pool_.truth(weight);
    network_.events.push_back(
        {"a phase of " + event.name, pool_.make(Op::multiply, {pace, is_enabled}), {std::move(going_on)}, event.place});
    std::set<int> enablers;
    for (const int automaton : needs_resets ? automata_read(pool_, weight) : std::vector<int>()) {
      for (const Mover mover : movers_[automaton]) enablers.insert(mover.event);
    }
    enablers.erase(index);
    const Expr kept = pool_.make(Op::select, {is_enabled, network_.variable(clock), Expr::zero});
    for (const int enabler : enablers)
      network_.events[enabler].participants.push_back({clock, {{{0, size - 1}, {{clock, kept}}}}});
  }

  void count_firings(Measure& measure, std::span<const std::pair<int, Expr>> delayed) {
    if (measure.counted == 0 || measure.kind == Measure::Kind::sojourn) return;
    std::vector<int> events;
    for (const auto& [index, weight] : delayed) {
      if ((network_.events[index].tags & measure.counted) != 0) events.push_back(index);
    }
    const Measure firings = firing_rate(network_, events, pool_);
    measure.function = pool_.make(Op::add, {measure.function, firings.function});
    measure.roundings = std::max(measure.roundings, firings.roundings) + 1;
    measure.counted = 0;
  }

  // A claim about the reachable states is of the network as written, so only its role as the start is kept.
  void start_clocks() {
    if (network_.claim && !network_.start) network_.start = {network_.claim->holds, network_.claim->place, false};
    network_.claim.reset();
    if (!network_.start) return;
    std::vector<Expr> parts{network_.start->holds};
    for (auto clock = static_cast<int>(written_); clock < std::ssize(network_.automata); ++clock)
      parts.push_back(pool_.negation(network_.variable(clock)));
    network_.start->holds = pool_.make(Op::all, parts);
  }

  Network& network_;
  Expressions& pool_;
  std::size_t written_;
  std::vector<std::vector<Mover>> movers_;   // By automaton.
  std::vector<std::vector<int>> followers_;  // The clocks that are placed after each.
  std::vector<std::vector<Clock>> clocks_;   // Those that belong to each.
};

}  // namespace

bool has_delays(const Network& network) {
  return std::ranges::any_of(network.events, [](const Event& event) { return event.delay.has_value(); });
}

bool needs_fitting(const Network& network) {
  return std::ranges::any_of(network.events,
                             [](const Event& event) { return event.delay && !exact_phases(*event.delay); });
}

Network expand_delays(Network network, const Expansion& expansion) {
  if (has_delays(network)) Expander(network).run(expansion);
  return network;
}

}  // namespace peps
