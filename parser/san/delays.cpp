#include "parser/san/delays.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace peps::text {
namespace {

// It says whether there is a move, and not how likely that is.
bool is_switch(Expr e, const Expressions& pool) {
  if (pool[e].op == Op::select) return is_switch(pool.operands(e)[1], pool) && is_switch(pool.operands(e)[2], pool);
  return pool[e].whole && pool[e].range.low >= 0 && pool[e].range.high <= 1;
}

// The factors of a weight that count something in the state, as min(sts, 4) does.
std::set<Expr> counts_in(Expr weight, const Expressions& pool) {
  std::set<Expr> counts;
  for (const Expr factor : pool[weight].op == Op::multiply ? pool.operands(weight) : std::span(&weight, 1)) {
    if (pool[factor].whole && pool.reads_state(factor) && !is_switch(factor, pool)) counts.insert(factor);
  }
  return counts;
}

// Gathers the arcs of one automaton that share source states, directly or through others.
std::vector<std::vector<const Use*>> rivals_among(std::span<const Use> party) {
  std::vector<const Use*> uses;
  for (const Use& use : party) uses.push_back(&use);
  const auto first_of = [](const Use* use) { return std::min(use->source, use->arc.from.first); };
  std::ranges::stable_sort(uses, {}, first_of);
  std::vector<std::vector<const Use*>> rivals;
  for (int last = -1; const Use* use : uses) {
    if (first_of(use) > last) rivals.emplace_back();
    rivals.back().push_back(use);
    last = std::max({last, use->source, use->arc.from.last});
  }
  return rivals;
}

// A lone arc is taken whatever its factor, and a count that every arc has cancels.
bool has_idle_factor(std::span<const Use* const> rivals, const Expressions& pool) {
  if (rivals.size() == 1) return !is_switch(rivals[0]->arc.weight, pool);
  return std::ranges::any_of(counts_in(rivals[0]->arc.weight, pool), [&](Expr count) {
    return std::ranges::all_of(rivals,
                               [&](const Use* use) { return counts_in(use->arc.weight, pool).contains(count); });
  });
}

}  // namespace

// An arc that has a rival in some state or replica may lose it at the edge of a range, which is no mistake.
void refuse_idle_factors(std::span<const std::span<const Use>> parties, const Expressions& pool) {
  std::vector<const Syntax*> idle;
  std::set<const Syntax*> choosing;
  for (const std::span<const Use> party : parties) {
    for (const std::vector<const Use*>& rivals : rivals_among(party)) {
      if (has_idle_factor(rivals, pool)) {
        idle.push_back(rivals[0]->label);
      } else if (rivals.size() > 1) {
        for (const Use* use : rivals) choosing.insert(use->label);
      }
    }
  }
  for (const Syntax* label : idle) {
    if (choosing.contains(label)) continue;
    throw InputError(label->find(Kind::factor)->place,
                     fmt::format("this factor has no effect: '{}' has a delay, and its factors only choose among moves",
                                 label->name().text),
                     "for several servers, give the event a rate, or each server an automaton; to allow or forbid the "
                     "move, write a comparison");
  }
}

// Of the arguments that may be the parameter, only a mean or a rate changes the pace and leaves the shape alone.
std::pair<Law, Expr> ExpressionReader::read_delay(const Syntax& delay, const Context& context) {
  const std::string_view kind = delay[0].kind == Kind::name ? delay[0].text : "fixed";
  std::vector<LawArgument> arguments;
  Expr pace = Expr::one;
  const auto add = [&](std::string_view name, const Syntax& syntax) {
    const Expr e = read(syntax, context);
    const std::optional<double> value = value_of(e);
    if (!value)
      throw InputError(syntax.place, "a delay's law cannot depend on the state", "give each case an event of its own");
    arguments.push_back({std::string(name), *value});
    if (!pool_[e].reads_parameter) return;
    const bool is_mean = name == "mean" || (name.empty() && kind == "exponential");
    if (!is_mean && name != "rate") throw InputError(syntax.place, "the shape of a law has no derivative");
    const Expr now = pool_.constant(*value);
    pace = pool_.make(Op::divide, {is_mean ? now : e, is_mean ? e : now});
  };
  for (const Syntax* argument : delay.all(Kind::argument)) {
    const Syntax& value = argument->children.back();
    const Syntax* const array = value.children.size() == 1 ? array_named(value) : nullptr;
    for (const Syntax& each : array != nullptr ? std::span(array->children) : std::span(&value, 1))
      add(argument->children.size() > 1 ? (*argument)[0].text : "", each);
  }
  if (pace != Expr::one && std::ranges::count(arguments, "sd", &LawArgument::name) > 0)
    throw InputError(delay.place, "the shape of a law has no derivative");
  const Law law = make_law(kind, arguments, delay.place);
  if (!law.has_mean || !(law.mean > 0))
    throw InputError(delay.place, "a delay needs a positive mean", "add it, as in erlang(k=4, mean=0.5)");
  return {law, pace};
}

}  // namespace peps::text
