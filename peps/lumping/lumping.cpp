#include "peps/lumping/lumping.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

#include "peps/base/watchdog.hpp"
#include "peps/lumping/averaging.hpp"
#include "peps/lumping/lumped_events.hpp"
#include "peps/lumping/symmetry.hpp"
#include "peps/states/state_space.hpp"

namespace peps {
namespace {

using Groups = std::vector<std::vector<int>>;

std::string_view block_of(const Automaton& automaton) {
  return std::string_view(automaton.name).substr(0, automaton.name.find('['));
}

// As in an expression: `P`, `P[2]..P[9]` or `A, B`.
std::string name_of(const Network& network, const std::vector<int>& members) {
  const auto block = [&](int i) {
    return i < 0 || i >= std::ssize(network.automata) ? "" : block_of(network.automata[i]);
  };
  std::vector<std::string> runs;
  for (std::size_t first = 0, last = 0; first < members.size(); first = ++last) {
    while (last + 1 < members.size() && members[last + 1] == members[last] + 1 &&
           block(members[last + 1]) == block(members[first]))
      ++last;
    const int from = members[first];
    const int to = members[last];
    const bool is_whole = block(from - 1) != block(from) && block(to + 1) != block(to);
    runs.push_back(is_whole     ? std::string(block(from))
                   : from == to ? network.automata[from].name
                                : fmt::format("{}..{}", network.automata[from].name, network.automata[to].name));
  }
  return fmt::format("{}", fmt::join(runs, ", "));
}

// A few replicas of very many states gain too little to repay a counter for each state.
bool is_worth_counting(int replicas, int states) {
  return states > 1 && (states <= 16 || (replicas > 2 && states <= 128));
}

// The logarithm of the size of the lumped product space.
double size_of(const Network& network) {
  double size = 0;
  for (const Automaton& automaton : network.automata) size += std::log(automaton.size);
  for (const ReplicaGroup& group : network.groups) {
    size += std::log(apply(Op::choose, group.replicas + group.states - 1, group.states - 1)) -
            group.states * std::log(group.replicas + 1);
  }
  return size;
}

class Lumper {
 public:
  // With `start`, the network's one start state, replicas need not start alike; then results cannot be averaged over
  // them, and must be symmetric themselves.
  Lumper(const Network& network, const Resources& resources, std::optional<State> start = {})
      : network_(network), watchdog_(resources, "lumping"), start_(std::move(start)) {
    if (network.claim) keep(network.claim->holds, network.claim->place, "the reachability claim");
    if (network.start && !start_) keep(network.start->holds, network.start->place, "the start");
    for (const Measure& measure : network.measures) {
      for (const Expr e : {measure.goal, measure.during}) keep(e, measure.place, "a goal");
      if (start_) keep(measure.function, measure.place, "a result", true);
    }
  }

  // Finds the groups that leave the invariants unchanged, and rewrites the network over their counts. It ends because a
  // rewrite that fails either adds an invariant or sets a group aside, and with no group there is nothing to fail.
  Lumping run() {
    for (;;) {
      Symmetry symmetry(network_, invariants_, watchdog_);
      choose_groups(symmetry);
      if (std::optional<Lumping> lumping = count_groups(symmetry)) return std::move(*lumping);
    }
  }

  // The one state of the original that a lumped state stands for, if there is just one.
  [[nodiscard]] std::optional<State> original(const Network& lumped, const State& state) const {
    State found;
    for (const Regrouping::Slot slot : slots_) {
      if (slot.group == Regrouping::no_group) {
        found.push_back(state[slot.index]);
        continue;
      }
      const ReplicaGroup& group = lumped.groups[slot.group];
      const auto counts = std::span(state).subspan(group.first_counter, group.states);
      found.push_back(static_cast<int>(std::ranges::find(counts, group.replicas) - counts.begin()));
      if (found.back() == group.states) return std::nullopt;
    }
    return found;
  }

 private:
  struct Cause {
    Place place;
    std::string what;
  };

  void keep(Expr e, const Place& place, std::string what, bool only_its_mean = false) {
    if (!network_.expressions.reads_state(e) || !kept_.emplace(e, only_its_mean).second) return;
    invariants_.push_back({e, only_its_mean});
    causes_.push_back({place, std::move(what)});
  }

  void choose_groups(Symmetry& symmetry) {
    groups_ = symmetry.classes();
    std::erase_if(groups_, [&](const std::vector<int>& members) {
      return set_aside_.contains(members[0]) ||
             !is_worth_counting(static_cast<int>(members.size()), network_.automata[members[0]].size);
    });
  }

  // Sets aside each group that cannot be counted. None if a result splits one instead, which changes the symmetry.
  std::optional<Lumping> count_groups(Symmetry& symmetry) {
    while (!groups_.empty()) {
      try {
        return Lumping{rewrite(), std::nullopt, explain(symmetry)};
      } catch (const Uncountable& failure) {
        if (split_by_result()) return std::nullopt;
        set_aside(failure.member);
      }
    }
    return Lumping{std::nullopt, std::nullopt, explain(symmetry)};
  }

  // First for its mean, and then for its every value.
  bool split_by_result() {
    const std::size_t before = invariants_.size();
    for (const bool only_its_mean : {true, false}) {
      if (measure_in_hand_ != nullptr && invariants_.size() == before)
        keep(measure_in_hand_->function, measure_in_hand_->place, "a result", only_its_mean);
    }
    return invariants_.size() > before;
  }

  void set_aside(int member) {
    const auto group = groups_.begin() + slots_[member].group;
    for (const int each : *group) set_aside_.emplace(each, in_hand_);
    groups_.erase(group);
  }

  void lay_out(Network& lumped) {
    slots_.assign(network_.automata.size(), {});
    for (int group = 0; group < std::ssize(groups_); ++group) {
      for (int rank = 0; const int member : groups_[group]) slots_[member] = {group, rank++};
    }
    lumped.groups.resize(groups_.size());
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      const Automaton& automaton = network_.automata[i];
      const auto next = static_cast<int>(lumped.automata.size());
      if (slots_[i].group == Regrouping::no_group) {
        slots_[i].index = next;
        lumped.automata.push_back(automaton);
      } else if (slots_[i].index == 0) {
        const std::vector<int>& members = groups_[slots_[i].group];
        const ReplicaGroup& group = lumped.groups[slots_[i].group] = {
            name_of(network_, members), static_cast<int>(members.size()), automaton.size, next};
        for (int state = 0; state < automaton.size; ++state) {
          lumped.automata.push_back(
              {fmt::format("nb [{}] {}", group.name, automaton.state_name(state)), group.replicas + 1});
        }
      }
    }
  }

  Network rewrite() {
    Network lumped;
    lumped.name = network_.name;
    lumped.warnings = network_.warnings;
    const Expressions::Watch watch(lumped.expressions, watchdog_);
    lay_out(lumped);
    const Regrouping plan{network_, lumped, slots_, groups_};
    Counter counter(plan);
    Averager average(plan, counter);
    measure_in_hand_ = nullptr;
    for (const Event& event : network_.events) {
      watchdog_.tick();
      try {
        lump_event(event, plan, counter);
      } catch (const Uncountable&) {
        in_hand_ = {event.place, fmt::format("event '{}'", event.name)};
        throw;
      }
    }
    const auto condition = [&](Expr e, const Place& place) {
      in_hand_ = {place, "a condition"};
      return average.condition(e);
    };
    const auto predicate = [&](const Predicate& given) {  // The counters' product space has states that count no group.
      std::vector<Expr> parts{condition(given.holds, given.place)};
      for (const ReplicaGroup& group : lumped.groups) {
        std::vector<Expr> counts;
        for (int state = 0; state < group.states; ++state) counts.push_back(plan.count(group, state));
        parts.push_back(
            lumped.expressions.within(lumped.expressions.make(Op::add, counts), {group.replicas, group.replicas}));
      }
      return Predicate{lumped.expressions.make(Op::all, parts), given.place, given.is_uniform};
    };
    if (network_.claim) lumped.claim = predicate(*network_.claim);
    if (start_ || (!network_.start && !network_.claim)) {
      lumped.start = only(lumped, start_.value_or(State(network_.automata.size())));
    } else if (network_.start) {
      lumped.start = predicate(*network_.start);
    }
    for (const Measure& measure : network_.measures) {
      Measure& kept = lumped.measures.emplace_back(measure);
      kept.goal = condition(measure.goal, measure.place);
      kept.during = condition(measure.during, measure.place);
      measure_in_hand_ = &measure;
      in_hand_ = {measure.place, "a result"};
      average_function(kept, average(measure.function), counter);
      measure_in_hand_ = nullptr;
    }
    for (const Query& query : network_.queries)
      lumped.queries.push_back({query.name, counter.rewrite(query.formula).e, query.place, query.open_range});
    return lumped;
  }

  // Where terms of both signs may cancel, their rounding is not relative to the result.
  static void average_function(Measure& measure, const Average& mean, Counter& counter) {
    if (mean.is_positive || measure.roundings > 0) {
      measure.roundings += mean.roundings;
    } else if (mean.roundings > 0) {
      measure.noise = 0x1p-52 * mean.roundings * mean.magnitude;
      if (measure.kind != Measure::Kind::mean || !(measure.noise < infinity))
        throw Uncountable{counter.rewrite(measure.function).strays.at(0)};
    }
    measure.function = mean.value;
  }

  Predicate only(Network& lumped, const State& state) const {
    State counts(lumped.automata.size());
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (slots_[i].group == Regrouping::no_group) {
        counts[slots_[i].index] = state[i];
      } else {
        ++counts[lumped.groups[slots_[i].group].first_counter + state[i]];
      }
    }
    std::vector<Expr> parts;
    for (int i = 0; i < std::ssize(counts); ++i)
      parts.push_back(lumped.expressions.within(lumped.variable(i), {counts[i], counts[i]}));
    return {lumped.expressions.make(Op::all, parts)};
  }

  // One message for each aut block that is not a single group.
  std::vector<std::string> explain(Symmetry& symmetry) const {
    std::vector<int> group_of(network_.automata.size(), Regrouping::no_group);
    for (int group = 0; group < std::ssize(groups_); ++group) {
      for (const int member : groups_[group]) group_of[member] = group;
    }
    std::vector<std::string> notes;
    std::string_view explained;
    for (int second = 1; second < std::ssize(network_.automata); ++second) {
      const Automaton& a = network_.automata[second - 1];
      const Automaton& b = network_.automata[second];
      const bool together = group_of[second] != Regrouping::no_group && group_of[second] == group_of[second - 1];
      if (together || block_of(a) != block_of(b) || std::exchange(explained, block_of(a)) == block_of(a)) continue;
      Cause cause{{},
                  a.size != b.size ? "their states differ" : "they have too many states, or too few, to gain from it"};
      if (const auto obstacle = a.size == b.size ? symmetry.obstacle(second - 1, second) : std::nullopt) {
        const Event* const event = obstacle->is_event ? &network_.events[obstacle->index] : nullptr;
        cause =
            event != nullptr ? Cause{event->place, fmt::format("event '{}'", event->name)} : causes_[obstacle->index];
        cause.what += " tells them apart";
      } else if (const auto aside = set_aside_.find(second); aside != set_aside_.end()) {
        cause = {aside->second.place,
                 aside->second.what + " uses them in a way that counts cannot express exactly, or at a lower cost"};
      }
      notes.push_back(diagnostic(cause.place, "note",
                                 fmt::format("{} and {} are not lumped together: {}", a.name, b.name, cause.what)));
    }
    return notes;
  }

  const Network& network_;
  Watchdog watchdog_;
  std::optional<State> start_;
  std::vector<Invariant> invariants_;
  std::vector<Cause> causes_;  // By invariant.
  std::set<std::pair<Expr, bool>> kept_;
  std::map<int, Cause> set_aside_;  // By automaton.
  Groups groups_;
  std::vector<Regrouping::Slot> slots_;
  Cause in_hand_;
  const Measure* measure_in_hand_ = nullptr;
};

}  // namespace

Lumping lump(const Network& network, const Resources& resources) {
  std::set<int> sizes;
  for (const Automaton& automaton : network.automata) sizes.insert(automaton.size);
  if (network.discrete || sizes.size() == network.automata.size()) return {};
  Lumper lumper(network, resources);
  Lumping by_start = lumper.run();
  if (!network.start || network.claim) return by_start;

  // The start may have split groups that no result tells apart. The split network still counts the states.
  const Network& split = by_start.network ? *by_start.network : network;
  Watchdog watchdog(resources, "lumping");
  if (Symmetry(network, {}, watchdog).classes() == Symmetry(network, {{{network.start->holds}}}, watchdog).classes())
    return by_start;
  const StateSpace space(split, resources);
  if (space.diagram().count(space.start()) != 1) return by_start;
  const State first = space.diagram().unrank(space.start(), 0);
  std::optional<State> start = by_start.network ? lumper.original(split, first) : first;
  if (!start) return by_start;
  Lumping by_results = Lumper(network, resources, std::move(start)).run();
  if (!by_results.network || size_of(*by_results.network) >= size_of(split) - 1e-9) return by_start;
  by_results.states = space.unlumped_count(space.reachable());
  return by_results;
}

}  // namespace peps
