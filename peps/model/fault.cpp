#include "peps/model/fault.hpp"

#include <fmt/format.h>

#include "peps/model/evaluator.hpp"

namespace peps {
namespace {

// What is wrong with a rate or a routing factor, if anything.
std::string flaw(double value) {
  if (std::isnan(value)) return "undefined";
  if (value < 0) return fmt::format("negative ({})", value);
  return std::isinf(value) ? "infinite" : "";
}

struct Fault {
  Place place;
  std::string cause;
  int certainty;  // A slot does not say which of its events is at fault, so the likeliest is blamed.
};

Fault fault_of(const Network& network, const Event& event, const State& state) {
  Evaluator<double> evaluator(network.expressions);
  const auto value = [&](Expr e) { return evaluator(e, [&](int i) { return static_cast<double>(state[i]); }); };
  const double rate = value(event.rate);
  std::string cause = network.discrete && rate > 1 ? fmt::format("above 1 ({})", rate) : flaw(rate);
  if (!cause.empty())
    cause = fmt::format("the {} of event '{}' is {}", network.discrete ? "probability" : "rate", event.name, cause);
  double total = rate;
  bool is_enabled = !event.participants.empty();
  for (const Participant& participant : event.participants) {
    double sum = 0;
    for (const Arc& arc : participant.arcs) {
      if (!arc.from.contains(state[participant.automaton]) || value(arc.guard) == 0) continue;
      sum += std::abs(value(arc.weight));
      if (const std::string what = flaw(value(arc.weight)); cause.empty() && !what.empty()) {
        cause = fmt::format("a routing factor of event '{}' in {} is {}", event.name,
                            network.automata[participant.automaton].name, what);
      }
    }
    is_enabled = is_enabled && sum != 0;
    total *= sum;
  }
  if (cause.empty() && network.discrete && total > 1 + 1e-14) {
    cause = fmt::format("the outcomes of event '{}' have probabilities that add up to {}", event.name, total);
  }
  if (!cause.empty()) return {event.place, cause, is_enabled ? 2 : 1};
  if (network.discrete) return {{}, "an event that follows another in a slot has a bad probability", 0};
  return {event.place, fmt::format("event '{}' leads to a state that does not exist", event.name), 0};
}

}  // namespace

void refuse_move(const Network& network, std::span<const Event> suspects, const State& state) {
  std::optional<Fault> worst;
  for (const Event& event : suspects) {
    if (Fault fault = fault_of(network, event, state); !worst || fault.certainty > worst->certainty)
      worst = std::move(fault);
  }
  throw InputError(worst.value().place, fmt::format("{} in the state {}", worst->cause, network.describe(state)));
}

void refuse_value(const Network& network, const Place& place, double value, const State& state) {
  throw InputError(
      place,
      fmt::format("this is {} in the state {}", std::isnan(value) ? "undefined" : "infinite", network.describe(state)),
      "give it a value there, as in 'st Q > 0 ? 1 / st Q : 0'");
}

}  // namespace peps
