#include "sim/moves/start.hpp"

#include "peps/states/explorer.hpp"

namespace peps {
namespace {

// The state that a conjunction of `automaton == constant` names, if it does. That needs no diagram, whatever the size.
std::optional<State> named_state(const Network& network, Expr condition) {
  const Expressions& pool = network.expressions;
  State state(network.automata.size(), -1);
  for (std::vector<Expr> open{condition}; !open.empty();) {
    const Expr e = open.back();
    open.pop_back();
    const std::span<const Expr> sides = pool.operands(e);
    if (pool[e].op == Op::all) open.insert(open.end(), sides.begin(), sides.end());
    if (pool[e].op != Op::equal) continue;
    const auto [variable, value] =
        pool.is_constant(sides[0]) ? std::pair(sides[1], sides[0]) : std::pair(sides[0], sides[1]);
    if (pool[variable].op == Op::variable && pool.is_constant(value))
      state[pool[variable].index] = static_cast<int>(pool.value(value));
  }
  const bool holds = std::ranges::count(state, -1) == 0 &&
                     Evaluator<double>(pool)(condition, [&](int i) { return 1.0 * state[i]; }) != 0;
  return holds ? std::optional(state) : std::nullopt;
}

}  // namespace

Start::Start(const Network& network, const Resources& resources) : first_(network.automata.size()) {
  const std::optional<Predicate>& given = network.start ? network.start : network.claim;
  if (!given) return;
  if (std::optional<State> named = named_state(network, given->holds)) {
    first_ = std::move(*named);
    return;
  }
  diagram_ = std::make_unique<DecisionDiagram>(network);
  states_ = Explorer(network, *diagram_, resources, infinity).start(network);
  first_ = diagram_->unrank(states_, 0);
  if (diagram_->count(states_) == 1) diagram_.reset();
}

State Start::draw(const std::function<double()>& uniform) const {
  if (is_single()) return first_;
  State state;
  for (StateSet node = states_; node != StateSet::unit;) {
    const std::span<const DecisionDiagram::Edge> edges = diagram_->edges(node);
    const DecisionDiagram::Edge& edge =
        *--std::ranges::upper_bound(edges, uniform() * diagram_->count(node), {}, &DecisionDiagram::Edge::offset);
    state.push_back(edge.states.first + static_cast<int>(uniform() * edge.states.size()));
    node = edge.child;
  }
  return state;
}

}  // namespace peps
