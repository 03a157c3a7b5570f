#include "peps/model/skeleton.hpp"

#include <unordered_map>

namespace peps {
namespace {

class Writer {
 public:
  explicit Writer(const Network& network) : network_(network), pool_(network.expressions) {}

  Skeleton write() && {
    put(network_.discrete, network_.automata.size(), network_.events.size());
    for (const Automaton& automaton : network_.automata) put(automaton.size);
    const std::optional<Predicate>& start = network_.start ? network_.start : network_.claim;
    put(start ? number(start->holds) : 0);
    for (const Event& event : network_.events) {
      put(number(support(event.rate)), event.priority.value_or(INT_MAX), event.participants.size());
      for (const auto& [automaton, arcs] : event.participants) {
        put(automaton, arcs.size());
        for (const Arc& arc : arcs) {
          put(arc.from.first, arc.from.last, number(arc.guard), number(support(arc.weight)), arc.assignments.size());
          for (const Assignment& assignment : arc.assignments) put(assignment.automaton, number(assignment.target));
        }
      }
    }
    words_.insert(words_.end(), definitions_.begin(), definitions_.end());
    return std::move(words_);
  }

 private:
  template <class... Words>
  void put(Words... words) {
    (words_.push_back(static_cast<std::uint64_t>(words)), ...);
  }

  // An expression with the same sign as a rate. In a slot it also matters whether a probability is 1.
  [[nodiscard]] Expr support(Expr rate) const {
    const Interval range = pool_[rate].range;
    if (network_.discrete || !range.is_finite()) return rate;
    if (range.low > 0) return Expr::one;
    const std::span<const Expr> operands = pool_.operands(rate);
    const auto is_scale = [&](Expr e) {
      return pool_.is_constant(e) && pool_.value(e) > 1e-100 && pool_.value(e) < 1e100;
    };
    const bool is_product = pool_[rate].op == Op::multiply && operands.size() == 2;
    if (is_product && is_scale(operands[0]) && pool_[operands[1]].whole) return operands[1];
    return (is_product || pool_[rate].op == Op::divide) && is_scale(operands[1]) && pool_[operands[0]].whole
               ? operands[0]
               : rate;
  }

  // Expressions are numbered from 1 in the order in which they are met, whatever pool they are in.
  std::uint64_t number(Expr e) {
    if (const auto found = numbers_.find(e); found != numbers_.end()) return found->second;
    const Expressions::Node& node = pool_[e];
    Skeleton definition{static_cast<std::uint64_t>(node.op), node.operand_count,
                        pool_.is_constant(e) ? std::bit_cast<std::uint64_t>(pool_.value(e)) : node.index};
    for (const Expr operand : pool_.operands(e)) definition.push_back(number(operand));
    definitions_.insert(definitions_.end(), definition.begin(), definition.end());
    return numbers_.emplace(e, numbers_.size() + 1).first->second;
  }

  const Network& network_;
  const Expressions& pool_;
  Skeleton words_;
  Skeleton definitions_;
  std::unordered_map<Expr, std::uint64_t> numbers_;
};

}  // namespace

Skeleton skeleton_of(const Network& network) { return Writer(network).write(); }

}  // namespace peps
