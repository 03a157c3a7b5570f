// Discrete time: a move is one slot, in which each automaton takes its events in order of priority.
//
// An event's coin is tossed at its first participant. If it is to fire, every participant must then take an arc. If
// not, the term carries the chance that it misses, which the last participant makes a factor. That chance is built from
// positive terms, since one minus the chance of firing would lose its digits where an event is nearly sure.
#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "peps/base/intern.hpp"
#include "peps/states/transitions.hpp"

namespace peps {
namespace {

class SlotTransitions final : public Transitions {
 public:
  SlotTransitions(const Network& network, Detail detail, std::optional<int> required)
      : Transitions(network, detail),
        required_(required),
        parties_(network.automata.size()),
        concerned_(network.automata.size()) {
    for (const int event : events_that_matter(network)) add_event(network.events[event], event);
    for (RangeIndex& index : concerned_) index.finish();
  }

 private:
  struct Party {
    int event = 0;
    Expr probability = Expr::one;
    bool is_first = false;
    bool is_last = false;
    bool only_permits = true;  // It never moves, so its self-loops are real arcs and not phantoms.
    std::vector<Arc> arcs;
    RangeIndex index;
  };

  // An event that some participants have met, and others have not.
  struct Open {
    int event;
    std::optional<Expr> miss;  // Absent if it fires.

    bool operator==(const Open&) const = default;
  };

  struct Residual : Progress {
    int level = 0;
    Few<Expr> slots;  // What remains of the expressions that read automata before their own.
    Few<Open> open;

    bool operator==(const Residual&) const = default;
  };

  // From the strongest. Whether the required event fires depends only on stronger ones that lead to its automata.
  [[nodiscard]] std::vector<int> events_that_matter(const Network& network) const {
    std::vector<int> order(network.events.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int event) { return network.events[event].priority.value_or(INT_MAX); });
    if (!required_) return order;
    std::vector<int> kept;
    std::vector<bool> touched(network.automata.size());
    for (auto event = std::find(order.rbegin(), order.rend(), *required_); event != order.rend(); ++event) {
      const std::vector<Participant>& participants = network.events[*event].participants;
      if (!kept.empty() &&
          std::ranges::none_of(participants, [&](const Participant& p) { return touched[p.automaton]; }))
        continue;
      for (const Participant& participant : participants) touched[participant.automaton] = true;
      kept.push_back(*event);
    }
    return {kept.rbegin(), kept.rend()};
  }

  void track(Expr e, int level) {
    if (pool_[e].first_variable >= level) return;
    const auto [slot, is_new] = slot_of_.emplace(e, root_.slots.size());
    if (is_new) root_.slots.push_back(e);
    last_use_.resize(root_.slots.size());
    last_use_[slot->second] = std::max(last_use_[slot->second], level);
  }

  void add_event(const Event& event, int index) {
    for (const Participant& participant : event.participants) {
      const int level = participant.automaton;
      Party& party = parties_[level].emplace_back();
      party.event = index;
      party.probability = event.rate;
      party.is_first = level == std::ranges::min(event.participants, {}, &Participant::automaton).automaton;
      party.is_last = level == std::ranges::max(event.participants, {}, &Participant::automaton).automaton;
      party.arcs = participant.arcs;
      if (party.is_first) track(event.rate, level);
      for (const Arc& arc : party.arcs) {
        party.index.add(arc.from, static_cast<int>(&arc - party.arcs.data()));
        party.only_permits = party.only_permits && target_of(arc) == arc.from.first;
        track(arc.weight, level);
      }
      party.index.finish();
      const int number = static_cast<int>(parties_[level].size()) - 1;
      if (event.participants.size() > 1 || index == required_) {
        concerned_[level].add({0, sizes_[level] - 1}, number);
      } else {
        for (const Arc& arc : party.arcs) concerned_[level].add(arc.from, number);
      }
      last_level_ = std::max(last_level_, level);
    }
  }

  [[nodiscard]] int target_of(const Arc& arc) const {
    return static_cast<int>(pool_.value(arc.assignments.at(0).target));
  }

  Term intern(const Residual& residual) {
    Hasher hasher;
    hasher.add(residual.level, residual.moved, residual.faulty);
    for (const Expr e : residual.slots) hasher.add(e);
    for (const Expr e : residual.factors) hasher.add(e);
    for (const Open& open : residual.open) hasher.add(open.event, open.miss.value_or(Expr::one));
    const auto equal = [&](std::uint32_t id) { return terms_[index_of(Term{id})] == residual; };
    return Term{table_.intern(hasher.value(), equal, [&] {
      terms_.push_back(residual);
      return add_term({residual.level, {0, sizes_[residual.level] - 1}},
                      sizeof(Residual) + residual.slots.size() * sizeof(Expr));
    })};
  }

  void expand_start(const Cursor& at) override {
    if (at.level == 0) expand(intern(root_), at);
  }

  void expand(Term term, const Cursor& at) override {
    Residual residual = terms_[index_of(term)];
    Rate rate;
    if (!multiply_pending(residual, rate, at)) return;
    for (Expr& slot : residual.slots) slot = pool_.bind(slot, at.level, at.state);
    for (Open& open : residual.open) {
      if (open.miss) open.miss = pool_.bind(*open.miss, at.level, at.state);
    }
    Few<int> agenda = concerned_[at.level].at(at.state);
    std::ranges::sort(agenda);
    agenda.erase(std::unique(agenda.begin(), agenda.end()), agenda.end());
    take({agenda.data(), agenda.size()}, std::move(residual), rate, at.state, at);
  }

  // The arcs that a party can take from `now`, given that the slot began in `before`.
  [[nodiscard]] Few<int> real_arcs(const Party& party, int before, int now) const {
    Few<int> arcs = party.index.at(now);
    const bool is_phantom = std::ranges::all_of(arcs, [&](int arc) { return target_of(party.arcs[arc]) == now; });
    if (party.index.at(before).empty() || (is_phantom && !party.only_permits)) arcs.clear();
    return arcs;
  }

  // The automaton, now in state `now`, meets the events left on its agenda.
  void take(std::span<const int> agenda, Residual residual, Rate rate, int now, const Cursor& at) {
    if (agenda.empty()) {
      emit(residual, rate, now, at);
      return;
    }
    const Party& party = parties_[at.level][agenda.front()];
    const auto current = [&](Expr e) {
      return pool_[e].first_variable < at.level ? residual.slots[slot_of_.at(e)] : pool_.bind(e, at.level, at.state);
    };
    const Expr chance = party.is_first ? current(party.probability) : Expr::one;
    std::optional<Expr> miss = complement(chance);
    if (!party.is_first) {
      const auto open = std::ranges::find(residual.open, party.event, &Open::event);
      miss = open->miss;
      residual.open.erase(open);
    }
    const Few<int> arcs = real_arcs(party, at.state, now);
    std::vector<Expr> weights;
    for (const int arc : arcs) weights.push_back(current(party.arcs[arc].weight));

    for (std::size_t i = 0; (party.is_first || !miss) && i < arcs.size(); ++i) {
      Residual fired = residual;
      Rate product = rate;
      if (!multiply(fired, product, weight(chance), at) || !multiply(fired, product, weight(weights[i]), at)) continue;
      if (!party.is_last) fired.open.push_back({party.event, std::nullopt});
      take(agenda.subspan(1), std::move(fired), product, target_of(party.arcs[arcs[i]]), at);
    }
    if (!miss || party.event == required_) return;
    if (const Expr left = left_by(weights); left == Expr::one) {
      miss = Expr::one;
    } else if (left != Expr::zero) {
      miss = pool_.make(Op::add, {*miss, pool_.guarded_product({complement(*miss), left})});
      rate.roundings += 6;
    }
    if (party.is_first && chance != Expr::one && miss != Expr::one) ++rate.roundings;
    if (!party.is_last) residual.open.push_back({party.event, miss});
    if (multiply(residual, rate, weight(party.is_last ? *miss : Expr::one), at))
      take(agenda.subspan(1), std::move(residual), rate, now, at);
  }

  Expr complement(Expr chance) { return pool_.plus(pool_.make(Op::negate, {chance}), 1); }

  // One minus the routing factors, with the error of each subtraction put back. Several that add up to 1 on paper must
  // leave nothing.
  Expr left_by(std::span<const Expr> weights) {
    if (weights.size() < 2) return weights.empty() ? Expr::one : complement(weights[0]);
    const auto minus = [&](Expr a, Expr b) { return pool_.make(Op::add, {a, pool_.make(Op::negate, {b})}); };
    Expr left = Expr::one;
    Expr lost = Expr::zero;
    for (const Expr weight : weights) {
      const Expr before = std::exchange(left, minus(left, weight));
      lost = pool_.make(Op::add, {lost, minus(minus(before, left), weight)});
    }
    left = pool_.make(Op::add, {left, lost});
    const Expr is_nothing = pool_.make(Op::less, {pool_.make(Op::abs, {left}), pool_.constant(1e-14)});
    return pool_.make(Op::select, {is_nothing, Expr::zero, left});
  }

  void emit(Residual& residual, Rate rate, int target, const Cursor& at) {
    residual.moved = residual.moved || target != at.state;
    residual.level = at.level + 1;
    for (std::size_t i = 0; i < residual.slots.size(); ++i) {
      if (last_use_[i] == at.level) residual.slots[i] = Expr::zero;
    }
    const Term next = at.level >= last_level_ && residual.factors.empty() ? final_term(residual) : intern(residual);
    const auto same =
        std::ranges::find_if(at.steps, [&](const Step& step) { return step.target == target && step.next == next; });
    if (same != at.steps.end()) {
      same->rate = same->rate + rate;
    } else {
      at.steps.push_back({target, next, rate, -1});
    }
  }

  std::optional<int> required_;
  std::vector<std::vector<Party>> parties_;  // By automaton, from the strongest.
  std::vector<RangeIndex> concerned_;        // By automaton: the parties that matter in each state.
  int last_level_ = 0;
  Residual root_;
  std::unordered_map<Expr, std::size_t> slot_of_;
  std::vector<int> last_use_;  // By slot: the last level that needs it.
  std::deque<Residual> terms_;
  InternTable table_;
};

}  // namespace

std::unique_ptr<Transitions> slot_transitions(const Network& network, Detail detail, std::optional<int> required) {
  return std::make_unique<SlotTransitions>(network, detail, required);
}

}  // namespace peps
